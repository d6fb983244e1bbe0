"""Options that commands share. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass
from typing import Annotated

import tyro

from cogmodels.errors import UserError


@dataclass(frozen=True, kw_only=True)
class Parallel:
    """Options of every command that shares out its work."""

    # Worker processes; by default one a core. Results do not depend on it.
    workers: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None
    # Use the workers of this Dask scheduler instead, as in tcp://127.0.0.1:8786.
    scheduler: Annotated[str | None, tyro.conf.arg(metavar="ADDRESS")] = None

    def chosen_workers(self) -> int | str | None:
        """`workers` as the Python API takes it: a number of processes or a scheduler's address."""
        if self.scheduler is None:
            return self.workers
        if self.workers is not None:
            raise UserError("Give --workers or --scheduler, not both: a scheduler has its own.")
        return self.scheduler
