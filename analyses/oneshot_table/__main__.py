"""python -m analyses.oneshot_table"""

import sys
import time

import tyro

from analyses.oneshot_table.options import ROWS, Options
from cogmodels import cli


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.oneshot_table")
    started = time.perf_counter()

    # Imported after parsing, so that --help does not wait for them.
    import pandas as pd

    from analyses.oneshot import data, models, report, results
    from analyses.oneshot_table import table
    from cogmodels.runtime import write_summary
    from cogmodels.storage import prepare_results
    from cogmodels.trials import write_trials

    benchmark = data.load_benchmark(options)
    if note := report.unlabelled_note(benchmark):
        print(note, file=sys.stderr)
    prepare_results(options.out, "oneshot_table")

    trials, titles, provenance = {}, {}, {}
    for name in dict.fromkeys(options.models or ROWS):
        outcome = models.take_trials(benchmark.runs, options.of_row(name))
        trials[name], provenance[name] = results.tabulate(benchmark, outcome), outcome.provenance
        titles[name] = outcome.label
        print(outcome.warning or f"Finished {name}.", file=sys.stderr)
    errors = table.error_table(trials, titles, comparable=benchmark.comparable)
    write_trials(options.out / "trials.csv", pd.concat(trials.values()))
    write_trials(options.out / "errors.csv", errors)
    table.save_figure(options.out / "errors.png", errors, benchmark.description)
    write_summary(
        options.out / "summary.json",
        figures={"data": benchmark.description, "errors": errors, "models": provenance},
        settings=options,
        seed=options.seed,
        data_fingerprint=benchmark.fingerprint,
        seconds=time.perf_counter() - started,
    )
    print(table.in_words(errors, benchmark.description))
    print(f"\nWrote errors.csv, errors.png, trials.csv and summary.json in {options.out}")


if __name__ == "__main__":
    cli.run(main)
