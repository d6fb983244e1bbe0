"""python -m copinet pack"""

from dataclasses import dataclass
from pathlib import Path

from cogmodels.options import Parallel


@dataclass(frozen=True)
class Pack(Parallel):
    """Pack a folder of RAVEN, I-RAVEN, RAVEN-FAIR, PGM or generated problems for fast reading."""

    # The folder of npz files, at any depth.
    data: Path
    # A new or empty folder for the store, or an unfinished store. It takes 102 kB a problem.
    out: Path = Path("results/store")


def run(options: Pack) -> None:
    from copinet.problems.store import PROBLEM_BYTES, pack

    count = pack(options.data, options.out, workers=options.chosen_workers())
    print(f"Packed {count:,} problems ({count * PROBLEM_BYTES / 1e6:,.0f} MB) into {options.out}.")
