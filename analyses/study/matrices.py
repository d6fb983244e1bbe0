"""Matrices: generated problems, or any items that the models can read."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from analyses.study.design import PRACTICE, TEST, Design, Trial, in_turns
from analyses.study.key import KEY_FILE
from analyses.study.options import Options
from cogmodels.runtime import derive_seed
from cogmodels.storage import fingerprint
from copinet.pictures.items import PictureItem, open_items
from copinet.pictures.layouts import Readers
from copinet.pictures.preview import PREVIEW, draw_item, save_preview
from copinet.problems.settings import Stream

ITEMS = "items"  # the folder for generated problems, beside the site


def design(options: Options) -> Design:
    path, data = Path(options.data or ""), f"the items in {options.data}"
    if options.data is None:
        path, data = _generate(options), Stream().label
    with open_items(path) as readers:
        items = _distinct(readers, options.seed)
        tests = list(islice(items, options.trials))
        note = f"It uses {len(tests)} of the {len(readers):,} items in {path}."
        spare = list(islice((one for one in items if one.answer is not None), options.practice))
    if len(tests) < min(options.trials, len(readers)):
        note += " The others repeat a matrix."
    if missing := options.practice - len(spare):
        from copinet.pictures.raven import generated_items  # loads torch

        spare += generated_items(Stream(seed=derive_seed(PRACTICE, options.seed)), range(missing))
    preview = options.folder / PREVIEW  # beside the site, as it shows the answers
    # A study that has its key keeps its trials, even if this build would have chosen others.
    if not (preview.exists() and (options.folder / KEY_FILE).exists()):
        save_preview(preview, [draw_item(item) for item in spare + tests])
    note += f" Check how they were cut in {preview}, which shows the answers."
    trials = [_trial(PRACTICE, item) for item in spare] + [_trial(TEST, item) for item in tests]
    return Design(trials, data, note)


def _generate(options: Options) -> Path:
    """They are written as files, from which the models later answer the same problems."""
    from copinet.problems.export import export  # loads torch
    from copinet.problems.layouts import CONFIGURATIONS

    each = math.ceil((options.trials + options.practice) / len(CONFIGURATIONS))
    path, seed = options.folder / ITEMS, derive_seed(ITEMS, options.seed)
    export(path, each, workers=options.chosen_workers(), seed=seed)
    return path


def _distinct(readers: Readers, seed: int | None) -> Iterator[PictureItem]:
    """One item of every template first. No matrix comes twice: the option that both of its items
    shared would be the answer."""
    names = in_turns(readers, lambda name: PurePosixPath(name).parent, seed)
    templates, matrices = set(), set()
    for any_template in (False, True):
        later = []
        for name in names:
            item = readers[name]()
            if item.template in templates and not any_template:
                later.append(name)
            elif (matrix := fingerprint(item.context)) not in matrices:
                templates.add(item.template)
                matrices.add(matrix)
                yield item
        names = later


def _trial(phase: str, item: PictureItem) -> Trial:
    matrix = replace(item, picture=None).matrix  # the given picture's last cell may be filled in
    names = tuple(map(str, range(len(item.options))))
    return Trial(phase, item.name, matrix, item.options, names, item.answer)
