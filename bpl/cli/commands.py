"""What each command does."""

import sys
import time
from pathlib import Path
from typing import Any

import pandas as pd

import bpl
from bpl import pictures
from bpl.cli import drawings, learning
from bpl.cli.files import image_files, read_files, result_stems, usable
from bpl.cli.options import (
    Classify,
    Command,
    Concepts,
    Exemplars,
    Export,
    Learn,
    LearnLikelihood,
    Parse,
    Sample,
)
from bpl.cli.outcome import Outcome
from bpl.images import PARSE, SAVED, is_saved
from cogmodels.errors import UserError
from cogmodels.runtime import write_summary
from cogmodels.storage import fingerprint, prepare_results
from cogmodels.trials import trial_table, write_trials
from omniglot import record

# Results whose names a user's files could have too. Parses may go beside their drawings.
_RESULTS: dict[type, list[str]] = {
    Classify: ["trials.csv", "scores.csv", "choices.png"],
    Sample: ["samples.*"],
    Exemplars: ["exemplars.*"],
    Concepts: ["concepts.*"],
}


def _parse(options: Parse) -> Outcome:
    files, library = image_files(options.images, "images"), options.load_library()
    batch = read_files(files, options.out, [f"*{PARSE}.png", f"*{PARSE}{SAVED}"])
    images, stems = usable(batch, files), result_stems(files)
    settings = bpl.Settings(parse=options.settings)
    posteriors = bpl.parse_images(
        images, library=library, settings=settings, **options.work_options()
    )
    figures = {}
    for name, posterior in zip(images, posteriors, strict=True):
        seen = None if is_saved(name) else batch.seen[name]  # a saved parse has no picture
        drawings.save_parse(options.out, stems[name], name, posterior, seen, options.animate)
        strokes = posterior.programs.layout.stroke_counts.tolist()
        figures[name] = {
            "picture": f"{stems[name]}{PARSE}.png",
            "strokes": strokes,
            "log_joints": posterior.log_joints.tolist(),
            "weights": posterior.weights.tolist(),
        }
        print(f"{name}: {strokes[0]}-stroke program, log P = {posterior.log_joints[0]:.0f}")
    return Outcome({"library_fingerprint": library.fingerprint, "parses": figures}, batch)


def _classify(options: Classify) -> Outcome:
    classes, tests = image_files(options.classes, "classes"), image_files(options.tests, "tests")
    if len(classes) < 2:
        raise UserError(f"{classes[0]}: is the only class. Give an image of each of two or more.")
    library, batch = options.load_library(), read_files(classes + tests, options.out, ["choices.*"])
    examples = usable(batch, classes)
    if len(examples) < len(classes):
        raise UserError(f"{batch.refusals()} Without a class, its tests would be given to others.")
    questions = usable(batch, tests)
    settings = options.settings_of(options.model)
    result = bpl.classify(
        examples, questions, library=library, settings=settings, **options.work_options()
    )
    names, items = list(examples), list(questions)
    trials = trial_table(
        result.scores,
        None,
        agent=options.agent(options.model),
        condition="",
        items=items,
        options=names,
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
        "model_settings": settings,
        "likelihood_fingerprint": result.likelihood_fingerprint,
        "classes": len(names),
        "tests": len(items),
    }
    return Outcome(figures, batch)


def _sample(options: Sample) -> Outcome:
    library = options.load_library()
    samples = bpl.sample(options.count, tokens=options.tokens, library=library, seed=options.seed)
    drawings.save_drawings(options.out, "samples", "prior", samples)
    pictures.save_samples(options.out / "samples.png", samples, library.title)
    count = len(samples.programs)
    print(f"Generated {options.count} characters from BPL's prior, with {count} drawings.")
    return Outcome({"library_fingerprint": library.fingerprint, "drawings": count})


def _exemplars(options: Exemplars) -> Outcome:
    batch = read_files([options.image], options.out, drawings.replaced_by("exemplars"))
    library = options.load_library()
    samples = bpl.exemplars(
        usable(batch, [options.image]),
        options.count,
        variation=options.variation,
        library=library,
        **options.work_options(),
    )
    given = {"Example": list(batch.images.values())}
    drawings.save_new(options.out, "exemplars", library.title, given, samples)
    print(f"Generated {options.count} new exemplars of {options.image}.")
    return Outcome({"library_fingerprint": library.fingerprint, "drawings": options.count}, batch)


def _concepts(options: Concepts) -> Outcome:
    library, batch, examples, given, style = options.load_library(), None, None, {}, ""
    if options.images:
        files = image_files(options.images, "examples")
        batch = read_files(files, options.out, drawings.replaced_by("concepts"))
        examples, given = usable(batch, files), {"Examples": list(batch.images.values())}
        style = f" in the style of {len(examples)} example{'s' * (len(examples) > 1)}"
    samples = bpl.concepts(
        examples, options.count, reuse=options.reuse, library=library, **options.work_options()
    )
    drawings.save_new(options.out, "concepts", library.title, given, samples)
    print(f"Generated {options.count} new characters{style}.")
    return Outcome({"library_fingerprint": library.fingerprint, "drawings": options.count}, batch)


def _export(options: Export) -> Outcome:
    files = [
        file
        for path in options.programs
        for file in (sorted(path.glob(f"[!.]*{SAVED}")) if path.is_dir() else [path])
    ]
    if not files:
        raise UserError(f"No programs were given. Name a {SAVED} file, or a folder of them.")
    saved = {path.as_posix(): bpl.load_programs(path) for path in files}
    counts = {}
    for name, stem in result_stems(files).items():
        counts[name] = drawings.save_export(options.out, stem, saved[name])
        print(f"{name}: {stem}.pen.csv, and {counts[name]} SVG in {stem}.pen")
    return Outcome({"drawings": counts}, None, fingerprint(*map(Path.read_bytes, files)))


def run(options: Command) -> None:
    started = time.perf_counter()
    prepare_results(options.out, "bpl", ["summary.json", record.TABLE])
    if names := _RESULTS.get(type(options)):
        prepare_results(options.out, f"bpl-{type(options).__name__.lower()}", names)
    commands: dict[type, Any] = {
        Learn: learning.learn,
        LearnLikelihood: learning.learn_likelihood,
        Parse: _parse,
        Classify: _classify,
        Sample: _sample,
        Exemplars: _exemplars,
        Concepts: _concepts,
        Export: _export,
    }
    outcome: Outcome = commands[type(options)](options)
    figures, batch, data = outcome.figures, outcome.batch, outcome.data_fingerprint
    if batch:
        figures = figures | {"images": record.save_record(options.out, batch)}
        data = fingerprint(list(batch.images.values()))
    write_summary(
        options.out / "summary.json",
        figures=figures,
        settings=options,
        seed=getattr(options, "seed", None),
        data_fingerprint=data,
        seconds=time.perf_counter() - started,
    )
    print(f"The results are in {options.out}", flush=True)
    if batch:
        for note in record.notes(options.out, batch):
            print(note, file=sys.stderr)
        record.check_complete(options.out, batch)
