"""python -m analyses.parsing"""

import time

import tyro

from analyses.parsing.options import Options
from cogmodels import cli


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.parsing")
    started = time.perf_counter()

    # Imported after parsing, so that --help does not wait for them.
    from analyses.parsing import experiment, report
    from cogmodels.runtime import write_summary
    from cogmodels.storage import fingerprint, prepare_results
    from cogmodels.trials import write_trials
    from omniglot import load_drawings

    drawings = load_drawings(options.data, strokes=True)
    prepare_results(options.out, "parsing")
    cases, libraries = experiment.parse_unseen(drawings, options)
    scores = experiment.score(cases, options.seed)
    summary = report.summarise(scores)

    model = options.load_library().title
    title = f"{model}, on {scores['character'].nunique()} characters of unseen alphabets"
    write_trials(options.out / "drawings.csv", scores.assign(model=model))
    write_trials(options.out / "agreement.csv", summary.assign(model=model))
    report.save_agreement(options.out / "agreement.png", summary, title)
    report.save_parses(options.out / "parses.png", cases, model)
    write_summary(
        options.out / "summary.json",
        figures={"agreement": summary, "libraries": libraries},
        settings=options,
        seed=options.seed,
        data_fingerprint=fingerprint([(one.drawing.image, one.drawing.strokes) for one in cases]),
        seconds=time.perf_counter() - started,
    )
    print(report.in_words(summary, title))
    print("Libraries:", ", ".join(f"{name} for {alphabet}" for alphabet, name in libraries.items()))
    print(f"\nWrote agreement.csv, agreement.png, parses.png and drawings.csv in {options.out}")


if __name__ == "__main__":
    cli.run(main)
