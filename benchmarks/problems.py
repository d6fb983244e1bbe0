"""python -m benchmarks.problems: the figures in docs/matrices.md."""

import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np
import torch
import tyro
from sklearn.ensemble import HistGradientBoostingClassifier
from torch import Tensor
from torch.nn.functional import one_hot

from cogmodels import cli
from cogmodels.runtime import hardware
from cogmodels.stats import cluster_bootstrap_interval, wilson_interval
from copinet.problems.annotations import read_annotation
from copinet.problems.export import export
from copinet.problems.families import FAMILIES
from copinet.problems.files import list_items, read_resized
from copinet.problems.generator import generate
from copinet.problems.layouts import CONFIGURATIONS
from copinet.problems.pgm import solver as pgm_solver
from copinet.problems.pgm.records import PGMProblems
from copinet.problems.records import FIELDS, Problems, join
from copinet.problems.render import render
from copinet.problems.rules import ATTRIBUTES, NONE, RULES, filled
from copinet.problems.settings import CONTEXT, OPTIONS, Distractors, FamilyName, Order, Stream
from copinet.problems.solver import counts, credit, describe, options_only_scores, solver_scores
from copinet.problems.sources import batches, generated_source, open_source
from copinet.problems.store import pack

_RESAMPLES = 499
_FILES = 200  # written and read back


@dataclass(frozen=True)
class Options:
    """Time the generator on one thread, and compare it with the official generators' files."""

    # RAVEN-style or PGM-style problems.
    family: FamilyName = "raven"
    # A folder that holds the folders i-raven, raven and raven-fair, with npz and xml files.
    official: Path | None = None
    # Generated problems behind each figure.
    count: int = 14_000
    # Problems in one timed run.
    timed: int = 14_000
    device: str = "cpu"


def main() -> None:
    options = tyro.cli(Options, prog="python -m benchmarks.problems")
    torch.set_num_threads(1)
    print(hardware()["processor"], "| torch", torch.__version__, "|", options.device)
    streams = [Stream(family=options.family), Stream("test", family=options.family)]
    if options.family == "raven":
        streams[:1] = [Stream("train", 0, kind) for kind in get_args(Distractors)]
    time_generator(streams, options.timed, torch.device(options.device))
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")
    if options.family == "pgm":
        report_pgm_style(streams[0], streams[1], options.count)
    else:
        report_raven_style(options)


def report_raven_style(options: Options) -> None:
    if options.official:
        time_files(options.official / "i-raven")

    ours, theirs = {}, {}
    for kind in get_args(Distractors):
        ours[kind] = generate(Stream("test", 0, kind), torch.arange(options.count))
        report_accuracy(f"generated {kind}", ours[kind])
        if options.official:
            theirs[kind], panels = read_official(options.official / kind)
            report_accuracy(f"official {kind}", theirs[kind])
            report_pixels(theirs[kind], panels)
            compare(theirs[kind], ours[kind], option_features)
    if theirs:
        print("matrices of all official sets")
        compare(join(list(theirs.values())), ours["i-raven"], matrix_features)


def time_generator(streams: list[Stream], count: int, device: torch.device) -> None:
    # On a CPU, processor time is not lengthened by other work on the machine.
    clock = time.process_time if device.type == "cpu" else time.perf_counter

    def seconds(stream: Stream, count: int) -> float:
        started = clock()
        for batch in batches(generated_source(stream, count, device), Order(128)):
            last = batch.panels
        last.cpu()  # waits for a GPU
        return clock() - started

    print(f"first batch, with the sprites: {seconds(streams[0], 128):.1f} s")
    for stream in streams:
        rates = sorted(count / seconds(stream, count) for _ in range(3))
        middle = statistics.median(rates)
        print(f"{stream}: {middle:,.0f} problems a second ({rates[0]:,.0f} to {rates[-1]:,.0f})")


