"""What each command does. Each returns its figures for summary.json and its data's fingerprint."""

import time
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

import bpl
import omniglot
from bpl import pictures
from bpl.animation import save_animation
from bpl.cli.files import GENERATED, PARSE, image_files, output_stems, protect_inputs
from bpl.cli.options import Classify, Command, Concepts, Exemplars, Learn, Parse, Sample
from bpl.library import SHIPPED, describe
from cogmodels.errors import UserError
from cogmodels.runtime import write_summary
from cogmodels.storage import fingerprint, prepare_folder
from cogmodels.trials import trial_table, write_trials

Outcome = tuple[dict[str, Any], str | None]

ANIMATIONS, MOST_ANIMATED = ("gif", "svg"), 9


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
    files, library = image_files(options.images, "images"), options.load_library()
    settings = bpl.Settings(parse=options.settings)
    posteriors = bpl.parse_images(
        files, library=library, settings=settings, **options.work_options()
    )
    figures = {}
    for file, stem, posterior in zip(files, output_stems(files), posteriors, strict=True):
        for path in (options.out / f"{stem}{PARSE}.{kind}" for kind in ANIMATIONS):
            path.unlink(missing_ok=True)  # an earlier parse's would pass for this one's
            if options.animate:
                save_animation(path, [posterior.strokes()], over=[posterior.image])
        posterior.save(options.out / f"{stem}{PARSE}.safetensors")
        pictures.save_parses(options.out / f"{stem}{PARSE}.png", file.name, posterior)
        strokes = posterior.programs.layout.stroke_counts.tolist()
        figures[str(file)] = {
            "picture": f"{stem}{PARSE}.png",
            "strokes": strokes,
            "log_joints": posterior.log_joints.tolist(),
            "weights": posterior.weights.tolist(),
        }
        print(f"{file}: {strokes[0]}-stroke program, log P = {posterior.log_joints[0]:.0f}")
    images = fingerprint([posterior.image for posterior in posteriors])
    return {"library_fingerprint": library.fingerprint, "parses": figures}, images


def _classify(options: Classify) -> Outcome:
    classes, tests = image_files(options.classes, "classes"), image_files(options.tests, "tests")
    library = options.load_library()
    result = bpl.classify(
        classes, tests, library=library, settings=options.settings, **options.work_options()
    )
    names, items = [one.as_posix() for one in classes], [one.as_posix() for one in tests]
    trials = trial_table(
        result.scores, None, agent=options.agent, condition="", items=items, options=names
    )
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
    library = options.load_library()
    samples = bpl.sample(options.count, tokens=options.tokens, library=library, seed=options.seed)
    _save_drawings(options.out, "prior", samples)
    pictures.save_samples(options.out / "samples.png", samples, library.title)
    drawings = len(samples.programs)
    print(f"Generated {options.count} characters from BPL's prior, with {drawings} drawings.")
    return {"library_fingerprint": library.fingerprint, "drawings": drawings}, None


def _exemplars(options: Exemplars) -> Outcome:
    protect_inputs([options.image], options.out, "exemplars")
    image, library = omniglot.read_image(options.image), options.load_library()
    samples = bpl.exemplars(
        options.image,
        options.count,
        variation=options.variation,
        library=library,
        **options.work_options(),
    )
    _save_new(options.out, "exemplars", library.title, {"Example": [image]}, samples)
    print(f"Generated {options.count} new exemplars of {options.image}.")
    figures = {"library_fingerprint": library.fingerprint, "drawings": options.count}
    return figures, fingerprint(image)


def _concepts(options: Concepts) -> Outcome:
    files = image_files(options.images, "examples") if options.images else []
    protect_inputs(files, options.out, "concepts")
    library = options.load_library()
    samples = bpl.concepts(
        files or None, options.count, reuse=options.reuse, library=library, **options.work_options()
    )
    examples = [omniglot.read_image(file) for file in files]
    _save_new(
        options.out, "concepts", library.title, {"Examples": examples} if files else {}, samples
    )
    style = f" in the style of {len(files)} example{'s' * (len(files) > 1)}" if files else ""
    print(f"Generated {options.count} new characters{style}.")
    figures = {"library_fingerprint": library.fingerprint, "drawings": options.count}
    return figures, fingerprint(examples) if files else None


def _save_new(
    out: Path, name: str, model: str, given: dict[str, Any], samples: bpl.Samples
) -> None:
    """Each drawing, a picture of them beside what the model was given, and an animation."""
    _save_drawings(out, name, samples)
    drawn = {f"New {name}, generated by {model}": np.concatenate(samples.images)}
    pictures.save_grids(out / f"{name}.png", given | drawn)
    first = islice(np.ndindex(samples.images.shape[:2]), MOST_ANIMATED)
    strokes = [samples.strokes(*place) for place in first]
    for kind in ANIMATIONS:
        save_animation(out / f"{name}.{kind}", strokes)


def _save_drawings(out: Path, name: str, samples: bpl.Samples) -> None:
    folder = out / GENERATED
    for earlier in folder.glob(f"bpl_{name}_*_*.png"):  # which would pass for these
        earlier.unlink()
    places = list(np.ndindex(samples.images.shape[:2]))
    for n, token in tqdm(places, "Saving", leave=False, delay=2):
        path = folder / f"bpl_{name}_{n + 1:04}_{token + 1:02}.png"
        omniglot.write_image(path, samples.images[n, token])


def run(options: Command) -> None:
    started = time.perf_counter()
    prepare_folder(options.out)
    commands: dict[type, Any] = {
        Learn: _learn,
        Parse: _parse,
        Classify: _classify,
        Sample: _sample,
        Exemplars: _exemplars,
        Concepts: _concepts,
    }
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
