"""How another drawing of a character could move its marks, according to the model.

Tokens are sampled from the Pyro program, and the marks ride on their strokes. A Gaussian with the
samples' covariance then stands for the token's prior in every refit of that program.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy.spatial import KDTree

from bpl import motor, splines
from bpl.library import Library
from bpl.marks.points import Frame, Marks
from bpl.model import generate_token
from bpl.program import Programs

TOKENS = 300  # sampled for each image
MODES = 28
# Factors on the library's noise. The image is itself a token, so another differs from it by twice
# the variance; matching the frames has undone most of the stretch and the shift. Those of the
# shapes, the scales and the warp were chosen on development runs.
BETWEEN_TOKENS = {
    "shape_noise": 2.0,
    "scale_noise": 1.0,
    "spot_noise": 1.4,
    "start_noise": 1.4,
    "stretch_covariance": 0.6,  # on a variance; the others are on standard deviations
    "shift_sds": 0.5,
    "shear_sds": 1.4,
    "warp_sd": 2.0,
}


def _movements(
    library: Library, program: Programs, on_canvas: np.ndarray, count: int
) -> np.ndarray:
    """Of the points [marks, 2] in `count` new tokens of one program: [count, 2, marks]."""
    drawn = splines.evaluate(motor.trajectories(program.types, program.tokens).numpy())
    part, spot = np.divmod(KDTree(drawn.reshape(-1, 2)).query(on_canvas)[1], splines.FIT_POINTS)
    riding = np.zeros((len(part), len(drawn), splines.CONTROL_POINTS))
    riding[np.arange(len(part)), part] = splines.even_basis(splines.FIT_POINTS)[spot]

    types = program.repeat_each(count).types
    controls = motor.trajectories(types, generate_token(library, types)).view(count, -1, 2)
    points = controls.transpose(1, 2).numpy() @ riding.reshape(len(part), -1).T
    return points - points.mean(0)


def modes_of(
    library: Library, programs: Programs, marks: Marks, frame: Frame
) -> tuple[np.ndarray, np.ndarray]:
    """The largest independent movements [modes, 2 * marks], and their variances [modes]."""
    noises: dict = {name: times * getattr(library, name) for name, times in BETWEEN_TOKENS.items()}
    library = replace(library, **noises)
    on_canvas, count = marks.points.T * frame.unit + frame.centre, max(TOKENS // len(programs), 2)
    moves = np.concatenate(
        [_movements(library, programs.select([n]), on_canvas, count) for n in range(len(programs))]
    )
    moves = (moves / frame.unit[:, None]).reshape(len(moves), -1)
    roots = np.sqrt(np.tile(marks.weights / marks.weights.sum(), 2))
    weighted = torch.from_numpy(moves * roots).float()
    variances, directions = torch.linalg.eigh(weighted.T @ weighted / len(moves))
    variances = variances[-MODES:].clamp(min=0)
    modes = (directions[:, -MODES:] * variances.sqrt()).T.numpy() / roots
    return np.ascontiguousarray(modes, np.float32), variances.numpy().copy()
