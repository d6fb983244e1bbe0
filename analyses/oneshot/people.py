"""`--humans`: people's own one-shot trials beside the models'."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from analyses.humans import command
from analyses.humans.matching import match
from analyses.humans.names import Names, find_items
from analyses.humans.records import Item, Model
from analyses.humans.responses import Responses, read_responses
from analyses.oneshot.data import load_benchmark
from analyses.oneshot.models import take_trials
from analyses.oneshot.options import Options
from bpl.settings import MODELS
from cogmodels.errors import UserError
from omniglot import Batch, record

_TEST = "/test/"  # in an item's name, after its run
_REFUSED, _OTHER_RUNS = "of trials with a refused image", "of runs that are not in --runs"


def compare_with_people(options: Options, started: float, warn: Callable[[str], None]) -> str:
    """The models take only the runs that people saw. Returns the report.

    If people saw an image that is refused, it finishes without those trials, and then stops.
    """
    responses = read_responses(*options.humans, **options.reading())
    benchmark = load_benchmark(options, options.library, batch := Batch())
    items = [
        Item(name, run.class_names, int(answer), run.name)
        for run in benchmark.runs
        for name, answer in zip(run.test_names, run.answers, strict=True)
    ]
    trials = match(_on_usable(responses, items, batch, bool(options.runs)), items)
    names = list(dict.fromkeys((options.model,) if options.models is None else options.models))
    agents = [options.agent(name) if name in MODELS else name for name in names]
    own = command.prepare(options, trials, agents, options.folder)
    images = record.save_record(options.folder, batch)
    for note in record.notes(options.folder, batch):
        warn(note)

    seen = {item.group for item in trials.items}
    runs, models, origins = [run for run in benchmark.runs if run.name in seen], {}, {}
    for name in sorted(names, key=lambda name: name in MODELS):  # a typo must not wait for BPL
        lesion = "none" if name not in MODELS and MODELS.keys() & names else options.lesion
        outcome = take_trials(runs, replace(options, model=name, lesion=lesion))
        if outcome.warning:
            warn(outcome.warning)
        scores = {
            test: row
            for run, response in zip(runs, outcome.responses, strict=True)
            for test, row in zip(run.test_names, response.scores, strict=True)
        }
        trained_on = set(scores) if outcome.provenance.get("trials_seen_in_training") else ()
        models[name] = Model(outcome.agent, scores, trained_on)
        origins[outcome.agent] = outcome.provenance
    report = command.finish(
        options,
        trials,
        [*(models[name] for name in names), *own],
        out=options.folder,
        seed=options.seed,
        started=started,
        provenance={"models": origins, "runs_fingerprint": benchmark.fingerprint, "images": images},
    )
    report = f"People and models on {benchmark.description}\n{report}"
    if _REFUSED in trials.left_out:
        warn(report)
        record.check_complete(options.folder, batch)
    return report


def _on_usable(
    responses: Responses, items: Sequence[Item], batch: Batch, some_runs: bool
) -> Responses:
    """Without the trials that the data holds but the models do not take."""
    table, left_out, usable = responses.table, responses.left_out, {item.name for item in items}
    tests = [name for name in (*batch.seen, *batch.refused) if _TEST in name] or list(usable)
    if not some_runs:  # a name must not fit just because its namesake's run was refused
        find_items(table["item"], tests)
    runs, find = {name.partition(_TEST)[0] for name in usable}, Names(tests).find
    reasons = {
        text: _OTHER_RUNS if some_runs and tests[at].partition(_TEST)[0] not in runs else _REFUSED
        for text in table["item"].unique()
        if (at := find(text)) is not None and tests[at] not in usable
    }
    why = table["item"].map(reasons)
    if why.notna().all():
        cause = f"{table.index[0][0]}: no trials are left without the rows {why.iloc[0]}."
        raise UserError(f"{cause} {batch.refusals()}".strip())
    counts = {str(reason): int(count) for reason, count in why.value_counts().items()}
    return replace(responses, table=table[why.isna().to_numpy()], left_out=left_out | counts)
