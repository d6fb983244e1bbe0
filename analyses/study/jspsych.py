"""The pinned release of jsPsych (de Leeuw, Gilbert and Luchterhandt 2023; MIT licence)."""

import os
import tarfile
from pathlib import Path

from cogmodels.datasets import cache_folder, data_folder, download, has_checksum
from cogmodels.errors import UserError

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
    path, checksum = given or next(filter(Path.exists, places()), None), f"sha256:{SHA256}"
    if path is None:
        way_out = "Try again, or get it elsewhere and give it as --jspsych FILE."
        download(url, path := places()[-1], checksum=checksum, way_out=way_out)
    elif not has_checksum(path, checksum):
        raise UserError(f"{path}: is not {NAME}, or is damaged. Replace it with {url}")
    return path


def site_files(given: Path | None = None) -> dict[str, bytes]:
    with tarfile.open(archive(given)) as tar:
        return {name: tar.extractfile(one).read() for name, one in _MEMBERS.items()}  # type: ignore[union-attr]
