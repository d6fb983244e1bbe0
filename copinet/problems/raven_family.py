"""RAVEN-style problems as a family, with RAVEN's file layout."""

import numpy as np
from torch import Tensor

from copinet.problems import generator
from copinet.problems.annotations import annotation
from copinet.problems.family import Family, npz_bytes
from copinet.problems.layouts import CONFIGURATION_NAMES, CONFIGURATIONS
from copinet.problems.records import Problems, meta_matrix
from copinet.problems.render import render
from copinet.problems.rules import ATTRIBUTES, CONSTANT, RULES
from copinet.problems.settings import PUBLISHED_SIDE, Split, Stream

# The nodes that `meta_structure` marks, in its order.
NODES = (
    *("Singleton", "Left_Right", "Up_Down", "Out_In"),
    *("Left", "Right", "Up", "Down", "Out", "In", "Grid"),
    *("Center_Single", "Distribute_Four", "Distribute_Nine"),
    *("Left_Center_Single", "Right_Center_Single", "Up_Center_Single", "Down_Center_Single"),
    *("Out_Center_Single", "In_Center_Single", "In_Distribute_Four"),
)


class RavenStyle(Family[Problems]):
    layout, version = "RAVEN", generator.VERSION
    configurations, turns = CONFIGURATION_NAMES, len(CONFIGURATIONS)
    generate, render = staticmethod(generator.generate), staticmethod(render)

    def settings(self, stream: Stream) -> str:
        return f"distractors {stream.distractors}"

    def labels(self, problems: Problems) -> tuple[Tensor, Tensor]:
        return problems.configurations, meta_matrix(problems.rules)

    def item(self, split: Split, index: int) -> str:
        return f"{CONFIGURATIONS[index % self.turns].folder}/generated_{split}_{index}"

    def files(self, split: Split, index: int, number: int) -> tuple[str, ...]:
        stem = f"{CONFIGURATIONS[index % self.turns].folder}/GENERATED_{number}_{split}"
        return f"{stem}.npz", f"{stem}.xml"

    def contents(self, problem: Problems, origin: str) -> tuple[bytes, ...]:
        structure = CONFIGURATIONS[int(problem.configurations)].structure
        rules = meta_matrix(problem.rules)[0].numpy()
        npz = npz_bytes(
            image=render(problem, PUBLISHED_SIDE)[0].numpy(),
            target=int(problem.answers),
            predict=int(problem.answers),
            meta_matrix=rules,
            meta_target=rules.max(0),
            structure=structure,
            meta_structure=np.isin(NODES, structure).astype(np.uint8),
            origin=origin,
        )
        return npz, annotation(problem, origin)

    def explain(self, problem: Problems) -> tuple[str, list[str]]:
        configuration, lines = CONFIGURATIONS[int(problem.configurations)], []
        for component, rules in zip(configuration.components, problem.rules[0], strict=False):
            prefix = f"{component.name}: " if len(configuration.components) > 1 else ""
            lines += [prefix + line for line in _name_rules(rules.tolist())]
        return configuration.name, lines

    def caption(self, stream: Stream) -> str:
        return (
            f"Wrong options in the style of {stream.distractors.upper()}.\n\n"
            "Rules hold along the rows.\nWhat is not listed is constant,\n"
            "or in a grid may be noise."
        )


def _name_rules(rules: list[int]) -> list[str]:
    lines = []
    for rule in range(CONSTANT + 1, len(RULES)):
        if ruled := [name for name, each in zip(ATTRIBUTES, rules, strict=True) if each == rule]:
            lines.append(f"{RULES[rule]} in {', '.join(ruled)}".lower())
    return lines or ["all constant"]
