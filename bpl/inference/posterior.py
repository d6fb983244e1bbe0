"""The approximate posterior over the programs that could have drawn one image."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bpl import motor, splines
from bpl.program import LEVELS, Programs
from cogmodels.storage import Arrays, load_arrays, save_arrays

FORMAT: dict[str, Any] = {"kind": "bpl-posterior", "version": 1}


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """K weighted programs, the likeliest first, each with types sampled given its token."""

    image: np.ndarray  # bool [105, 105]
    programs: Programs  # [K]
    log_priors: Tensor  # [K] log P(type, token)
    log_likelihoods: Tensor  # [K] log P(image | token)
    type_samples: Programs  # [K * samples]: the first program's, then the second's, ...

    def __repr__(self) -> str:
        counts, scores = self.programs.layout.stroke_counts, self.log_joints.round().long()
        return f"Posterior(strokes={counts.tolist()}, log_joints={scores.tolist()})"

    @property
    def log_joints(self) -> Tensor:  # [K]
        """log P(type, token, image)."""
        return self.log_priors + self.log_likelihoods

    @property
    def weights(self) -> Tensor:  # [K]
        """The programs' posterior probabilities."""
        return self.log_joints.softmax(0)

    def strokes(self, rank: int = 0) -> list[np.ndarray]:
        """One program's pen paths [points, 2] in order, as x and y: column x and row -y."""
        sketch = motor.stroke_splines(self.programs)[rank]
        return [splines.evaluate(stroke).reshape(-1, 2) for stroke in sketch]

    def to_arrays(self) -> Arrays:
        tensors = {"log_priors": self.log_priors, "log_likelihoods": self.log_likelihoods}
        tensors |= self.programs.values()
        tensors |= {f"sampled_{n}": value for n, value in self.type_samples.values().items()}
        return {"image": self.image} | {name: value.numpy() for name, value in tensors.items()}

    @staticmethod
    def from_arrays(arrays: Arrays) -> "Posterior":
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        programs = Programs.from_values(tensors)
        samples = Programs.from_values({name: tensors[f"sampled_{name}"] for name in LEVELS})
        scores = tensors["log_priors"], tensors["log_likelihoods"]
        return Posterior(arrays["image"], programs, *scores, samples)

    def save(self, path: Path | str) -> None:
        save_arrays(path, self.to_arrays(), **FORMAT)

    @staticmethod
    def load(path: Path | str) -> "Posterior":
        return Posterior.from_arrays(load_arrays(path, **FORMAT)[0])
