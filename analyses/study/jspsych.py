"""The pinned release of jsPsych (de Leeuw, Gilbert and Luchterhandt 2023; MIT licence)."""

import hashlib
import os
import tarfile
from pathlib import Path

from cogmodels.datasets import cache_folder, data_folder
from cogmodels.errors import UserError
from cogmodels.storage import atomic_path

NAME = "jspsych-8.3.0.tgz"
SHA256 = "cf45b01d6e821e5ec12aac714dfda0f2db9d5a49517eb90bc556edf0ffab9cd5"

_REGISTRY = "https://registry.npmjs.org"
_MEMBERS = {
    "jspsych.js": "package/dist/index.browser.min.js",
    "jspsych.css": "package/css/jspsych.css",
}


def places() -> list[Path]:
    """Where the archive is looked for. A download goes to the last: data may be read-only."""
    return [folder / "jspsych" / NAME for folder in (data_folder(), cache_folder())]


def archive(given: Path | None = None) -> Path:
    """The checked archive, downloaded unless it is given or in one of its `places`."""
    url = f"{(os.environ.get('COGMODELS_NPM_URL') or _REGISTRY).rstrip('/')}/jspsych/-/{NAME}"
    if path := given or next(filter(Path.exists, places()), None):
        _check(path, f"{path}: is not {NAME}, or is damaged. Replace it with {url}")
        return path

    import pooch  # slow to load
    import requests

    way_out = "Try again, or get it elsewhere and give it as --jspsych FILE."
    with atomic_path(path := places()[-1]) as temporary:
        try:
            pooch.HTTPDownloader(timeout=30)(url, str(temporary), None)
        except requests.RequestException as error:
            raise UserError(f"{url}: could not be downloaded. {way_out}") from error
        _check(temporary, f"{url}: the download has the wrong checksum. {way_out}")
    return path


def site_files(given: Path | None = None) -> dict[str, bytes]:
    with tarfile.open(archive(given)) as tar:
        return {name: tar.extractfile(one).read() for name, one in _MEMBERS.items()}  # type: ignore[union-attr]


def _check(path: Path, complaint: str) -> None:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
            raise UserError(complaint)
