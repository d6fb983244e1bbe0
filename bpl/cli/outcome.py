"""What a command leaves to be recorded."""

from dataclasses import dataclass
from typing import Any

from omniglot import Batch


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, Any]  # for summary.json
    batch: Batch | None = None  # the images that it was given
    data_fingerprint: str | None = None  # of other data
