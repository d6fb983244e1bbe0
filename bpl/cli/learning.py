"""The commands that learn."""

from pathlib import Path

import bpl
import omniglot
from bpl import library as libraries
from bpl.cli.options import Learn, LearnLikelihood
from bpl.cli.outcome import Outcome
from bpl.marks import likelihood as likelihoods
from cogmodels.errors import UserError


def _new(path: Path) -> Path:
    if path.exists():
        raise UserError(f"{path}: exists already. Choose another --out, or remove it.")
    return path


def learn(options: Learn) -> Outcome:
    path = _new(options.out / libraries.SHIPPED.name)
    drawings = omniglot.load_drawings(options.data, strokes=True)
    library = bpl.learn_library(drawings, **options.work_options())
    library.save(path)
    statistics = libraries.describe(library)
    print(f"A library {library.origin['source']}:")
    for name, values in statistics.items():
        print(f"  {name:28}", *(f"{value:.3g}" for value in values))
    print(f"Use it with --library {path}")
    return Outcome(library.origin | statistics, None, library.origin["data_fingerprint"])


def learn_likelihood(options: LearnLikelihood) -> Outcome:
    path = _new(options.out / likelihoods.SHIPPED.name)
    library, drawings = bpl.load_library(options.library), omniglot.load_drawings(options.data)
    alphabets = sorted({one.alphabet for one in drawings})
    if unknown := [name for name in options.held_out if name not in alphabets]:
        raise UserError(
            f"--held-out: {options.data} has no {unknown[0]}. Choose from {' '.join(alphabets)}."
        )
    if known := [name for name in options.held_out if name in library.origin.get("alphabets", ())]:
        raise UserError(
            f"--held-out: the library has learned from {known[0]}. Hold out another alphabet, or "
            "give a --library that has not seen it."
        )
    drawings = [one for one in drawings if one.alphabet not in options.held_out]
    likelihood = bpl.learn_likelihood(
        drawings, rounds=options.rounds, library=library, **options.work_options()
    )
    likelihood.save(path)
    print(f"A likelihood {likelihood.origin['source']}.")
    print(f"Use it with --settings.refit.likelihood {path}")
    return Outcome(likelihood.origin, None, likelihood.origin["data_fingerprint"])