def time_files(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        started = time.process_time()
        count = pack(folder, Path(name), workers=1)
        print(f"packing: {count / (time.process_time() - started):,.0f} problems a second")
        for label, path, budget, epochs in [
            ("folder", folder, None, 1),
            ("store, streamed", Path(name), 0, 20),
            ("store, in memory", Path(name), None, 20),
        ]:
            source = open_source(path, "all", resident_bytes=budget)
            started = time.process_time()
            read = sum(len(each.items) for each in batches(source, Order(128, epochs=epochs)))
            print(f"{label}: {read / (time.process_time() - started):,.0f} problems a second")


def read_official(folder: Path) -> tuple[Problems, np.ndarray]:
    items = list_items(folder)
    arrays = read_resized(folder, items)
    paths = [(folder / item).with_suffix(".xml") for item in items]
    return join(list(map(read_annotation, paths, arrays["answers"].tolist()))), arrays["panels"]


def report_accuracy(name: str, problems: Problems) -> None:
    for agent, scores in [("solver", solver_scores), ("options only", options_only_scores)]:
        report_credit(f"{name}, {agent}", credit(scores(problems), problems.answers))


def report_credit(name: str, credits: Tensor) -> None:  # [problems]
    right, n = float(credits.sum()), len(credits)
    low, high = wilson_interval(right, n)
    print(f"{name}: {right / n:.2%} ({low:.2%} to {high:.2%}), n = {n:,}")


def report_pgm_style(train: Stream, test: Stream, count: int) -> None:
    generate = FAMILIES["pgm"].generate
    taught, problems = (generate(each, torch.arange(count)) for each in (train, test))
    typical, (ink, oddness, gaps) = pgm_solver.options_only_scores(problems), in_pixels(problems)
    learner = HistGradientBoostingClassifier(max_iter=50, early_stopping=False, random_state=0)
    learner.fit(pgm_option_features(taught), one_hot(taught.answers, OPTIONS).flatten())
    learned = torch.from_numpy(learner.decision_function(pgm_option_features(problems)))
    for name, scores in {
        "solver": pgm_solver.solver_scores(problems),
        "shares most": typical,
        "shares least": -typical,
        "nearest to the mean option in pixels": -oddness,
        "farthest from it": oddness,
        "most ink": ink,
        "least ink": -ink,
        "boosted trees on the options": learned.view(-1, OPTIONS),
    }.items():
        credits = credit(scores, problems.answers)
        report_credit(name, credits)
        report_credit("  with one triple", credits[problems.triples.sum(1) == 1])
    print(f"any two options differ by at least {gaps.min()} grey levels in some pixel")
    for size in range(1, 5):
        report_credit(f"problems with {size} triples", problems.triples.sum(1) == size)

    with tempfile.TemporaryDirectory() as name:
        export(Path(name), _FILES, workers=1, family="pgm")
        read = next(batches(open_source(Path(name), "train"), Order(_FILES, shuffle=False)))
    drawn = FAMILIES["pgm"].render(taught[: len(read.items)])
    print(f"drawn at 80 px, against {len(drawn)} written files")
    report_errors(drawn.numpy(), read.panels.numpy())


def in_pixels(problems: PGMProblems) -> list[Tensor]:
    """Each option's ink, and its squared distance from their mean [problems, options]; and the
    largest difference in a pixel between the two options where that is least [problems]."""
    parts = []
    for rows in torch.arange(len(problems)).split(64):
        options = FAMILIES["pgm"].render(problems[rows])[:, CONTEXT:].flatten(2)
        others = (options.roll(turn, 1) for turn in range(1, OPTIONS // 2 + 1))
        gaps = [(options.maximum(each) - options.minimum(each)).amax(-1) for each in others]
        ink = 255 - options.float()
        oddness = (ink - ink.mean(1, keepdim=True)).square().sum(-1)
        parts.append((ink.sum(-1), oddness, torch.cat(gaps, 1).amin(1)))
    return [torch.cat(each) for each in zip(*parts, strict=True)]


def pgm_option_features(problems: PGMProblems) -> np.ndarray:  # [problems * options, features]
    """For each attribute: an option's value and number of levels, how many options have the same
    or a lower value, and how many levels it shares with the others."""
    values = pgm_solver.describe(problems)[:, CONTEXT:]
    own, others, levels = values[:, :, None], values[:, None], filled(values, 10).byte()
    shared = (levels * levels.sum(1, keepdim=True, dtype=torch.uint8)).sum(-1)
    features = values, levels.sum(-1), (others == own).sum(2), (others < own).sum(2), shared
    return torch.cat(features, -1).flatten(0, 1).numpy()


def report_pixels(problems: Problems, panels: np.ndarray) -> None:
    means = report_errors(render(problems).numpy(), panels)
    configurations = problems.configurations.numpy()
    each = [
        f"{c.name} {means[configurations == k].mean():.2f}" for k, c in enumerate(CONFIGURATIONS)
    ]
    print("   ", ", ".join(each))


def report_errors(drawn: np.ndarray, panels: np.ndarray) -> np.ndarray:  # -> [problems]
    errors = np.abs(drawn.astype(np.int16) - panels).reshape(len(panels), -1)
    means = errors.mean(1)
    low, high = cluster_bootstrap_interval(means, np.arange(len(means)))
    print(f"  grey levels off: {means.mean():.3f} ({low:.3f} to {high:.3f})", end="; ")
    print(f"over 32: {(errors > 32).mean():.3%}; blank panel: {255 - panels.mean():.1f}")
    return means


def matrix_features(problems: Problems) -> Iterator[tuple[str, Tensor]]:
    """Named counts [problems, ..., categories]."""
    for index, name in enumerate(ATTRIBUTES):
        yield f"rule on {name}", _tally(problems.rules[..., index], len(RULES))
    present = problems.rules[..., -1] != NONE
    yield "uniformity", _tally(problems.uniform.long().where(present, NONE), 2)
    matrix = torch.cat([problems.objects[:, :CONTEXT], _answer(problems)], 1).unflatten(1, (3, 3))
    yield "Number", _tally(counts(matrix) - 1, 9).sum(1)  # by column and component
    for index, name in enumerate(FIELDS):
        yield name, _tally(matrix[..., index], 10).sum((1, 4))


def option_features(problems: Problems) -> Iterator[tuple[str, Tensor]]:
    changed = describe(problems.objects[:, CONTEXT:]) != describe(_answer(problems))
    yield "attributes changed", changed.sum(1).flatten(1)
    yield "changes an option", _tally(changed.sum((2, 3)), 11).sum(1)


def compare(
    theirs: Problems, ours: Problems, features: Callable[[Problems], Iterator[tuple[str, Tensor]]]
) -> None:
    """Total variation distance within configurations, beside that of equally few of ours."""
    kinds = range(len(CONFIGURATIONS))
    generator = torch.Generator().manual_seed(0)
    for (name, official), (_, generated) in zip(features(theirs), features(ours), strict=True):
        distances = torch.zeros(1 + _RESAMPLES)
        for kind in kinds:
            sample = official[theirs.configurations == kind].float()
            pool = generated[ours.configurations == kind].float()
            drawn = torch.randint(len(pool), (_RESAMPLES, len(sample)), generator=generator)
            sums = torch.stack([sample.sum(0), *(pool[rows].sum(0) for rows in drawn)]).flatten(1)
            expected = pool.sum(0).flatten()
            shares = sums / sums.sum(1, keepdim=True).clamp(min=1)
            distances += (shares - expected / expected.sum().clamp(min=1)).abs().sum(1) / 2
        found, chance = distances[0] / len(kinds), distances[1:] / len(kinds)
        p = (1 + (chance >= found).sum()) / (1 + _RESAMPLES)
        print(f"  {name}: distance {found:.3f}, by sampling alone {chance.mean():.3f}, p = {p:.3f}")


def _answer(problems: Problems) -> Tensor:  # [problems, 1, components, slots, fields]
    return problems.objects[torch.arange(len(problems)), CONTEXT + problems.answers, None]


def _tally(values: Tensor, categories: int) -> Tensor:  # [...] -> [..., categories]
    return one_hot(values.long() + 1, categories + 1)[..., 1:].to(torch.uint8)  # NONE is left out


if __name__ == "__main__":
    cli.run(main)
