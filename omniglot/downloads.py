"""The official files, and where to get them."""

import os
from pathlib import Path

from cogmodels.datasets import data_folder, fetch

_URL = "https://github.com/brendenlake/omniglot/raw/master/python"

MD5 = {
    "one-shot-classification/all_runs.zip": "e8996daecdf12afeeb4a53a179f06b19",
    "images_background.zip": "68d2efa1b9178cc56df9314c21c6e718",
    "images_background_small1.zip": "e704a628b5459e08445c13499850abc4",
    "images_background_small2.zip": "b75a71a51d3b13f821f212756fe481fd",
    "images_evaluation.zip": "6b91aef0f799c5bb55b94e3f2daec811",
    "strokes_background.zip": "8714451f82a60597a9f2bf957fbb8dc4",
    "strokes_background_small1.zip": "830eb54f8a9297820a4471fcc4f9d9bc",
    "strokes_background_small2.zip": "84d9defc54b809861ffd9886798dcffb",
    "strokes_evaluation.zip": "2d5e82111f163f816a2bacc0153cc84d",
}


def official_file(remote: str) -> Path:
    """One of the zips in `MD5`, or the folder it was unpacked to; downloaded if neither is here."""
    name = f"omniglot/{Path(remote).name}"
    archive = data_folder() / name
    if not archive.exists() and archive.with_suffix("").is_dir():
        return archive.with_suffix("")
    url = os.environ.get("COGMODELS_OMNIGLOT_URL") or _URL
    return fetch(name, url=f"{url.rstrip('/')}/{remote}", md5=MD5[remote])
