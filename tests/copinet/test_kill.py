import signal
import subprocess
import sys
from pathlib import Path

from cogmodels.storage import load_arrays

# The command, killed with its third checkpoint written but not yet in place.
DOOMED = """
import itertools, os, runpy, signal, sys

saves = itertools.count(1)

def watch(event, arguments):
    if event == "os.rename" and arguments[1].endswith("checkpoint.safetensors"):
        if next(saves) == 3:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(watch)
runpy.run_module("copinet", run_name="__main__")
"""


def test_training_resumes_exactly_after_a_sigkill(run, tmp_path):
    command = "train --steps 5 --batch-size 2 --val-count 2 --validate-every 3 --checkpoint-every 2"
    arguments = [*command.split(), "--inference", "gumbel", "--device", "cpu", "--threads", "1"]
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    done = subprocess.run(
        [sys.executable, "-c", DOOMED, *arguments, "--out", killed], cwd=Path(__file__).parents[2]
    )
    assert done.returncode == -signal.SIGKILL
    _, kept = load_arrays(killed / "checkpoint.safetensors", kind="training checkpoint", version=1)
    assert kept["progress"]["step"] == 2

    for out in killed, whole:
        run(*arguments, "--out", out)
    for name in "model.safetensors", "curve.csv":
        assert (killed / name).read_bytes() == (whole / name).read_bytes()
