"""Many pictures at once, of which some may be refused."""

from dataclasses import dataclass, field

import numpy as np

from cogmodels.errors import UserError
from omniglot.images import Picture, see
from omniglot.intake.seen import Seen


@dataclass(frozen=True)
class Batch:
    """By name: each picture that was read, and the message for each that was not."""

    seen: dict[str, Seen] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)

    @property
    def images(self) -> dict[str, np.ndarray]:  # each bool [105, 105]
        return {name: seen.image for name, seen in self.seen.items()}

    def add(self, name: str, picture: Picture) -> None:
        try:
            self.seen[name] = see(picture, name)
        except UserError as error:
            self.refused[name] = str(error)

    def refusals(self) -> str:
        """All the messages, or the first few of many."""
        messages = list(self.refused.values())
        more = [f"({len(messages) - 5:,} more were refused.)"] * (len(messages) > 5)
        return " ".join(messages[:5] + more)
