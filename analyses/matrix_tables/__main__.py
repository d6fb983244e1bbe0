"""python -m analyses.matrix_tables"""

import time
from functools import partial

import tyro

from analyses.matrix_tables.options import Options
from cogmodels import cli


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.matrix_tables")
    started, out = time.perf_counter(), options.out

    # Imported after parsing, so that --help does not wait for them.
    import pandas as pd

    from analyses.matrix_tables import figures, report
    from analyses.matrix_tables.devices import choose_devices, spread
    from analyses.matrix_tables.plan import distinct_runs, make_plans
    from analyses.matrix_tables.results import all_trials, summarise
    from analyses.matrix_tables.runs import carry_out
    from cogmodels.runtime import write_summary
    from cogmodels.storage import fingerprint, prepare_results
    from cogmodels.trials import write_trials

    devices, plans = choose_devices(options.devices), make_plans(options)
    prepare_results(out, "matrix_tables")
    runs = distinct_runs(plans)
    pending = [run for run in runs if not run.trials_file.exists()]
    print(f"Runs: {len(pending)} of {len(runs)} to do, in {out / 'runs'}", flush=True)
    finished = spread(partial(carry_out, compiled=options.compile), pending, devices)
    for count, run in enumerate(finished, 1):
        print(f"  {count} of {len(pending)} done: {run.folder.name}", flush=True)

    results = [summarise(plan) for plan in plans]
    tables = {result.plan.table.stem: result.accuracy for result in results}
    for name in "order", "ablations":
        parts = [getattr(result, name) for result in results]
        tables[name] = pd.concat([part for part in parts if len(part)] or parts)
    for name, table in (tables | {"trials": all_trials(plans)}).items():
        write_trials(out / f"{name}.csv", table)
    budgets = {plan.table.stem: options.budget_for(plan.table.family) for plan in plans}
    write_summary(
        out / "summary.json",
        figures=tables | {"budgets": budgets, "devices": list(map(str, devices))},
        settings=options,
        seed=options.seed,
        data_fingerprint=fingerprint([plan.problems.test.source().fingerprint for plan in plans]),
        seconds=time.perf_counter() - started,
    )
    print(f"\n{report.text(results)}", flush=True)
    accuracies = {result.plan.table: result.accuracy for result in results}
    for each, accuracy in accuracies.items():
        figures.save_table(out / f"{each.stem}.png", each, accuracy)
    if sizes := {each: accuracy for each, accuracy in accuracies.items() if each.by_size}:
        figures.save_sizes(out / "figure2.png", sizes)
    print(f"\nThe tables, figures and summary.json are in {out}")


if __name__ == "__main__":
    cli.run(main)
