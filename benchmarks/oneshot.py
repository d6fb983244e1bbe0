"""What each part of BPL's classifier is worth, on development trials.

python benchmarks/oneshot.py FOLDER [--only NAME...] [--runs PATH]

Each trial is scored with a likelihood that has not seen its alphabet. Those that FOLDER lacks are
learned into it, in about six minutes each. The trials are drawn from the background alphabets that
the library has not seen; --runs gives instead a folder or zip of runs from the same alphabets.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

import bpl
import omniglot
from analyses.text import estimate, table
from cogmodels.datasets import cache_folder
from cogmodels.stats import cluster_bootstrap_interval

FOLDS, WAYS, DRAWERS = 3, 20, 4
QUICK = bpl.MODELS["bpl-quick"]
MOTOR = "shape_noise", "scale_noise", "spot_noise", "start_noise"


def variants(library):
    """For each: settings, a likelihood in place of the learned one, and a library."""
    rigid = replace(library, **{name: 0.01 * getattr(library, name) for name in MOTOR})
    return {
        "bpl-quick": (QUICK, None, library),
        "untrained": (QUICK, "plain", library),
        "no-refit": (replace(QUICK, refit=bpl.RefitSettings(steps=0)), None, library),
        "4-steps": (replace(QUICK, refit=bpl.RefitSettings(steps=4)), None, library),
        "no-motor-noise": (QUICK, None, rigid),
        "no-warp": (replace(QUICK, warp=False), None, library),
        "no-second-look": (bpl.Settings(bpl.MODELS["bpl"].parse), None, library),
        "bpl": (bpl.MODELS["bpl"], None, library),
    }


def drawn_runs(drawings, alphabets):
    """20 characters of each alphabet by 4 drawers: a run for each two, answered in order."""
    generator, images = np.random.default_rng(0), defaultdict(dict)
    for one in drawings:
        images[one.alphabet][one.character, one.drawer] = one.image
    for name in alphabets:
        characters, drawers = (
            generator.choice(sorted(set(values)), count, replace=False)
            for values, count in zip(zip(*images[name], strict=True), (WAYS, DRAWERS), strict=True)
        )
        sheets = [np.stack([images[name][c, drawer] for c in characters]) for drawer in drawers]
        for classes, tests in permutations(sheets, 2):
            yield name, omniglot.make_run(name, classes, tests, np.arange(WAYS))


def take(runs, likelihoods, variant, cache):
    """For each trial: whether it is wrong, the probability of its choice, and its alphabet."""
    (settings, own, library), rows = variant, []
    for path in sorted(set(likelihoods.values())):
        some = [(name, run) for name, run in runs if likelihoods[name] == path]
        results = bpl.classify_runs(
            [(run.class_images, run.test_images) for _, run in some],
            library=library,
            settings=replace(settings, refit=replace(settings.refit, likelihood=own or path)),
            workers=1,
            cache=cache,
        )
        for (name, run), result in zip(some, results, strict=True):
            wrong, sure = result.choices != run.answers, np.exp(result.scores.max(1))
            rows += zip(wrong, sure, [name] * len(wrong), strict=True)
    return tuple(map(np.array, zip(*rows, strict=True)))


def percent(values, alphabets, sign=""):
    values = 100.0 * values
    return estimate(values.mean(), *cluster_bootstrap_interval(values, alphabets), sign)


def report(title, runs, likelihoods, chosen):
    rows, results = [("Model", "Wrong", "Error, %", "Less the first's", "CPU seconds")], []
    with tempfile.TemporaryDirectory() as cache:  # variants with the same parses share them
        for name, variant in chosen.items():
            started = time.process_time()
            results.append(take(runs, likelihoods, variant, cache))
            wrong, sure, alphabets = results[-1]
            worse = percent(1.0 * wrong - results[0][0], alphabets, "+")
            seconds = f"{time.process_time() - started:.0f}"
            rows.append((name, str(wrong.sum()), percent(wrong, alphabets), worse, seconds))
    print(
        f"\n{title}, n = {len(wrong):,}; 95% intervals resample alphabets", *table(rows), sep="\n"
    )
    rows, bins = [(f"P(choice), {name}", "n", "Mean, %", "Right, %")], [0.5, 0.8, 0.95, 0.99]
    for n, (low, high) in enumerate(zip([0, *bins], [*bins, 1], strict=True)):
        if len(set(alphabets[inside := np.digitize(sure, bins) == n])) > 1:
            said, right = (
                f"{100 * sure[inside].mean():.1f}",
                percent(~wrong[inside], alphabets[inside]),
            )
            rows.append((f"{low} to {high}", str(inside.sum()), said, right))
    print("", *table(rows), sep="\n", flush=True)


def main():
    library, parser = bpl.load_library(), argparse.ArgumentParser(description=__doc__)
    every = variants(library)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=every, default=list(every))
    parser.add_argument("--runs", type=Path)
    options, drawings = parser.parse_args(), omniglot.load_drawings("background")
    characters = defaultdict(set)
    for one in drawings:
        if one.alphabet not in library.origin["alphabets"]:
            characters[one.alphabet].add(one.character)
    alphabets, likelihoods = sorted(a for a in characters if len(characters[a]) >= WAYS), {}
    for fold in range(FOLDS):
        held_out, path = alphabets[fold::FOLDS], options.folder / f"{fold}/likelihood.safetensors"
        if not path.exists():
            rest = [one for one in drawings if one.alphabet not in held_out]
            bpl.learn_likelihood(rest, cache=cache_folder(), progress=True).save(path)
        assert set(held_out).isdisjoint(bpl.load_likelihood(path).origin["alphabets"])
        likelihoods |= dict.fromkeys(held_out, path)

    chosen = {name: every[name] for name in options.only}
    if options.runs:
        owner = {one.image.tobytes(): one.alphabet for one in drawings}
        runs = [(owner[r.class_images[0].tobytes()], r) for r in omniglot.load_runs(options.runs)]
        report(options.runs.name, runs, likelihoods, chosen)
    else:
        report("Drawn trials", list(drawn_runs(drawings, alphabets)), likelihoods, chosen)


if __name__ == "__main__":
    main()
