"""python -m analyses.oneshot"""

import sys
import time
from functools import partial

import tyro

from analyses.oneshot.options import Options
from cogmodels import cli


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.oneshot")
    started = time.perf_counter()
    options.require_humans_for("models")

    # Imported after parsing, so that --help does not wait for them.
    if options.humans:
        from analyses.oneshot.people import compare_with_people

        print(compare_with_people(options, started, warn=partial(print, file=sys.stderr)))
        return
    from analyses.oneshot import data, figures, models, report, results, sheet
    from cogmodels.runtime import write_summary
    from cogmodels.storage import prepare_results
    from cogmodels.trials import write_trials
    from omniglot import Batch, record

    benchmark = data.load_benchmark(options, options.library, batch := Batch())
    if note := report.unlabelled_note(benchmark):
        print(note, file=sys.stderr)
    prepare_results(options.folder, "oneshot")
    images = record.save_record(options.folder, batch)
    for note in record.notes(options.folder, batch):
        print(note, file=sys.stderr)

    outcome = models.take_trials(benchmark.runs, options)
    if outcome.warning:
        print(outcome.warning, file=sys.stderr)
    trials = results.tabulate(benchmark, outcome)
    write_trials(options.folder / "trials.csv", trials)
    result = results.summarise(benchmark, trials, outcome.label, seed=options.seed)
    write_summary(
        options.folder / "summary.json",
        figures=results.summary_figures(result) | outcome.provenance | {"images": images},
        settings=options,
        seed=options.seed,
        data_fingerprint=benchmark.fingerprint,
        seconds=time.perf_counter() - started,
    )
    print(report.error_tables(result), flush=True)

    figures.save_comparison(options.folder / "oneshot.png", result)
    pages = sheet.save_error_sheets(options.folder, benchmark, outcome, trials)
    print(report.closing(benchmark, result, options.folder, pages))
    record.check_complete(options.folder, batch)


if __name__ == "__main__":
    cli.run(main)
