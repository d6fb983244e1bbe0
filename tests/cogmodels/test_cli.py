import errno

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


def test_a_bug_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError):
        cli.run(lambda: 1 / 0)
