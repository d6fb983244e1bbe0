"""Drawings as a torch Dataset."""

from collections.abc import Sequence

import torch
from torch.utils.data import Dataset

from omniglot.drawings import Drawing


class DrawingDataset(Dataset[tuple[torch.Tensor, int]]):
    """Pairs of an image (float32 [1, 105, 105], 1 is ink) and its index in `classes`."""

    def __init__(self, drawings: Sequence[Drawing]) -> None:
        self.drawings = drawings
        self.classes = sorted({(drawing.alphabet, drawing.character) for drawing in drawings})
        self._labels = {name: label for label, name in enumerate(self.classes)}

    def __len__(self) -> int:
        return len(self.drawings)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        drawing = self.drawings[index]
        image = torch.tensor(drawing.image[None], dtype=torch.float32)
        return image, self._labels[drawing.alphabet, drawing.character]
