"""Where data and cached work live, and checksummed downloads."""

import hashlib
import os
from pathlib import Path

import platformdirs

from cogmodels.errors import UserError
from cogmodels.storage import atomic_path


def data_folder() -> Path:
    """The folder of data sets: COGMODELS_DATA, else one in the user's cache folder."""
    return _folder("COGMODELS_DATA", "cogmodels")


def cache_folder() -> Path:
    """The folder of finished work: COGMODELS_CACHE, else one in the user's cache folder.

    It is apart from the data folder, which may be shared or read-only.
    """
    return _folder("COGMODELS_CACHE", "cogmodels-work")


def fetch(name: str, *, url: str, md5: str) -> Path:
    """The path of `name` in the data folder, downloaded and checked first if it is missing.

    A file that is already there is used as it is, whatever its checksum.
    """
    path = data_folder() / name
    if not path.exists():
        way_out = f"Try again, or download it yourself and save it as {path}"
        download(url, path, checksum=f"md5:{md5}", way_out=way_out)
    return path


def download(url: str, path: Path, *, checksum: str, way_out: str) -> None:
    """Save `url` as `path`, or else leave nothing and advise `way_out`."""
    # Imported here because they take 0.2 s, which only a download should pay.
    import pooch
    import requests

    with atomic_path(path) as temporary:
        try:
            pooch.HTTPDownloader(timeout=30)(url, str(temporary), None)
        except requests.RequestException as error:
            cause = "no connection, or it broke off"
            if error.response is not None:
                cause = f"HTTP status {error.response.status_code}"
            raise UserError(f"{url}: could not be downloaded ({cause}). {way_out}") from error
        if not has_checksum(temporary, checksum):
            raise UserError(f"{url}: the download has the wrong checksum. {way_out}")


def has_checksum(path: Path, checksum: str) -> bool:
    """`checksum` is an algorithm and its digest, such as sha256:cf45..."""
    algorithm, digest = checksum.split(":")
    with path.open("rb") as file:
        found = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return found.hexdigest() == digest


def _folder(variable: str, default_name: str) -> Path:
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path(default_name)
