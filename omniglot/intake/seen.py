"""An image as the models see it, with what leads back to the picture that it came from."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from PIL import Image

from omniglot.intake.style import IMAGE_SIZE

Treatment = Literal["untouched", "resized", "redrawn"]


@dataclass(frozen=True, eq=False)
class Seen:
    """`resized` keeps the picture's frame and lines; `redrawn` is centred, in Omniglot's pen."""

    image: np.ndarray = field(repr=False)  # bool [105, 105], True is ink
    treatment: Treatment = "untouched"
    # The picture's column and row at the canvas's top left corner, and its pixels to one of these.
    corner: tuple[float, float] = (0.0, 0.0)
    step: tuple[float, float] = (1.0, 1.0)
    thumbnail: Image.Image | None = field(default=None, repr=False)  # unless it is the image

    @staticmethod
    def of(
        picture: Image.Image,
        image: np.ndarray,
        treatment: Treatment,
        corner: np.ndarray,
        step: np.ndarray,
    ) -> "Seen":
        small = picture.reduce(max(picture.size) // (4 * IMAGE_SIZE) + 1)
        scale = IMAGE_SIZE / max(small.size)
        small = small.resize([max(round(side * scale), 1) for side in small.size])
        return Seen(image, treatment, tuple(corner.tolist()), tuple(step.tolist()), small)

    def in_picture(self, points: np.ndarray) -> np.ndarray:  # [points, 2]
        """From x and y on the canvas to the upright picture's column and row, counted from 0."""
        return self.corner + (points * [1, -1] + 0.5) * self.step - 0.5

    def on_canvas(self, places: np.ndarray) -> np.ndarray:  # [points, 2]
        """The reverse of `in_picture`."""
        return ((places + 0.5 - self.corner) / self.step - 0.5) * [1, -1]
