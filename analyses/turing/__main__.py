"""python -m analyses.turing"""

import sys
import time

import tyro

from analyses.turing.options import TITLES, Options
from cogmodels import cli
from cogmodels.errors import UserError


def main() -> None:
    options = tyro.cli(Options, prog="python -m analyses.turing")
    (_human_judges if options.humans else _machine_judge)(options)


def _human_judges(options: Options) -> None:
    for name in ("data", "tasks", "lesions", "groups", "library"):
        if getattr(options, name) != getattr(Options, name):
            raise UserError(f"--{name} is for the machine judge. Leave it out with --humans.")
    started = time.perf_counter()

    # Imported after parsing, so that --help does not wait for them.
    from analyses.turing import humans, humans_report, identification
    from cogmodels.runtime import write_summary
    from cogmodels.storage import fingerprint, prepare_results
    from cogmodels.trials import write_trials

    trials = humans.read_judgements(options.humans, options.key, options.columns, options.where)
    left_out = trials.attrs.pop("left_out")
    judges, folder = identification.judge_table(trials), options.folder
    tables = {"id_levels": identification.level_table(trials, judges), "judges": judges}
    written = {folder.resolve(), *((folder / f"{name}.csv").resolve() for name in tables)}
    if clashes := [path for path in options.humans if path.resolve() in written]:
        raise UserError(f"{clashes[0]}: the results would be written there. Give another --out.")
    prepare_results(folder, "judges")
    for name, table in tables.items():
        write_trials(folder / f"{name}.csv", table)
    humans_report.save_levels(folder / "id_levels.png", tables["id_levels"], judges)
    write_summary(
        folder / "summary.json",
        figures=tables | {"rows_left_out": left_out},
        settings=options,
        seed=None,
        data_fingerprint=fingerprint(trials.to_csv(index=False)),
        seconds=time.perf_counter() - started,
    )
    for reason, count in left_out.items():
        print(f"Left out {count:,} row{'s' * (count > 1)} {reason}.")
    print(humans_report.in_words(tables["id_levels"], judges))
    print(f"\nThe tables and the figure are in {folder}")


def _machine_judge(options: Options) -> None:
    for name in ("key", "where", "columns"):
        if getattr(options, name) != getattr(Options(), name):
            raise UserError(f"--{name} needs judges' responses. Add --humans, or leave it out.")
    if not (options.tasks and options.lesions):
        raise UserError("--tasks and --lesions each need a value. The whole model is none.")
    started = time.perf_counter()

    import pandas as pd

    from analyses.turing import experiment, report, results
    from analyses.turing.tasks import PEOPLE, intact_library, load_tasks
    from cogmodels.runtime import write_summary
    from cogmodels.storage import fingerprint, prepare_results
    from cogmodels.trials import write_trials

    library = intact_library(options.library)
    tasks, data = load_tasks(options, library.origin["alphabets"])
    prepare_results(options.folder, "turing")
    for name in TITLES.keys() - options.tasks:  # an earlier run's would pass for this one's
        for kind in ("png", "csv"):
            (options.folder / f"{name}.{kind}").unlink(missing_ok=True)

    verdicts, tables = [], {}
    for task in tasks:
        drawn = {agent: experiment.standardise(one, options) for agent, one in task.drawn.items()}
        for agent, drawings in experiment.model_drawings(task, library, options):
            drawn[agent] = experiment.standardise(drawings, options)
            print(f"{TITLES[task.name]}: {agent} has drawn.", file=sys.stderr)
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
            options.folder / f"{task.name}.png", task, shown.images if shown else None, images
        )

    trials = pd.concat(verdicts)
    tables["judge"] = results.judge_table(trials)
    for name, table in (tables | {"trials": trials}).items():
        write_trials(options.folder / f"{name}.csv", table)
    report.save_judge(options.folder / "judge.png", tables["judge"], data)
    write_summary(
        options.folder / "summary.json",
        figures={"data": data, "library_fingerprint": library.fingerprint} | tables,
        settings=options,
        seed=options.seed,
        data_fingerprint=fingerprint(tasks),
        seconds=time.perf_counter() - started,
    )
    print(report.judge_in_words(tables["judge"], data))
    if "exemplars" in tables:
        print("\n" + report.exemplars_in_words(tables["exemplars"]))
    print(f"\nThe tables and pictures are in {options.folder}")


if __name__ == "__main__":
    cli.run(main)
