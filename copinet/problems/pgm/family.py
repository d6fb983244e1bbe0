"""PGM-style problems as a family, with PGM's file layout."""

import numpy as np
import torch
from torch import Tensor

from copinet.problems.family import Family, npz_bytes
from copinet.problems.files import PGM_STYLE, REGIMES
from copinet.problems.pgm import generator
from copinet.problems.pgm.records import PGMProblems
from copinet.problems.pgm.render import render
from copinet.problems.pgm.triples import TRIPLE_NAMES, encode
from copinet.problems.settings import PANELS, PUBLISHED_SIDE, Split, Stream

_REGIME = "neutral"


class PGMStyle(Family[PGMProblems]):
    layout, version, configurations, turns = "PGM", generator.VERSION, REGIMES, 1
    generate, render = staticmethod(generator.generate), staticmethod(render)

    def settings(self, stream: Stream) -> str:
        return f"{PGM_STYLE}, distraction {stream.distraction}"

    def labels(self, problems: PGMProblems) -> tuple[Tensor, Tensor]:
        return torch.full_like(problems.answers, REGIMES.index(_REGIME)), encode(problems.triples)

    def item(self, split: Split, index: int) -> str:
        return f"{PGM_STYLE}_{_REGIME}_{split}_{index}"

    def files(self, split: Split, index: int, number: int) -> tuple[str, ...]:
        return (f"{self.item(split, index)}.npz",)

    def contents(self, problem: PGMProblems, origin: str) -> tuple[bytes, ...]:
        encoded = encode(problem.triples)[0].numpy()
        panels = render(problem, PUBLISHED_SIDE).numpy()
        npz = npz_bytes(
            # As published: whole panels one after another, under a shape that suggests otherwise.
            image=panels.reshape(PUBLISHED_SIDE, PUBLISHED_SIDE, PANELS),
            target=int(problem.answers),
            meta_target=encoded.max(0),
            relation_structure=np.array(_names(problem), dtype=bytes),
            relation_structure_encoded=encoded,
            origin=origin,
        )
        return (npz,)

    def explain(self, problem: PGMProblems) -> tuple[str, list[str]]:
        title = "Columns" if problem.by_columns else "Rows"
        lines = [f"{relation} in {kind} {name}" for kind, name, relation in _names(problem)]
        return title + ", distraction" * bool(problem.distracting), lines

    def caption(self, stream: Stream) -> str:
        return (
            f"{PGM_STYLE} problems.\n\nThe listed relations hold along\nthe rows or the columns.\n"
            "What is not listed is constant,\nor with distraction is random."
        )


def _names(problem: PGMProblems) -> list[tuple[str, ...]]:
    return [TRIPLE_NAMES[each] for each in problem.triples[0].nonzero()[:, 0].tolist()]
