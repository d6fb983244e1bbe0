"""RAVEN's and PGM's problems, and generated ones, as picture items. Loads torch."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from copinet.pictures.layouts import Readers
from copinet.pictures.record import PictureItem
from copinet.problems import files, store
from copinet.problems.families import FAMILIES
from copinet.problems.settings import CONTEXT, PUBLISHED_SIDE, Stream

_BLOCK = 70  # problems generated at a time


def problem_readers(source: Path) -> Readers:
    """For a folder of npz files, or a store, whose panels have half the files' resolution."""
    if store.is_store(source):
        packed = store.open_store(source)
        return {name: partial(_stored, packed, row) for row, name in enumerate(packed.items)}
    return {name: partial(file_item, source / name, name) for name in files.list_items(source)}


def file_item(path: Path, name: str) -> PictureItem:
    problem = files.read_problem(path)
    return _item(name, problem.panels, problem.answer, _configuration(name, problem.configuration))


def generated_items(stream: Stream, numbers: range) -> Iterator[PictureItem]:
    family = FAMILIES[stream.family]
    for start in range(0, len(numbers), _BLOCK):
        block = numbers[start : start + _BLOCK]
        problems = family.generate(stream, torch.tensor(block))
        panels = family.render(problems, PUBLISHED_SIDE).numpy()
        kinds = family.labels(problems)[0].tolist()
        for row, number in enumerate(block):
            name, answer = family.item(stream.split, number), int(problems.answers[row])
            yield _item(name, panels[row], answer, family.configurations[kinds[row]])


def _stored(packed: store.Store, row: int) -> PictureItem:
    name, arrays = packed.items[row], store.read_rows(packed, np.array([row]))
    configuration = _configuration(name, arrays["configurations"][0])
    return _item(name, arrays["panels"][0], int(arrays["answers"][0]), configuration)


def _configuration(name: str, number: int) -> str:
    return files.configuration_names(files.parse_name(name).family)[number]


def _item(name: str, grey: np.ndarray, answer: int, configuration: str) -> PictureItem:
    panels = np.broadcast_to(grey[..., None], (*grey.shape, 3))  # a view: no more memory
    return PictureItem(name, panels[:CONTEXT], panels[CONTEXT:], answer, name, configuration)
