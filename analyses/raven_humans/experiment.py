"""Every agent answers the main problems and the controls."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from analyses.raven_humans import kept
from analyses.raven_humans.options import Options
from cogmodels.errors import UserError
from cogmodels.storage import Arrays
from copinet.evaluate import OTHER_CONTEXT, Scores, score, trials
from copinet.networks.devices import choose_device, choose_precision
from copinet.networks.models import load_model
from copinet.networks.network import Network
from copinet.networks.settings import SHIPPED, Precision
from copinet.problems.annotations import read_annotation
from copinet.problems.generator import generate
from copinet.problems.layouts import CONFIGURATION_NAMES
from copinet.problems.settings import MAX_COUNT, Stream
from copinet.problems.solver import options_only_scores
from copinet.problems.sources import Source, generated_source, open_source

HEURISTIC = "options-only heuristic"
FEWEST = 2 * len(CONFIGURATION_NAMES)  # generated problems


@dataclass(frozen=True)
class ProblemSet:
    label: str
    source: Source
    origin: Stream | Path


@dataclass(frozen=True)
class Experiment:
    main: ProblemSet  # the problems on which models are set beside people
    unbiased: ProblemSet
    trials: pd.DataFrame
    rules: np.ndarray  # [main problems, 8, 9] RAVEN's meta_matrix
    training: dict[str, dict[str, Any]]  # of each model, by name
    precision: Precision


def _generated(stream: Stream, count: int, device: torch.device) -> ProblemSet:
    return ProblemSet(stream.label, generated_source(stream, count, device), stream)


def _problem_sets(options: Options, device: torch.device) -> tuple[ProblemSet, ProblemSet]:
    if not FEWEST <= options.count <= MAX_COUNT:
        raise UserError(f"--count is {options.count}. Give from {FEWEST} to {MAX_COUNT:,}.")
    unbiased = _generated(Stream("test", options.seed, "i-raven"), options.count, device)
    if options.data is None:
        return _generated(Stream("test", options.seed, "raven"), options.count, device), unbiased
    source = open_source(options.data, options.split, device, resident_bytes=0)
    if source.configurations != CONFIGURATION_NAMES:
        raise UserError(f"{options.data}: holds PGM problems, but people took RAVEN's. Give those.")
    label = f"the problems in {options.data.resolve().name} ({options.split})"
    return ProblemSet(label, source, options.data), unbiased


def _heuristic(origin: Stream | Path, like: Scores) -> Scores | None:
    """It reads objects, not pixels, so problems on disk need their xml files."""
    if isinstance(origin, Stream):
        parts = (generate(origin, some) for some in torch.arange(len(like.items)).split(8192))
    else:
        files = [(origin / item).with_suffix(".xml") for item in like.items]
        if not any(file.exists() for file in files):
            return None
        pairs = zip(files, like.answers.tolist(), strict=True)
        shown = tqdm(pairs, "Reading objects", len(files), leave=False, delay=2)
        parts = (read_annotation(file, answer) for file, answer in shown)
    options = torch.cat([options_only_scores(part) for part in parts]).numpy()
    return Scores(options, like.answers, like.configurations, like.rules, like.items)


def _passes(
    network: Network, key: object, source: Source, precision: Precision, out: Path
) -> dict[bool, Scores]:
    """With other problems' contexts and without, unless an interrupted analysis has done so."""

    def one_pass(swapped: bool) -> Arrays:
        found = score(network, source, other_context=swapped, precision=precision, progress=True)
        names = np.frombuffer(json.dumps([found.configurations, found.items]).encode(), np.uint8)
        return {
            "options": found.options,
            "answers": found.answers,
            "rules": found.rules,
            "names": names,
        }

    def unpacked(arrays: Arrays) -> Scores:
        configurations, items = json.loads(arrays["names"].tobytes())
        return Scores(arrays["options"], arrays["answers"], configurations, arrays["rules"], items)

    swaps = True, False  # too few problems to swap should stop us early
    keys = [(key, source.fingerprint, swapped, precision) for swapped in swaps]
    done = kept.kept_map(one_pass, swaps, keys, out, "Passes")
    return dict(zip(swaps, map(unpacked, done), strict=True))


def run(options: Options) -> Experiment:
    names = SHIPPED if options.models is None else options.models
    if not names:
        raise UserError("--models names no model. Give at least one.")
    device = choose_device(options.device)
    precision = choose_precision(device, options.precision)
    models = [load_model(name, device) for name in dict.fromkeys(names)]
    keys = [(kept.identity(model.network), str(device)) for model in models]
    main, unbiased = _problem_sets(options, device)
    tables, rules = [], []
    for problems in (main, unbiased):
        for model, key in zip(models, keys, strict=True):
            passes = _passes(model.network, key, problems.source, precision, options.folder)
            for swapped, scores in passes.items():
                condition = problems.label + OTHER_CONTEXT * swapped
                tables.append(trials(scores, agent=model.name, condition=condition))
        rules.append(scores.rules)
        if counted := _heuristic(problems.origin, scores):
            table = trials(counted, agent=HEURISTIC, condition=problems.label)
            tables.append(table.assign(p_answer=np.nan))  # its scores only rank the options
    training = {model.name: model.training for model in models}
    table = pd.concat(tables, ignore_index=True)
    return Experiment(main, unbiased, table, rules[0], training, precision)
