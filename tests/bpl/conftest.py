from dataclasses import replace

import numpy as np
import pytest
import torch

import bpl
from bpl import splines
from bpl.model import generate_token, generate_type
from bpl.parsing.sketches import Pen, to_programs
from bpl.program import Programs
from bpl.seeding import seeded


@pytest.fixture(scope="session")
def library():
    return bpl.load_library()


@pytest.fixture(scope="session")
def loose_library(library):
    """Three overlapping primitives in a lopsided chain, so that every term of a move matters."""

    def tensor(values):
        return torch.tensor(values, dtype=torch.float64)

    return replace(
        library,
        first_log_probs=tensor([0.7, 0.2, 0.1]).log(),
        next_log_probs=tensor([[0.1, 0.8, 0.1], [0.1, 0.2, 0.7], [0.6, 0.1, 0.3]]).log(),
        primitive_probs=tensor([0.4, 0.3, 0.3]),
        shape_means=library.shape_means[0] + tensor([0, 1, -1])[:, None, None],
        shape_sds=torch.ones(3, 5, 2) * tensor([5, 6, 5.5])[:, None, None],
        scale_concentrations=tensor([2, 3, 5]),
        scale_rates=tensor([20, 25, 30]),
        relation_probs=tensor([0.3, 0.1, 0.2, 0.4]),
        start_noise=tensor([9, 6]),
        spot_noise=tensor(1.0),
    )


@pytest.fixture(scope="session")
def from_prior():
    def draw(library, count, seed=0):
        with seeded(seed):
            types = generate_type(library, count)
            return Programs(types, generate_token(library, types))

    return draw


@pytest.fixture(scope="session")
def sketch():
    """Strokes given as corners (column, row), with a straight sub-stroke between each two."""

    def make(*strokes):
        corners = [np.array(stroke, float) * [1, -1] for stroke in strokes]
        return [
            splines.fit(np.linspace(points[:-1], points[1:], splines.FIT_POINTS, axis=1))
            for points in corners
        ]

    return make


@pytest.fixture(scope="session")
def draw(library, sketch):
    return lambda *strokes: bpl.render(to_programs(library, [sketch(*strokes)], Pen(0.5, 1e-4)))[0]


@pytest.fixture(scope="session")
def letters(draw):
    """Two different drawings of each of T, L and Z."""
    return {
        "T": [
            draw([(25, 25), (80, 25)], [(52, 25), (52, 85)]),
            draw([(20, 35), (65, 30)], [(41, 33), (46, 80)]),
        ],
        "L": [draw([(30, 20), (30, 80), (75, 80)]), draw([(45, 25), (40, 70), (80, 74)])],
        "Z": [
            draw([(25, 25), (80, 25), (25, 80), (80, 80)]),
            draw([(35, 30), (75, 34), (30, 85), (70, 82)]),
        ],
    }
