"""Names and settings. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import asdict, dataclass
from typing import Literal, get_args

from cogmodels.errors import UserError

Split = Literal["train", "val", "test"]
Distractors = Literal["i-raven", "raven", "raven-fair"]
FamilyName = Literal["raven", "pgm"]
Distraction = Literal["half", "all", "none"]

SPLITS: tuple[Split, ...] = get_args(Split)
# RAVEN's ten folds: problem n belongs to FOLDS[n % 10].
FOLDS: tuple[Split, ...] = (*[SPLITS[0]] * 6, *[SPLITS[1]] * 2, *[SPLITS[2]] * 2)

CONTEXT, OPTIONS = 8, 8  # panels
PANELS = CONTEXT + OPTIONS
PUBLISHED_SIDE, SIDE = 160, 80  # px: in the files, and as networks see them
MAX_COUNT = 10**6  # generated problems that a --count may ask for


@dataclass(frozen=True)
class Stream:
    """An endless, numbered sequence of generated problems."""

    split: Split = "train"
    seed: int = 0
    # Whose way of making wrong options to follow. Only I-RAVEN's does not give the answer away.
    distractors: Distractors = "i-raven"
    # RAVEN-style or PGM-style problems.
    family: FamilyName = "raven"
    # In how many PGM-style problems the attributes without a relation vary at random.
    distraction: Distraction = "half"

    def __post_init__(self) -> None:
        for value, known in [
            (self.split, SPLITS),
            (self.distractors, get_args(Distractors)),
            (self.family, get_args(FamilyName)),
            (self.distraction, get_args(Distraction)),
        ]:
            if value not in known:
                raise UserError(f"There is no stream with {value!r}. Use {', '.join(known)}.")
        if self.family == "pgm" and self.distractors != Stream.distractors:
            raise UserError("PGM-style problems have one kind of options. Leave out --distractors.")
        if self.family == "raven" and self.distraction != Stream.distraction:
            raise UserError("--distraction is for PGM-style problems. Add --family pgm.")

    @property
    def label(self) -> str:
        if self.family == "raven":
            return f"generated problems with {self.distractors.upper()}-style options"
        ending = {"half": "", "all": " with distraction", "none": " without distraction"}
        return f"generated PGM-style problems{ending[self.distraction]}"

    @property
    def identity(self) -> dict[str, object]:
        """The settings that a fingerprint covers: PGM-style ones do not concern other streams."""
        unused = ("family", "distraction") if self.family == "raven" else ()
        return {name: value for name, value in asdict(self).items() if name not in unused}


@dataclass(frozen=True)
class Order:
    """How problems are dealt into batches."""

    batch_size: int = 32  # over all ranks together
    shuffle: bool = True
    seed: int = 0
    epochs: int | None = 1  # None goes on for ever
    drop_last: bool = False  # leave out an epoch's short last batch
    rank: int = 0
    ranks: int = 1

    def __post_init__(self) -> None:
        if not 0 <= self.rank < self.ranks:
            raise ValueError(f"there is no rank {self.rank} among {self.ranks}")
        if self.batch_size < self.ranks:
            raise UserError(f"The batch size must be at least {self.ranks}, not {self.batch_size}.")
