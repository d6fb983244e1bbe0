import os
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

from cogmodels import datasets
from omniglot import make_run

DATA_FILES = [
    "omniglot/all_runs.zip",
    "omniglot/images_background_small1.zip",
    "omniglot/images_background_small2.zip",
    "omniglot/strokes_background_small1.zip",
    "omniglot/strokes_background_small2.zip",
]
# Read now, because tests point COGMODELS_DATA elsewhere.
DATA_FOLDER = datasets.data_folder().absolute()


@pytest.fixture(scope="session")
def lacking():
    """Takes the reason why a test cannot run here. Skips it, or fails in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def data_file(lacking):
    """Gives the path of a file in the data folder, unless it is `lacking`."""

    def find(name):
        if not (DATA_FOLDER / name).exists():
            lacking(f"needs {name} in {DATA_FOLDER} (COGMODELS_DATA); see docs/data.md")
        return DATA_FOLDER / name

    return find


@pytest.fixture(scope="session")
def data_folder(data_file):
    """The data folder, holding at least the official runs and the five-alphabet splits."""
    for name in DATA_FILES:
        data_file(name)
    return DATA_FOLDER


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """Keeps tests out of the user's cache, and sends downloads to a port that refuses them."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for mirror in ("COGMODELS_OMNIGLOT_URL", "COGMODELS_NPM_URL"):
            patch.setenv(mirror, f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        patch.setenv("COGMODELS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def server(tmp_path_factory, monkeypatch):
    """Serves `.folder` at `.url` on loopback and lists `.requests`, with `.data` left empty."""
    folder, data, requests = tmp_path_factory.mktemp("served"), tmp_path_factory.mktemp("data"), []
    monkeypatch.setenv("COGMODELS_DATA", str(data))

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *args):
            requests.append(self.path)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{http.server_port}"
        yield SimpleNamespace(folder=folder, url=url, requests=requests, data=data)
        http.shutdown()


@pytest.fixture
def bar_runs():
    """Two runs of four classes and three tests. A class is a bar's length; tests are shifted."""
    bars = np.zeros((4, 105, 105), dtype=bool)
    for i, bar in enumerate(bars):
        bar[50:53, 10 : 20 + 20 * i] = True
    return [
        make_run(f"run0{n}", bars, np.roll(bars[answers], n, axis=1), np.array(answers))
        for n, answers in [(1, [2, 0, 1]), (2, [3, 3, 0])]
    ]
