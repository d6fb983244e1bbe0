"""python -m copinet generate"""

from dataclasses import dataclass
from pathlib import Path

from cogmodels.options import Parallel
from copinet.problems.settings import Distraction, Distractors, FamilyName, Stream

_STREAM = "seed", "distractors", "family", "distraction"


@dataclass(frozen=True)
class Generate(Parallel):
    """Write generated problems as files in RAVEN's or PGM's layout, with a contact sheet."""

    # A new or empty folder, or one that the same command began.
    out: Path = Path("results/problems")
    # Generate RAVEN-style or PGM-style problems.
    family: FamilyName = "raven"
    # Problems, of each configuration if RAVEN-style. Of ten, six are train, two val and two test.
    count: int = 100
    # The wrong options of RAVEN-style problems. Only I-RAVEN's do not give the answer away.
    distractors: Distractors = "i-raven"
    # In how many PGM-style problems the attributes without a relation vary at random.
    distraction: Distraction = "half"
    # Chooses the problems.
    seed: int = 0


def run(options: Generate) -> None:
    settings = {name: getattr(options, name) for name in _STREAM}
    stream, sheet = Stream(**settings), options.out / "sheet.png"

    from copinet.problems.export import export
    from copinet.problems.families import FAMILIES
    from copinet.problems.sheet import save_sheet

    export(options.out, options.count, workers=options.chosen_workers(), **settings)
    if not sheet.exists():
        save_sheet(sheet, stream)
    total = options.count * FAMILIES[stream.family].turns
    print(f"{total:,} {stream.label} are in {options.out}; {sheet} shows the first few.")
