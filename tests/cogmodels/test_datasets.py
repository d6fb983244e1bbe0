import hashlib
import os

import pytest

from cogmodels.datasets import cache_folder, data_folder, fetch
from cogmodels.errors import UserError

MD5 = hashlib.md5(b"content").hexdigest()


def test_a_missing_file_is_downloaded_once(server):
    (server.folder / "a.zip").write_bytes(b"content")
    for _ in range(2):
        assert fetch("set/a.zip", url=f"{server.url}/a.zip", md5=MD5) == server.data / "set/a.zip"
    assert (server.data / "set/a.zip").read_bytes() == b"content"
    assert server.requests == ["/a.zip"]


def test_the_users_file_is_used_as_it_is(server):
    (server.data / "a.zip").write_bytes(b"repacked")
    assert fetch("a.zip", url=f"{server.url}/a.zip", md5=MD5).read_bytes() == b"repacked"
    assert server.requests == []


@pytest.mark.parametrize("cause", ["wrong checksum", "HTTP status 404", "no connection"])
def test_a_failed_download_leaves_nothing_and_says_where_the_file_goes(server, cause):
    if cause == "wrong checksum":
        (server.folder / "a.zip").write_bytes(b"cont")
    url = os.environ["COGMODELS_OMNIGLOT_URL"] if cause == "no connection" else server.url
    with pytest.raises(UserError, match=cause) as raised:
        fetch("a.zip", url=f"{url}/a.zip", md5=MD5)
    assert str(server.data / "a.zip") in str(raised.value)
    assert list(server.data.iterdir()) == []


def test_the_cache_is_outside_the_data_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("COGMODELS_CACHE")
    monkeypatch.delenv("COGMODELS_DATA", raising=False)
    assert not cache_folder().is_relative_to(data_folder())
    monkeypatch.setenv("COGMODELS_DATA", str(tmp_path))
    assert data_folder() == tmp_path
    assert not cache_folder().is_relative_to(tmp_path)
