import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

import cogmodels
from cogmodels import cluster
from cogmodels.errors import UserError
from cogmodels.jobs import cached_map
from cogmodels.options import Parallel

ROOT = Path(cogmodels.__file__).parents[1]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Dask's command, as on a machine that lacks the folders of the tests.
ELSEWHERE = """
import sys
from dask.__main__ import main

def refuse(event, arguments):
    if event == "open" and "/test_" in str(arguments[0]) and BASE in str(arguments[0]):
        raise FileNotFoundError(arguments[0])

BASE = sys.argv.pop(1)
sys.addaudithook(refuse)
main()
"""


class Cluster(ExitStack):
    """A real scheduler, and workers that each have two threads."""

    def __init__(self, folders):
        super().__init__()
        self.folders, self.folder = folders, folders.mktemp("cluster")
        record = self.folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", record)
        while not (record.exists() and record.read_text().rstrip().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(record.read_text())["address"]

    def start(self, *arguments, code=ROOT):
        base = self.folders.getbasetemp()
        process = subprocess.Popen(
            [sys.executable, "-c", ELSEWHERE, base, *arguments, *LOOPBACK],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(code), "TMPDIR": str(self.folder)},
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def worker(self, code=ROOT):
        return self.start("worker", self.address, "--no-nanny", "--nthreads", "2", code=code)


@pytest.fixture(scope="module", autouse=True)
def needs_dask():
    if not os.environ.get("CI"):
        pytest.importorskip("distributed", reason="needs the extra 'dask'")


@pytest.fixture
def empty(tmp_path_factory):
    with Cluster(tmp_path_factory) as started:
        yield started


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with Cluster(tmp_path_factory) as started:
        started.worker()
        yield started.address


def mapped(function, count, **options):
    options = {"cache": None, "progress": False} | options
    return cached_map(function, range(count), keys=list(map(str, range(count))), **options)


def files_in(folder):
    return {each.relative_to(folder): each.read_bytes() for each in folder.rglob("*.*")}


def test_results_equal_a_local_runs_when_one_of_two_workers_is_killed(empty, tmp_path):
    def draw(seed):  # from a generator that the threads of a worker share, as torch's is
        np.random.seed(seed)  # noqa: NPY002
        time.sleep(0.02)
        return {"x": np.random.rand(3), "process": np.array(os.getpid())}  # noqa: NPY002

    import distributed

    workers, seen = [empty.worker(), empty.worker()], []
    with distributed.Client(empty.address, set_as_default=False) as client:
        client.wait_for_workers(2)

    def keep(_, result):
        seen.append(int(result["process"]))
        if len(seen) == 30:
            workers[0].kill()
        return {"x": result["x"]}

    mapped(draw, 60, cache=tmp_path / "remote", workers=empty.address, write=keep)
    assert set(seen[:30]) == {each.pid for each in workers}
    assert workers[0].poll() is not None
    mapped(draw, 60, cache=tmp_path / "local", workers=1, write=lambda _, one: {"x": one["x"]})
    assert len(files_in(tmp_path / "local")) == len(seen) == 60
    assert files_in(tmp_path / "remote") == files_in(tmp_path / "local")


def test_workers_with_other_code_give_no_result(empty, tmp_path):
    code = empty.folder / "code"
    for name in cluster._PACKAGES:
        skipped = shutil.ignore_patterns("__pycache__", "*.safetensors")
        shutil.copytree(ROOT / name, code / name, ignore=skipped)
    edited = code / "bpl/model.py"
    original = edited.read_text()
    edited.write_text(original + "# another version\n")
    empty.worker(code)
    options = {"cache": tmp_path, "workers": empty.address}
    with pytest.raises(UserError, match=r"the code of bpl is \w+ here but \w+ on the worker tcp"):
        mapped(lambda x: {"x": np.array(x)}, 3, **options)
    edited.write_text(original)  # the files agree now, but not what the worker has loaded
    with pytest.raises(UserError, match=r"has changed since the worker \S+ started"):
        mapped(lambda x: {"x": np.array(x)}, 3, **options)
    assert not any(tmp_path.iterdir())


def test_a_worker_without_cogmodels_is_reported(empty):
    (empty.folder / "bare/cogmodels").mkdir(parents=True)
    (empty.folder / "bare/cogmodels/__init__.py").write_text("import absent")
    empty.worker(empty.folder / "bare")
    with pytest.raises(UserError, match="a worker cannot run the work"):
        mapped(dict, 2, workers=empty.address)


def test_other_versions_of_libraries_are_refused(address, monkeypatch):
    ours = cluster.versions() | {"numpy": "0.1"}
    monkeypatch.setattr(cluster, "versions", lambda: ours)
    with pytest.raises(UserError, match=f"numpy is 0.1 here but {np.__version__} on the worker"):
        mapped(lambda x: {"x": np.array(x)}, 1, workers=address)


def test_a_workers_refusal_arrives_as_it_is(address):
    def refuse(_):
        raise UserError("a.png: is blank")

    with pytest.raises(UserError, match=r"^a\.png: is blank$"):
        mapped(refuse, 2, workers=address)


@pytest.mark.parametrize(("limit", "value"), [("MOST_CALLS", 3), ("MOST_BYTES", 2500)])
def test_only_so_much_is_read_ahead(address, monkeypatch, limit, value):
    monkeypatch.setattr(cluster, limit, value)
    waiting, most = set(), []

    def read(item):
        waiting.add(item)
        most.append(len(waiting))
        yield bytes(1000)

    def slow(_):
        time.sleep(0.02)
        return {}

    mapped(slow, 10, workers=address, read=read, write=lambda item, _: waiting.remove(item) or {})
    assert max(most) <= 3
    assert len(most) == 10


def test_generating_and_packing_need_no_shared_files(address, tmp_path, monkeypatch):
    from copinet.__main__ import main

    for name, flags in [("local", "--workers 1"), ("remote", f"--scheduler {address}")]:
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        for command in "generate --family pgm --count 3 --out data", "pack --data data --out store":
            monkeypatch.setattr(sys, "argv", ["copinet", *command.split(), *flags.split()])
            main()
    assert Path("store/index.safetensors") in files_in(tmp_path / "local")
    assert files_in(tmp_path / "remote") == files_in(tmp_path / "local")
    with pytest.raises(FileNotFoundError):  # so the worker did not see these files
        mapped(lambda _: (tmp_path / "local/store/panels.u8").read_bytes(), 1, workers=address)


def test_waiting_for_workers_is_said_and_a_lost_scheduler_is_reported(empty, monkeypatch, caplog):
    monkeypatch.setattr(cluster, "NOTICE_SECONDS", 0.1)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)

    def kill_once_said():
        while "has no workers" not in caplog.text and empty.scheduler.poll() is None:
            time.sleep(0.05)
        empty.scheduler.kill()

    threading.Thread(target=kill_once_said, daemon=True).start()
    with pytest.raises(UserError, match="scheduler was lost"):
        mapped(dict, 2, workers=empty.address)


