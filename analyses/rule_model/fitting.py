"""The rule model's parameters by maximum likelihood of people's choices."""

from collections.abc import Sequence
from dataclasses import astuple, fields

import numpy as np
import torch
from scipy.optimize import minimize

from copinet.induction.choice import Demands, choice_log_probs, demands_of
from copinet.induction.induce import Induction
from copinet.induction.parameters import Parameters

START = Parameters(8.0, 3.0, 0.5, 0.5, 0.5, 0.5, 1.0, 0.05)

_WEIGHT = -20, 20
_BOUNDS = Parameters((0.5, 200), (0, 20), _WEIGHT, _WEIGHT, _WEIGHT, _WEIGHT, (0, 20), (1e-3, 0.99))
_SCALE = np.array(astuple(Parameters(10, 1, 1, 1, 1, 1, 1, 0.1)))  # evens out the curvature


def fit(
    inductions: Sequence[Induction],
    counts: np.ndarray,  # [items, options]: how many people chose each
    start: Parameters = START,
) -> Parameters:
    batches, total = _batches(inductions), counts.sum()

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        point = torch.tensor(scaled, requires_grad=True)
        parameters = Parameters(*point * torch.from_numpy(_SCALE))
        terms = [
            (choice_log_probs(demands, parameters) * torch.from_numpy(counts[rows])).sum()
            for rows, demands in batches
        ]
        value = -torch.stack(terms).sum() / total
        return value.item(), torch.autograd.grad(value, point)[0].numpy()

    bounds = np.array(astuple(_BOUNDS)) / _SCALE[:, None]
    settings = {"ftol": 1e-10, "gtol": 1e-6}
    found = minimize(loss, astuple(start) / _SCALE, jac=True, bounds=bounds, options=settings)
    return Parameters(*(found.x * _SCALE).round(4).tolist())


def predict(inductions: Sequence[Induction], parameters: Parameters) -> np.ndarray:
    """[items, options] log-probabilities, as `solve` gives them."""
    each = [choice_log_probs(demands_of([one]), parameters) for one in inductions]
    return torch.cat(each).numpy().round(9)


def cross_validate(
    inductions: Sequence[Induction],
    counts: np.ndarray,  # [items, options]
    folds: np.ndarray,  # int [items]
    start: Parameters,
) -> tuple[np.ndarray, dict[str, tuple[float, float]]]:
    """Each item's log-probabilities from a fit without its fold, and each parameter's range."""
    log_probs, fits = np.empty(counts.shape), []
    for fold in np.unique(folds):
        (seen,), (unseen,) = np.nonzero(folds != fold), np.nonzero(folds == fold)
        fits.append(fit([inductions[row] for row in seen.tolist()], counts[seen], start))
        log_probs[unseen] = predict([inductions[row] for row in unseen.tolist()], fits[-1])
    columns = zip(fields(Parameters), zip(*map(astuple, fits), strict=True), strict=True)
    return log_probs, {field.name: (min(each), max(each)) for field, each in columns}


def _batches(inductions: Sequence[Induction]) -> list[tuple[np.ndarray, Demands]]:
    """Items with few rules apart from the rest, as the cost doubles with each rule of padding."""
    few = np.array([len(demands_of([each]).keeps) <= 5 for each in inductions])
    groups = [rows for rows in (np.flatnonzero(few), np.flatnonzero(~few)) if len(rows)]
    return [(rows, demands_of([inductions[row] for row in rows.tolist()])) for rows in groups]
