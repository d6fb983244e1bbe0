"""What commands are called, and how each ends when it cannot finish."""

import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, NoReturn, TextIO

from cogmodels.errors import UserError


def by_name(commands: Iterable[type]) -> dict[str, Callable[..., Any]]:
    """Each subcommand is named after the class of its options, as train-oneshot is."""
    return {re.sub(r"\B(?=[A-Z])", "-", each.__name__).lower(): each for each in commands}


def run(main: Callable[[], None]) -> None:
    """Call `main`, turning a user's mistake or Ctrl-C into one line on stderr and a status.

    If the reader of its output leaves, as `head` does, `main` goes on and writes its files.
    """
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be beyond the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    out, err = _Output(sys.stdout), _Output(sys.stderr)
    with redirect_stdout(out), redirect_stderr(err):  # type: ignore[type-var]
        _report_failure(main)


def collect_rarely() -> None:
    """In a process of our own, spare the collector's passes over torch's million objects."""
    gc.set_threshold(30_000)
    atexit.register(gc.freeze)


def _report_failure(main: Callable[[], None]) -> None:
    try:
        try:
            main()
        finally:
            sys.stdout.flush()  # at exit, a closed pipe would be reported
    except UserError as error:
        _stop(f"error: {error}", 2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        cause = error.strerror or error
        _stop(f"error: {place}{cause}. Check the path, its permissions and the free space.", 2)
    except KeyboardInterrupt:
        _stop("Interrupted. Run the same command again to resume from any cached work.", 130)


def _stop(message: str, status: int) -> NoReturn:
    print(" ".join(message.splitlines()), file=sys.stderr)
    raise SystemExit(status)


class _Output:
    """A stream that discards what is written once its pipe is closed."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._unless_closed():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._unless_closed():
            self._stream.flush()

    @contextmanager
    def _unless_closed(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
