"""python -m analyses.raven_humans"""

import time
from dataclasses import replace

import tyro

from analyses.raven_humans.options import Options
from cogmodels import cli


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.raven_humans")
    started = time.perf_counter()
    options.require_humans_for("items")

    # Imported after parsing, so that --help does not wait for them.
    if options.humans:
        from analyses.raven_humans.people import compare_with_people

        print(compare_with_people(options, started))
        return
    from analyses.raven_humans import experiment, figures, kept, report, results
    from cogmodels.runtime import write_summary
    from cogmodels.storage import prepare_results
    from cogmodels.trials import write_trials

    prepare_results(options.folder, "raven_humans")
    done = experiment.run(options)
    result = results.summarise(done)
    tables = {"trials": done.trials, "accuracy": result.accuracy, "rules": result.rules}
    for name, table in tables.items():
        write_trials(options.folder / f"{name}.csv", table)
    write_summary(
        options.folder / "summary.json",
        figures=results.summary_figures(done, result),
        settings=replace(options, precision=done.precision),
        seed=options.seed,
        data_fingerprint=done.main.source.fingerprint,
        seconds=time.perf_counter() - started,
    )
    print(report.text(done, result), flush=True)
    figures.save_comparison(options.folder / "raven_humans.png", result.accuracy)
    figures.save_rules(options.folder / "rules.png", result.rules)
    kept.discard(options.folder)
    print(f"\nThe tables, raven_humans.png, rules.png and summary.json are in {options.folder}")


if __name__ == "__main__":
    cli.run(main)
