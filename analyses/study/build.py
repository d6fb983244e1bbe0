"""Writes a study's folder. A key is never replaced, since responses anywhere may need it."""

import json
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from analyses.study import jspsych
from analyses.study.design import Design
from analyses.study.key import KEY_FILE, Key, load_key, save_key
from analyses.study.options import TURING_TESTS, Options, flag
from analyses.study.responses import RESPONSES
from analyses.study.site import conceal, page_data, page_files
from analyses.study.wording import wording
from cogmodels.errors import UserError
from cogmodels.runtime import write_summary
from cogmodels.storage import atomic_path, fingerprint, prepare_results

SITE = "site"
_SUMMARY = "summary.json"
_SEED = "seed.txt"  # lets an interrupted build resume from its cached work
_KEPT = "Its responses need its key, so it is kept. Give another --out."
_PAGE = {"intro": "", "seconds": None, "movieSeconds": 3.0}  # what building again may change


@dataclass(frozen=True)
class Built:
    key: Key
    design: Design
    trials: int  # test trials for each participant
    page: dict[str, Any]  # as `_PAGE`


def build(options: Options) -> Built:
    """Building the same trials again renews the site. A time or text that is not given stays."""
    started, folder = time.perf_counter(), options.folder
    old = _earlier_key(options)
    page = _page(options, _earlier_page(folder) if old else _PAGE)
    options = replace(options, seconds=page["seconds"], movie_seconds=page["movieSeconds"])
    files = jspsych.site_files(options.jspsych)
    prepare_results(folder, "study", [] if old else [_SUMMARY, "preview.png", f"{SITE}/*"])
    if options.seed is None:
        options = replace(options, seed=old.settings["seed"] if old else _secret(folder / _SEED))
    # Imported here, since only some tasks need torch.
    maker = "turing" if options.task in TURING_TESTS else options.task
    design = import_module(f"analyses.study.{maker}").design(options)
    trials, pictures, entries = conceal(design.trials, options.seed)
    key = Key(fingerprint(list(entries)), str(options.task), design.data, options.design, entries)
    if old is None:
        save_key(folder / KEY_FILE, key)
    elif old.study != key.study:
        raise UserError(f"{folder}: holds a study whose data or model was different. {_KEPT}")
    study = {"id": key.study, "task": key.task} | page | wording(options) | trials
    for name, content in (files | dict(sorted(pictures.items())) | page_files(study)).items():
        with atomic_path(folder / SITE / name) as temporary:
            temporary.write_bytes(content)
    write_summary(
        folder / _SUMMARY,
        figures={"data": key.data, "trials": len(trials["pools"]), "jspsych": jspsych.NAME} | page,
        settings=options,
        seed=options.seed,
        data_fingerprint=key.study,
        seconds=time.perf_counter() - started,
    )
    (folder / _SEED).unlink(missing_ok=True)
    return Built(key, design, len(trials["pools"]), page)


def _earlier_key(options: Options) -> Key | None:
    folder = options.folder
    for above in folder.resolve(), *folder.resolve().parents:
        if above.name == SITE and (above.parent / KEY_FILE).exists():
            raise UserError(f"{folder}: is in a study's site, which is public. Give another --out.")
    if not (folder / KEY_FILE).exists():
        if taken := [name for name in (SITE, RESPONSES) if (folder / name).exists()]:
            raise UserError(
                f"{folder}: has {taken[0]}/ but no {KEY_FILE}. Put it back, or give another --out."
            )
        return None
    old = load_key(folder)
    for name, value in options.design.items():
        if value != old.settings.get(name) and (name, value) != ("seed", None):
            raise UserError(f"{folder}: holds a study in which {flag(name)} differs. {_KEPT}")
    return old


def _earlier_page(folder: Path) -> dict[str, Any]:
    """From the site, or from the summary if the site was moved to its host."""
    for path, parse in [
        (folder / SITE / "study.js", page_data),
        (folder / _SUMMARY, lambda text: json.loads(text)["figures"]),
    ]:
        with suppress(FileNotFoundError, KeyError, TypeError, ValueError):
            earlier = parse(path.read_text("utf-8"))
            return {name: earlier[name] for name in _PAGE}
    return {}


def _page(options: Options, earlier: dict[str, Any]) -> dict[str, Any]:
    intro = _intro(options.intro) if options.intro else None
    given = {"intro": intro, "seconds": options.seconds, "movieSeconds": options.movie_seconds}
    page = earlier | {name: value for name, value in given.items() if value is not None}
    if not page.keys() >= {"intro", "seconds"}:
        raise UserError(
            f"{options.folder}: has lost {SITE}/ and {_SUMMARY}, which held the study's time limit "
            "and text. Give --seconds (0 for none) and --intro (an empty file for none)."
        )
    return _PAGE | page | {"seconds": page["seconds"] or None}


def _secret(path: Path) -> int:
    if not (path.exists() and path.read_text().isdecimal()):
        with atomic_path(path) as temporary:
            temporary.write_text(str(secrets.randbits(128)))
    return int(path.read_text())


def _intro(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: is not plain text in UTF-8. Save it so.") from error
