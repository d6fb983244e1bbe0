"""What each command does. Each returns its figures for summary.json and its data's fingerprint."""

import time
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

import bpl
import omniglot
from bpl import pictures
from bpl.cli.files import PARSE_PICTURE, image_files, output_stems
from bpl.cli.options import Classify, Learn, Parse, Sample
from bpl.library import SHIPPED, describe
from cogmodels.errors import UserError
from cogmodels.runtime import write_summary
from cogmodels.storage import fingerprint, prepare_folder
from cogmodels.trials import trial_table, write_trials

Outcome = tuple[dict[str, Any], str | None]


def _learn(options: Learn) -> Outcome:
    path = options.out / SHIPPED.name
    if path.exists():
        raise UserError(f"{path}: exists already. Choose another --out, or remove it.")
    drawings = omniglot.load_drawings(options.data, strokes=True)
    library = bpl.learn_library(drawings, **options.work_options())
    library.save(path)
    statistics = describe(library)
    print(f"A library {library.origin['source']}:")
    for name, values in statistics.items():
        print(f"  {name:28}", *(f"{value:.3g}" for value in values))
    print(f"Use it with --library {path}")
    return library.origin | statistics, library.origin["data_fingerprint"]


def _parse(options: Parse) -> Outcome:
    files, library = image_files(options.images, "images"), bpl.load_library(options.library)
    settings = bpl.Settings(parse=options.settings)
    posteriors = bpl.parse_images(
        files, library=library, settings=settings, **options.work_options()
    )
    figures = {}
    for file, stem, posterior in zip(files, output_stems(files), posteriors, strict=True):
        posterior.save(options.out / f"{stem}.parse.safetensors")
        pictures.save_parses(options.out / f"{stem}{PARSE_PICTURE}", file.name, posterior)
        strokes = posterior.programs.layout.stroke_counts.tolist()
        figures[str(file)] = {
            "picture": f"{stem}{PARSE_PICTURE}",
            "strokes": strokes,
            "log_joints": posterior.log_joints.tolist(),
            "weights": posterior.weights.tolist(),
        }
        print(f"{file}: {strokes[0]}-stroke program, log P = {posterior.log_joints[0]:.0f}")
    images = fingerprint([posterior.image for posterior in posteriors])
    return {"library_fingerprint": library.fingerprint, "parses": figures}, images


def _classify(options: Classify) -> Outcome:
    classes, tests = image_files(options.classes, "classes"), image_files(options.tests, "tests")
    library = bpl.load_library(options.library)
    result = bpl.classify(
        classes, tests, library=library, settings=options.settings, **options.work_options()
    )
    names, items = [one.as_posix() for one in classes], [one.as_posix() for one in tests]
    trials = trial_table(result.scores, None, agent="bpl", condition="", items=items, options=names)
    write_trials(options.out / "trials.csv", trials)
    pairs = pd.MultiIndex.from_product([items, names], names=["item", "class"]).to_frame(
        index=False
    )
    write_trials(options.out / "scores.csv", pairs.assign(score=result.two_way_scores.ravel()))
    pictures.save_choices(options.out / "choices.png", result, names, items)
    for item, choice in zip(items, trials["choice"], strict=True):
        print(f"{item} -> {choice}")
    figures = {
        "library_fingerprint": library.fingerprint,
        "classes": len(names),
        "tests": len(items),
    }
    posteriors = result.class_posteriors + result.test_posteriors
    return figures, fingerprint([posterior.image for posterior in posteriors])


def _sample(options: Sample) -> Outcome:
    library = bpl.load_library(options.library)
    samples = bpl.sample(options.count, tokens=options.tokens, library=library, seed=options.seed)
    folder = options.out / "generated"
    for earlier in folder.glob("bpl_prior_*_*.png"):  # which would pass for these
        earlier.unlink()
    drawings = list(np.ndindex(options.count, options.tokens))
    for n, token in tqdm(drawings, "Saving", leave=False, delay=2):
        name = f"bpl_prior_{n + 1:04}_{token + 1:02}.png"
        omniglot.write_image(folder / name, samples.images[n, token])
    pictures.save_samples(options.out / "samples.png", samples)
    print(f"Generated {options.count} characters from BPL's prior, with {len(drawings)} drawings.")
    return {"library_fingerprint": library.fingerprint, "drawings": len(drawings)}, None


def run(options: Learn | Parse | Classify | Sample) -> None:
    started = time.perf_counter()
    prepare_folder(options.out)
    commands: dict[type, Any] = {Learn: _learn, Parse: _parse, Classify: _classify, Sample: _sample}
    figures, data = commands[type(options)](options)
    write_summary(
        options.out / "summary.json",
        figures=figures,
        settings=options,
        seed=options.seed,
        data_fingerprint=data,
        seconds=time.perf_counter() - started,
    )
    print(f"The results are in {options.out}")
