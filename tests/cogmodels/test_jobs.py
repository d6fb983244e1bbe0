import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from cogmodels.errors import UserError
from cogmodels.jobs import cached_map

# Items 0 to 2 finish. With "hang", later ones say that they have begun and never end.
SCRIPT = """
import sys, time
from pathlib import Path
import numpy as np
from cogmodels import cli
from cogmodels.jobs import cached_map

cache, mode = Path(sys.argv[1]), sys.argv[2]

def square(x):
    if x >= 3 and mode == "hang":
        sys.stdout.write("waiting\\n")
        sys.stdout.flush()
        time.sleep(600)
    return {"y": np.array([x * x, mode == "hang"])}

def main():
    results = cached_map(square, range(6), keys="abcdef", cache=cache, workers=2, progress=False)
    print([result["y"].tolist() for result in results])

cli.run(main)
"""


def test_results_are_in_order_and_each_key_is_computed_once(tmp_path):
    calls = []

    def double(x):
        calls.append(x)
        return {"y": np.array(2 * x)}

    def doubled():
        results = cached_map(double, [3, 1, 3], keys=["a/b", "", "a/b"], cache=tmp_path, workers=1)
        return [result["y"] for result in results]

    assert doubled() == doubled() == [6, 2, 6]
    assert calls == [3, 1]
    next(tmp_path.iterdir()).write_bytes(b"damaged")
    assert doubled() == doubled() == [6, 2, 6]
    assert len(calls) == 3


@pytest.mark.parametrize("workers", [1, 2])
def test_work_runs_on_one_thread_and_counts_are_restored(workers):
    import numba
    import torch

    def threads(_):
        import threadpoolctl

        pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
        return {"counts": np.array([torch.get_num_threads(), numba.get_num_threads(), *pools])}

    numba.get_num_threads()
    before = threads(None)["counts"]
    results = cached_map(threads, range(2), keys="ab", cache=None, workers=workers)
    assert all((result["counts"] == 1).all() for result in results)
    np.testing.assert_array_equal(threads(None)["counts"], before)


def test_workers_are_reused_between_calls():
    def process(_):
        return {"id": np.array(os.getpid())}

    calls = [cached_map(process, range(4), keys="abcd", cache=None, workers=2) for _ in range(3)]
    ids = {int(result["id"]) for results in calls for result in results}
    assert len(ids) <= 2
    assert os.getpid() not in ids


@pytest.mark.parametrize("stop", ["kill", "ctrl-c"])
def test_a_stopped_run_leaves_no_workers_and_resumes(tmp_path, stop):
    command = [sys.executable, "-c", SCRIPT, str(tmp_path)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test runner in the background passes on an ignored SIGINT.
    command[2] = "import signal; signal.signal(2, signal.default_int_handler)" + SCRIPT
    with subprocess.Popen([*command, "hang"], start_new_session=True, **pipes) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == ["waiting\n"] * 2
        if stop == "kill":
            parent.kill()
        else:
            os.killpg(parent.pid, signal.SIGINT)
        try:
            # The workers hold the pipes too, so this returns only once they have all gone.
            _, errors = parent.communicate(timeout=120)
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            raise
    if stop == "ctrl-c":
        assert (parent.returncode, len(errors.splitlines())) == (130, 1), errors
    resumed = subprocess.check_output([*command, "finish"], text=True)
    assert resumed.strip() == str([[0, 1], [1, 1], [4, 1], [9, 0], [16, 0], [25, 0]])


def test_a_dead_worker_is_reported():
    with pytest.raises(UserError, match="worker process died"):
        cached_map(lambda _: os._exit(1), range(2), keys="ab", cache=None, workers=2)


def test_zero_workers_are_refused():
    with pytest.raises(UserError, match="at least 1"):
        cached_map(dict, [], keys=[], cache=None, workers=0)
