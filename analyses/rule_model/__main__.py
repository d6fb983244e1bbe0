"""python -m analyses.rule_model"""

import time
from dataclasses import asdict, replace
from pathlib import Path

import tyro

from analyses.rule_model.options import Options
from cogmodels import cli
from cogmodels.errors import UserError


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.rule_model")
    started, out = time.perf_counter(), options.out

    # Imported after parsing, so that --help does not wait for them.
    import pandas as pd

    from analyses.humans import report
    from analyses.humans.figure import save_figure
    from analyses.rule_model import people, raven
    from analyses.rule_model.split import DEVELOPMENT_HALF, HELD_OUT_HALF
    from analyses.text import table
    from cogmodels.runtime import write_summary
    from cogmodels.storage import prepare_results
    from cogmodels.trials import write_trials
    from copinet.induction.parameters import SHIPPED, save_parameters
    from copinet.pictures.items import holds_problems
    from copinet.problems.settings import MAX_COUNT

    if not 0 <= options.count <= MAX_COUNT:
        raise UserError(f"--count must be from 0 to {MAX_COUNT:,}.")
    for path in options.raven:
        if not holds_problems(path):
            raise UserError(f"{path}: is no folder of npz files or store. Unpack an archive first.")
    prepare_results(out, "rule_model", ["summary.json", "*.csv", "humans.png", SHIPPED.name])
    result = people.run(options)
    if options.fit:
        command = "python -m analyses.rule_model --fit"
        fitting = {"command": command, "data": f"MaRs-IB, {DEVELOPMENT_HALF}"}
        save_parameters(out / SHIPPED.name, result.parameters, fitting)
    write_trials(out / "comparison.csv", result.comparison.measures.round(4))
    write_trials(out / "items.csv", result.items.round(4))
    save_figure(out / "humans.png", result.comparison, HELD_OUT_HALF)
    ranges = {name: f"{low:.3g} to {high:.3g}" for name, (low, high) in result.ranges.items()}
    values = asdict(result.parameters)
    rows = [(name, f"{value:.3g}", ranges.get(name, "")) for name, value in values.items()]
    print("The rule model on MaRs-IB (responses: Zorowitz et al.; items: Chierchia et al. 2019)")
    print(*table([("Parameter", "Value", "Over the folds" * bool(ranges)), *rows]), sep="\n")
    print(report.text(result.comparison, result.trials), flush=True)

    figures = {"parameters": values, "ranges": result.ranges, "subsets": result.comparison.subsets}
    if tables := raven.run(options, result.parameters):
        trials = pd.concat(tables, ignore_index=True)
        figures["raven"] = solved = raven.accuracies(trials)
        write_trials(out / "trials.csv", trials)
        write_trials(out / "raven.csv", solved.round(2))
        print(raven.text(solved))
    write_summary(
        out / "summary.json",
        figures=figures,
        # Folders by name alone, so that the summary can be published.
        settings=replace(
            options,
            mars=options.mars and Path(options.mars.name),
            raven=tuple(Path(each.name) for each in options.raven),
            out=Path(out.name),
        ),
        seed=options.seed,
        data_fingerprint=result.fingerprint,
        seconds=time.perf_counter() - started,
    )
    print(f"\nWrote the tables, humans.png and summary.json in {out}")


if __name__ == "__main__":
    cli.run(main)
