"""The command line and the budgets. Nothing heavy is imported here, so --help answers at once."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import tyro

from copinet.networks.registry import Name
from copinet.problems.settings import Distractors, FamilyName
from copinet.training.settings import Training, require_positive

TableName = Literal["1", "2", "3", "4", "5", "transfer"]
Count = Annotated[int | None, tyro.conf.arg(metavar="INT")]

EPOCHS = 200  # at most, in the paper
VALIDATIONS = 3  # in a run of a set number of steps


@dataclass(frozen=True)
class Budget:
    """What each network gets. The counts are upper limits on a user's data."""

    train_count: int
    val_count: int
    test_count: int
    batch_size: int
    steps: int | None  # whatever the size of the training set; None counts in epochs
    adam: bool  # the paper's optimiser, or else each network's own

    def training(self, defaults: Training, size: int, seed: int) -> Training:
        """How a network with these defaults is trained on `size` problems."""
        epoch = size // self.batch_size
        if self.adam:
            defaults = replace(defaults, optimizer="adamw", learning_rate=1e-3, weight_decay=0.0)
        return replace(
            defaults,
            steps=self.steps or EPOCHS * epoch,
            validate_every=-(-self.steps // VALIDATIONS) if self.steps else epoch,
            batch_size=self.batch_size,
            seed=seed,
        )

    def __str__(self) -> str:
        length = f"{self.steps:,} steps" if self.steps else f"up to {EPOCHS} epochs"
        return f"{length} in batches of {self.batch_size}"


_QUICK = Budget(2100, 140, 700, batch_size=16, steps=130, adam=False)
BUDGETS: dict[str, dict[FamilyName, Budget]] = {
    "quick": {"raven": _QUICK, "pgm": _QUICK},
    "paper": {
        "raven": Budget(42_000, 14_000, 14_000, batch_size=32, steps=None, adam=True),
        "pgm": Budget(1_200_000, 20_000, 200_000, batch_size=32, steps=None, adam=True),
    },
}
_CHANGEABLE = "steps", "batch_size", "train_count", "val_count", "test_count"


@dataclass(frozen=True)
class Options:
    """Train and test the networks of the CoPINet paper's tables. Run it again to resume."""

    # 1, 2 and transfer are on RAVEN's kind of problems, and 3 to 5 on PGM's; 2 and 3 make Figure 2.
    # By default all, or those that --data is for.
    tables: tuple[TableName, ...] = ()
    # Put these networks in every chosen table. By default, each has the paper's.
    models: tuple[Name, ...] = ()
    # quick takes minutes on a CPU; paper has the paper's sizes and needs GPUs.
    budget: Literal["quick", "paper"] = "quick"
    # A RAVEN folder or store, a PGM one, or one of each. By default, generated problems.
    data: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="PATH...")] = ()
    # Whose kind of wrong options RAVEN-style problems get.
    distractors: Distractors = "raven"
    # The folder for tables, figures and summary.json, and for the runs.
    out: Path = Path("results/matrix_tables")
    # One process for each, as in cuda:0 cuda:1, or cpu cpu. By default every GPU, or else the CPU.
    devices: Annotated[tuple[str, ...], tyro.conf.arg(metavar="DEVICE...")] = ()
    # On a GPU, compile the networks and replay them as CUDA graphs.
    compile: bool = True
    # Chooses the problems, their order and the first weights.
    seed: int = 0
    # Updates in every run, in place of the budget's.
    steps: Count = None
    # Problems in a step, in place of the budget's.
    batch_size: Count = None
    # Problems in the full training set, in place of the budget's.
    train_count: Count = None
    # Validation problems, in place of the budget's.
    val_count: Count = None
    # Test problems, in place of the budget's.
    test_count: Count = None

    def __post_init__(self) -> None:
        require_positive(self, *_CHANGEABLE)

    def budget_for(self, family: FamilyName) -> Budget:
        changes = {name: getattr(self, name) for name in _CHANGEABLE if getattr(self, name)}
        return replace(BUDGETS[self.budget][family], **changes)

    def budget_in_words(self, family: FamilyName) -> str:
        budget = self.budget_for(family)
        changed = budget != BUDGETS[self.budget][family]
        return f"{self.budget}{', changed' * changed}: {budget}"
