"""python -m analyses.turing"""

import sys
import time

import tyro

from analyses.turing.options import Options
from cogmodels import cli
from cogmodels.errors import UserError


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.turing")
    if not (options.tasks and options.lesions):
        raise UserError("--tasks and --lesions each need a value. The whole model is none.")
    started = time.perf_counter()

    # Imported after parsing, so that --help does not wait for them.
    import pandas as pd

    import bpl
    from analyses.turing import experiment, report, results
    from analyses.turing.tasks import PEOPLE, load_tasks
    from cogmodels.runtime import write_summary
    from cogmodels.storage import fingerprint, prepare_folder
    from cogmodels.trials import write_trials

    library = bpl.load_library(options.library)
    if library.lesion != "none":
        raise UserError(f"{options.library}: has a lesion. Give an intact library, and --lesions.")
    tasks, data = load_tasks(options, library.origin["alphabets"])
    prepare_folder(options.out)
    for name in report.TITLES.keys() - options.tasks:  # an earlier run's would pass for this one's
        for kind in ("png", "csv"):
            (options.out / f"{name}.{kind}").unlink(missing_ok=True)

    verdicts, tables = [], {}
    for task in tasks:
        drawn = {agent: experiment.standardise(one, options) for agent, one in task.drawn.items()}
        for agent, drawings in experiment.model_drawings(task, library, options):
            drawn[agent] = experiment.standardise(drawings, options)
            print(f"{report.TITLES[task.name]}: {agent} has drawn.", file=sys.stderr)
        verdicts += [
            experiment.judge_trials(task.name, agent, drawn[PEOPLE], own)
            for agent, own in drawn.items()
            if agent != PEOPLE
        ]
        shown = None if task.shown is None else experiment.standardise(task.shown, options)
        if task.name == "exemplars" and shown:
            tables["exemplars"] = results.exemplar_table(shown, drawn)
        images = {agent: own.images for agent, own in drawn.items()}
        report.save_drawings(
            options.out / f"{task.name}.png", task, shown.images if shown else None, images
        )

    trials = pd.concat(verdicts)
    tables["judge"] = results.judge_table(trials)
    for name, table in (tables | {"trials": trials}).items():
        write_trials(options.out / f"{name}.csv", table)
    report.save_judge(options.out / "judge.png", tables["judge"], data)
    write_summary(
        options.out / "summary.json",
        figures={"data": data, "library_fingerprint": library.fingerprint} | tables,
        settings=options,
        seed=options.seed,
        data_fingerprint=fingerprint(tasks),
        seconds=time.perf_counter() - started,
    )
    print(report.judge_in_words(tables["judge"], data))
    if "exemplars" in tables:
        print("\n" + report.exemplars_in_words(tables["exemplars"]))
    print(f"\nThe tables and pictures are in {options.out}")


if __name__ == "__main__":
    cli.run(main)
