"""Splits trials into a site, which knows no test trial's name or answer, and a key, which does."""

import io
import json
from collections import defaultdict
from collections.abc import Sequence
from importlib import resources
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from analyses.study.design import PRACTICE, Trial, generator
from analyses.study.key import Entry
from cogmodels.storage import fingerprint

Files = dict[str, bytes]  # by name; a site has no folders


def conceal(
    trials: Sequence[Trial], seed: object
) -> tuple[dict[str, Any], Files, dict[str, Entry]]:
    """What the page is told of the trials, their pictures, and the key's entries."""
    files: Files = {}
    entries, practice, pools = {}, [], defaultdict(list)
    tokens = {f"item-{fingerprint(seed, trial)[:16]}": trial for trial in trials}
    # Sorted by token, so that the order says nothing of items or conditions.
    for token, trial in tqdm(sorted(tokens.items()), "Pictures", leave=False, delay=2):
        order = generator("options", seed, token).permutation(len(trial.names)).tolist()
        options = trial.options[order]
        shown: dict[str, Any] = {"item": token, "count": len(order)}
        if trial.prompt is not None:
            shown["prompt"] = _add(files, trial.prompt)
        if options.dtype == np.uint8:  # in one strip, so that no option has a file of its own
            shown["strip"] = _add(files, np.hstack(options))
        else:
            shown["movies"] = options.tolist()
        if trial.phase == PRACTICE:
            practice.append(shown | {"answer": order.index(trial.answer)})
        else:
            pools[trial.pool or token].append(shown)
        names = {f"option-{place}": trial.names[n] for place, n in enumerate(order)}
        answer = "" if trial.answer is None else trial.names[trial.answer]
        entries[token] = Entry(trial.phase, trial.condition, trial.item, names, answer)
    return {"practice": practice, "pools": list(pools.values())}, files, entries


def page_files(study: dict[str, Any]) -> Files:
    """index.html comes last, so that a site that has it is whole."""
    page = resources.files("analyses.study") / "page"
    data = f"const STUDY = {json.dumps(study, separators=(',', ':'))};\n"
    names = "lab.js", "screens.js", "run.js", "style.css", "index.html"
    return {"study.js": data.encode()} | {name: (page / name).read_bytes() for name in names}


def page_data(script: str) -> dict[str, Any]:
    """What `page_files` put into study.js."""
    return json.loads(script.partition("=")[2].rstrip().removesuffix(";"))


def _add(files: Files, picture: np.ndarray) -> str:
    Image.fromarray(picture).save(content := io.BytesIO(), "PNG")
    files[name := f"{fingerprint(picture)[:16]}.png"] = content.getvalue()
    return name
