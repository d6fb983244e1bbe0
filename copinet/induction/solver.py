"""The whole model, from an item to its options' probabilities and its rules in words."""

from dataclasses import dataclass

import numpy as np

from copinet.induction.choice import choice_log_probs, demands_of
from copinet.induction.induce import induce
from copinet.induction.parameters import Parameters, load_parameters
from copinet.induction.words import in_words
from copinet.pictures.items import PictureItem


@dataclass(frozen=True, eq=False)
class Solution:
    log_probs: np.ndarray  # [options]: that a person chooses each
    rules: list[str]


def solve(item: PictureItem, parameters: Parameters | None = None) -> Solution:
    """From the item's pixels alone. The parameters are the shipped ones by default."""
    induction = induce(item.context, item.options)
    log_probs = choice_log_probs(demands_of([induction]), parameters or load_parameters())
    # Rounded, so that the order of a sum cannot turn a tie into a preference.
    return Solution(log_probs[0].numpy().round(9), in_words(induction))
