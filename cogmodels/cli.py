"""How every command ends when it cannot finish."""

import sys
from collections.abc import Callable
from typing import NoReturn

from cogmodels.errors import UserError


def run(main: Callable[[], None]) -> None:
    """Call `main`, turning a user's mistake or Ctrl-C into one line on stderr and a status."""
    try:
        main()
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
