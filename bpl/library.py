"""The library: everything that the model has learned about how people draw."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bpl.program import MOST_STROKES, MOST_SUB_STROKES
from bpl.settings import FIVE_ALPHABETS, Lesion
from cogmodels.errors import UserError
from cogmodels.storage import fingerprint, load_arrays, save_arrays

SHIPPED = Path(__file__).parent / "data" / "library.safetensors"
FORMAT: dict[str, Any] = {"kind": "bpl-library", "version": 1}
NEGLIGIBLE = 2.0**-20  # a standard deviation that switches its variable off
TABULATED = 10  # counts up to this are learned one by one
TAIL_RATIO = 0.7  # beyond it, each count is this much as likely as the last


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """The model's hyperparameters, as float64. Lengths are in pixels."""

    stroke_count_probs: Tensor  # [10] of 1, 2, ... strokes
    sub_stroke_count_probs: Tensor  # [10 stroke counts, 10]
    first_log_probs: Tensor  # [primitives] of opening a stroke
    next_log_probs: Tensor  # [primitives, primitives] from row to column
    primitive_probs: Tensor  # [primitives] frequency, wherever in a stroke
    shape_means: Tensor  # [primitives, 5, 2]
    shape_sds: Tensor  # [primitives, 5, 2]
    scale_concentrations: Tensor  # [primitives]
    scale_rates: Tensor  # [primitives]
    relation_probs: Tensor  # [4]
    position_weights: Tensor  # [3, components]: a mixture for stroke 1, stroke 2 and the rest
    position_means: Tensor  # [3, components, 2]
    position_sds: Tensor  # [3, components, 2]
    shape_noise: Tensor  # [] standard deviations of a token about its type
    scale_noise: Tensor  # []
    spot_noise: Tensor  # []
    start_noise: Tensor  # [2]
    stretch_covariance: Tensor  # [2, 2]
    shift_sds: Tensor  # [2]
    shear_sds: Tensor  # [2]
    warp_sd: Tensor  # []
    origin: dict[str, Any]  # what it was learned from, and how

    def __repr__(self) -> str:
        lesion = f", {self.lesion} lesion" * (self.lesion != "none")
        return (
            f"Library({len(self.primitive_probs)} primitives, {self.origin.get('source')}{lesion})"
        )

    def tensors(self) -> dict[str, Tensor]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "origin"}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint({n: value.numpy() for n, value in self.tensors().items()}, self.lesion)

    @property
    def lesion(self) -> Lesion:
        return self.origin.get("lesion", "none")

    @property
    def title(self) -> str:
        """The model's name in tables and pictures."""
        return "BPL" if self.lesion == "none" else f"BPL, {self.lesion} lesion"

    @cached_property
    def stroke_count_log_probs(self) -> Tensor:  # [MOST_STROKES + 1], indexed by the count
        return _with_tail(self.stroke_count_probs, MOST_STROKES)

    @cached_property
    def sub_stroke_count_log_probs(self) -> Tensor:  # [10, MOST_SUB_STROKES + 1]
        # The paper's table has zeros, which would forbid some parses.
        return _with_tail(self.sub_stroke_count_probs.clamp(min=1e-4), MOST_SUB_STROKES)

    @cached_property
    def stretch_root(self) -> Tensor:  # [2, 2]
        return torch.linalg.cholesky(self.stretch_covariance)

    @cached_property
    def warps(self) -> bool:
        """Whether tokens are sheared and smoothly warped. In the paper they are not."""
        return bool(self.warp_sd > NEGLIGIBLE)

    def without_warp(self) -> "Library":
        off = torch.tensor(NEGLIGIBLE, dtype=torch.float64)
        return replace(self, warp_sd=off, shear_sds=off.repeat(2))

    def save(self, path: Path | str) -> None:
        """Write the library in single precision."""
        arrays = {name: value.float().numpy() for name, value in self.tensors().items()}
        save_arrays(Path(path), arrays, metadata=self.origin, **FORMAT)


def _with_tail(probs: Tensor, most: int) -> Tensor:  # [..., 10] -> [..., most + 1]
    """Log-probabilities of the counts 0 to `most`."""
    tail = probs[..., -1:] * TAIL_RATIO ** torch.arange(1, most - TABULATED + 1).double()
    table = torch.cat([torch.zeros_like(probs[..., :1]), probs, tail], -1)
    return (table / table.sum(-1, keepdim=True)).log()


def load_library(path: Path | str | None = None) -> Library:
    """The default library, "small1" or "small2", one that `learn` saved, or the paper's own."""
    if path in FIVE_ALPHABETS:
        path = SHIPPED.with_stem(str(path))
    path = SHIPPED if path is None else Path(path)
    if path.is_dir() and (path / SHIPPED.name).exists():
        path = path / SHIPPED.name
    if path.suffix.lower() == ".zip" or path.is_dir():
        from bpl.paper_library import read_paper_library

        return Library(**read_paper_library(path))
    arrays, origin = load_arrays(path, **FORMAT)
    if set(arrays) != {f.name for f in fields(Library)} - {"origin"}:
        raise UserError(f"{path}: parts of the library are missing; learn it again")
    return Library(**{name: torch.tensor(a).double() for name, a in arrays.items()}, origin=origin)


def describe(library: Library) -> dict[str, list[float]]:
    """The statistics by which libraries can be compared."""
    means = library.sub_stroke_count_probs @ torch.arange(1.0, TABULATED + 1).double()
    statistics = {
        "primitives": torch.tensor(len(library.primitive_probs)),
        "stroke_count_probs": library.stroke_count_probs,
        "mean_sub_strokes_by_strokes": means[:5],
    }
    shown = "relation_probs shape_noise scale_noise spot_noise start_noise stretch_covariance"
    for name in [*shown.split(), "shift_sds", "shear_sds", "warp_sd"]:
        statistics[name] = getattr(library, name)
    return {name: value.flatten().tolist() for name, value in statistics.items()}
