"""The options of `--humans`. Nothing heavy is imported here, so that --help answers at once."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from cogmodels.errors import UserError

Column = Annotated[str | None, tyro.conf.arg(metavar="NAME")]
FirstOption = Literal["auto", "0", "1"]
Timeouts = Literal["exclude", "wrong"]
Where = Annotated[tuple[str, ...], tyro.conf.arg(metavar="COLUMN=VALUE...")]


@dataclass(frozen=True)
class ChoiceColumns:
    """By default the usual names are looked for. The name none does without an optional one."""

    # Who answered. Without it, each of several files is one participant.
    participant: Column = None
    # The item that was shown.
    item: Column = None
    # The option that was chosen, in the item's own order. Empty for a timeout.
    choice: Column = None
    # The right option (optional).
    answer: Column = None
    # Each condition is also reported alone.
    condition: Column = None


@dataclass(frozen=True)
class Columns(ChoiceColumns):
    """By default the usual names are looked for. The name none does without an optional one."""

    # Whether the choice was right (optional).
    correct: Column = None
    # The response time, in any one unit (optional).
    rt: Column = None


@dataclass(frozen=True, kw_only=True)
class Humans:
    """Options of every command that compares models with people's responses."""

    # People's responses, a row for each trial: CSV or .xlsx files, or folders of them.
    humans: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="CSV...")] = ()
    # With --humans: your own models, as tables with the columns item, option and probability.
    probabilities: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="CSV...")] = ()
    # With --humans: only the rows where all of these hold, such as group=adult participant!=p07.
    where: Where = ()
    # The number that --humans gives an item's first option. auto stops if the file leaves it open.
    first_option: FirstOption = "auto"
    # Whether trials of --humans without a choice are left out or count as errors.
    timeouts: Timeouts = "exclude"
    # The key.json of the study that saved --humans, unless it is in their folder or the one above.
    key: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    # What the columns of --humans are called, if their names are not the usual ones.
    columns: Columns = field(default_factory=Columns)

    def reading(self) -> dict[str, Any]:
        """These options as `read_responses` takes them."""
        return {name: getattr(self, name) for name in ("columns", "where", "first_option", "key")}

    def require_humans_for(self, *others: str) -> None:
        """Refuse options that do nothing without --humans, among them the fields `others`."""
        for name in (*Humans.__dataclass_fields__, *others):
            if not self.humans and getattr(self, name) != getattr(Humans(), name, None):
                flag = name.replace("_", "-")
                raise UserError(
                    f"--{flag} needs people's responses. Add --humans, or leave it out."
                )