def test_an_unreachable_scheduler_is_one_line(tmp_path):
    script = """
import sys
from cogmodels import cli, cluster, jobs
cluster.CONNECT_SECONDS = 0.3
cli.run(lambda: jobs.cached_map(dict, [1], keys="a", cache=None, workers=sys.argv[1]))
"""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = subprocess.run(
            [sys.executable, "-c", script, address], cwd=ROOT, capture_output=True, text=True
        )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert line.startswith(f"error: {address}: no Dask scheduler")


@pytest.mark.parametrize("address", ["", "4", "tcp://127.0.0.1", "127.0.0.1:99999", "a://b:1"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(UserError, match="not a scheduler's address"):
        mapped(dict, 1, workers=address)


def test_encryption_on_one_side_only_is_refused(address):
    import dask

    with pytest.raises(UserError, match="needs the cluster's key"):
        mapped(dict, 1, workers=address.replace("tcp", "tls"))
    required = dask.config.set({"distributed.comm.require-encryption": True})
    with required, pytest.raises(UserError, match="Give a tls://"):
        mapped(dict, 1, workers=address)


def test_the_missing_extra_is_named(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match="extra 'dask'"):
        mapped(dict, 1, workers=address)


def test_workers_and_a_scheduler_exclude_each_other():
    with pytest.raises(UserError, match="not both"):
        Parallel(workers=2, scheduler="tcp://127.0.0.1:1").chosen_workers()
