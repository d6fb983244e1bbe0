"""Where marks leave a trial close, let the pixels vote among its few contenders.

Marks do not see the width of a line or the smallest loops, and their tokens move only linearly.
The constants were chosen on development runs.
"""

from collections.abc import Sequence

import numpy as np
import torch

from bpl.inference.posterior import Posterior
from bpl.inference.refit import refit_tokens
from bpl.library import Library
from bpl.program import Programs
from bpl.scoring import log_prob
from bpl.settings import MODELS

CLOSE = 4.0  # nats behind the best class
VOTE = 1.8  # nats for each unit of log cost


def contenders(scores: np.ndarray, most: int) -> np.ndarray:  # [classes] -> [contenders]
    best = np.argsort(-scores, kind="stable")[:most]
    return best[scores[best] > scores.max() - CLOSE]


def votes(library: Library, classes: Sequence[Posterior], test: Posterior) -> np.ndarray:
    """What to add to each contender's score [classes]. They sum to zero."""
    pairs = [(one, test.image) for one in classes] + [(test, one.image) for one in classes]
    best = Programs.concatenate([one.programs.select([0]) for one, _ in pairs])
    settings = MODELS["bpl-pixels"].refit
    fitted, likelihoods = refit_tokens(library, best, pairs, torch.arange(len(pairs)), settings)
    before, after = (log_prob(library, one, given_type=True) for one in (best, fitted))
    # The logarithm allows for a careless drawer, who makes every cost larger.
    costs = (before - after - likelihoods).clamp(min=1).log().view(2, -1).sum(0).numpy()
    return VOTE * (costs.mean() - costs)
