"""`--humans`: people's own one-shot trials beside the models'."""

from collections.abc import Callable
from dataclasses import replace

from analyses.humans import command
from analyses.humans.matching import match
from analyses.humans.records import Item, Model
from analyses.humans.responses import read_responses
from analyses.oneshot.data import load_benchmark
from analyses.oneshot.models import take_trials
from analyses.oneshot.options import Options
from bpl.settings import MODELS


def compare_with_people(options: Options, started: float, warn: Callable[[str], None]) -> str:
    """The models take only the runs that people saw. Returns the report."""
    responses = read_responses(*options.humans, **options.reading())
    benchmark = load_benchmark(options, options.library)
    items = [
        Item(name, run.class_names, int(answer), run.name)
        for run in benchmark.runs
        for name, answer in zip(run.test_names, run.answers, strict=True)
    ]
    trials = match(responses, items)
    names = list(dict.fromkeys((options.model,) if options.models is None else options.models))
    agents = [options.agent(name) if name in MODELS else name for name in names]
    own = command.prepare(options, trials, agents, options.folder)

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
        provenance={"models": origins, "runs_fingerprint": benchmark.fingerprint},
    )
    return f"People and models on {benchmark.description}\n{report}"
