import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cogmodels import cli
from cogmodels.errors import UserError
from cogmodels.storage import atomic_path


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (UserError("a.png:\nis blank"), 2, "a.png: is blank"),
        (OSError(errno.ENOSPC, "No space left on device"), 2, "out.csv: No space left"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_failure_is_one_line_and_a_status(tmp_path, capsys, error, status, words):
    def main():
        with atomic_path(tmp_path / "out.csv"):
            raise error

    with pytest.raises(SystemExit) as raised:
        cli.run(main)
    [line] = capsys.readouterr().err.splitlines()
    assert raised.value.code == status
    assert words in line


CHATTY = """
import pathlib, sys
from cogmodels import cli

def main():
    print("x" * int(sys.argv[2]))
    print("progress", file=sys.stderr)
    pathlib.Path(sys.argv[1]).touch()

cli.run(main)
"""


@pytest.mark.parametrize("length", [1, 100_000])  # within the buffer, and beyond it
@pytest.mark.parametrize("stderr", [subprocess.PIPE, subprocess.STDOUT])
def test_a_closed_pipe_loses_no_results(tmp_path, length, stderr):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", CHATTY, tmp_path / "result", str(length)]
    done = subprocess.run(command, stdout=writer, stderr=stderr, cwd=Path(__file__).parents[2])
    os.close(writer)
    assert done.returncode == 0
    assert done.stderr in (None, b"progress\n")
    assert (tmp_path / "result").exists()


def test_a_bug_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError):
        cli.run(lambda: 1 / 0)


def test_a_name_beyond_the_locale_is_printed_with_escapes():
    program = r"from cogmodels import cli; cli.run(lambda: print('Zo\xeb \u674e \udcff'))"
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command, root = [sys.executable, "-c", program], Path(__file__).parents[2]
    printed = subprocess.check_output(command, env=plain, cwd=root)
    assert printed.split() == [rb"Zo\xeb", rb"\u674e", rb"\udcff"]
