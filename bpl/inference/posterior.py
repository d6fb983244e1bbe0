"""The approximate posterior over the programs that could have drawn one image."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bpl import motor
from bpl.program import TYPE_VARIABLES, Programs, Types
from cogmodels.storage import Arrays, load_arrays, save_arrays

FORMAT: dict[str, Any] = {"kind": "bpl-posterior", "version": 1}
SCORES = ("log_priors", "log_likelihoods", "pixel_weight")


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """K weighted programs, the likeliest first, each with types sampled given its token."""

    image: np.ndarray  # bool [105, 105]
    programs: Programs  # [K]
    log_priors: Tensor  # [K] log P(type, token)
    log_likelihoods: Tensor  # [K] log P(image | token)
    pixel_weight: Tensor  # [] the power of that likelihood in this posterior
    type_samples: Types  # [K * samples]: the first program's, then the second's, ...

    def __repr__(self) -> str:
        counts, scores = self.programs.layout.stroke_counts, self.log_joints.round().long()
        return f"Posterior(strokes={counts.tolist()}, log_joints={scores.tolist()})"

    @property
    def log_joints(self) -> Tensor:  # [K]
        """log P(type, token, image), with the likelihood raised to its power."""
        return self.log_priors + self.pixel_weight * self.log_likelihoods

    @property
    def weights(self) -> Tensor:  # [K]
        """The programs' posterior probabilities."""
        return self.log_joints.softmax(0)

    def strokes(self, rank: int = 0) -> list[np.ndarray]:
        """One program's pen paths [points, 2] in order, as x and y: column x and row -y."""
        return motor.pen_paths(motor.stroke_splines(self.programs)[rank])

    def to_arrays(self) -> Arrays:
        tensors = {name: getattr(self, name) for name in SCORES} | self.programs.values()
        tensors |= {f"sampled_{n}": getattr(self.type_samples, n) for n in TYPE_VARIABLES}
        return {"image": self.image} | {name: value.numpy() for name, value in tensors.items()}

    @staticmethod
    def from_arrays(arrays: Arrays) -> "Posterior":
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        programs = Programs.from_values(tensors)
        times = len(arrays["sampled_scales"]) // len(arrays["scales"])
        layout = programs.layout.select(torch.arange(len(programs)).repeat_interleave(times))
        samples = Types(layout, **{name: tensors[f"sampled_{name}"] for name in TYPE_VARIABLES})
        scores = {name: tensors[name] for name in SCORES}
        return Posterior(arrays["image"], programs, type_samples=samples, **scores)

    def save(self, path: Path | str) -> None:
        save_arrays(path, self.to_arrays(), **FORMAT)

    @staticmethod
    def load(path: Path | str) -> "Posterior":
        return Posterior.from_arrays(load_arrays(path, **FORMAT)[0])
