"""python -m copinet solve"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from cogmodels.errors import UserError
from copinet.networks.settings import Device, Precision
from copinet.problems.settings import Distraction, Distractors, FamilyName, Stream

if TYPE_CHECKING:
    from copinet.pictures.items import PictureItem


@dataclass(frozen=True)
class Solve:
    """Draw one problem with the probability that a model gives each option."""

    # A picture of a 3 x 3 matrix and then one of each option; a folder or zip of items; or a
    # problem's npz file. By default, a generated test problem.
    problem: Annotated[tyro.conf.Positional[tuple[Path, ...]], tyro.conf.arg(metavar="FILE")] = ()
    # Which item of a folder or zip, if it holds several.
    item: Annotated[str | None, tyro.conf.arg(metavar="NAME")] = None
    # The right option of pictures, counting from 0, if you want it marked.
    answer: int | None = None
    # rules, rowcontrast, copinet-raven, copinet-fair, or the model.safetensors of a training run.
    # By default rules for pictures, and rowcontrast for the problems that networks learn from.
    model: Annotated[str | None, tyro.conf.arg(metavar="NAME|FILE")] = None
    # The folder for solution.png, trials.csv and summary.json.
    out: Path = Path("results/solution")
    # Generate a RAVEN-style or a PGM-style problem.
    family: FamilyName = "raven"
    # Whose kind of wrong options a RAVEN-style problem gets.
    distractors: Distractors = "i-raven"
    # In how many PGM-style problems the attributes without a relation vary at random.
    distraction: Distraction = "half"
    # Chooses the generated problem; a RAVEN-style one's configuration is the seed modulo 7.
    seed: int = 0
    # auto takes a GPU if there is one.
    device: Device = "auto"
    # auto is bfloat16 where the hardware has it: twice as fast, but rounding can turn a near tie.
    precision: Precision = "auto"


def run(options: Solve) -> None:
    import time

    began = time.perf_counter()
    item, condition = _read(options)

    import numpy as np

    from cogmodels.runtime import write_summary
    from cogmodels.storage import fingerprint, prepare_results
    from cogmodels.style import shorten
    from cogmodels.trials import shared_credit, write_trials
    from copinet.answering import RULES, option_log_probs, with_defaults
    from copinet.induction.solver import solve
    from copinet.picture_trials import as_table, trial_row
    from copinet.solution import save_solution

    prepare_results(options.out, "solve")
    model, precision = with_defaults(
        options.model, options.device, options.precision, pictures=not item.configuration
    )
    rules: list[str] = []
    if model == RULES:
        solution = solve(item)
        log_probs, rules = solution.log_probs, solution.rules
    else:
        (log_probs,) = option_log_probs(model, [item], device=options.device, precision=precision)
    row = trial_row(item, log_probs, options.seed) | ({"rules": " ".join(rules)} if rules else {})
    probabilities, picture = np.exp(log_probs), options.out / "solution.png"
    kind = f"{item.configuration}: " if item.configuration else ""
    title = f"{shorten(model, 45)}\n{kind}{shorten(condition, 50)}"
    save_solution(picture, item, probabilities, title, rules)
    write_trials(options.out / "trials.csv", as_table([row], agent=model, condition=condition))
    write_summary(
        options.out / "summary.json",
        figures={"probabilities": probabilities, "answer": item.answer, "rules": rules},
        settings=replace(options, model=model, precision=precision),
        seed=options.seed,
        data_fingerprint=fingerprint(item.context, item.options),
        seconds=time.perf_counter() - began,
    )
    (best,) = np.nonzero(shared_credit(log_probs))
    verdict = "chooses option" if len(best) == 1 else "cannot decide among options"
    chosen = f"{', '.join(map(str, best))} ({probabilities.max():.1%})"
    known = "" if item.answer is None else f"; the answer is {item.answer}"
    print(f"{model} on {condition}: it {verdict} {chosen}{known}. Options count from 0.")
    print(*(f"  {each}" for each in rules), f"See {picture}.", sep="\n")


def _read(options: Solve) -> tuple["PictureItem", str]:
    """The item, and what to call it."""
    from copinet.pictures.images import is_picture
    from copinet.pictures.items import open_items, read_items
    from copinet.pictures.layouts import item_from_paths

    paths = options.problem
    pictures = len(paths) > 1 or any(map(is_picture, paths))
    collection = bool(paths) and not pictures and paths[0].suffix.lower() != ".npz"
    if options.item and not collection:
        raise UserError("--item chooses from a folder or zip of items. Give one, or leave it out.")
    if pictures:
        item = item_from_paths(paths)
    elif collection:
        with open_items(paths[0]) as readers:
            names = [options.item] if options.item else list(readers)
        if len(names) > 1:
            raise UserError(
                f"{paths[0]}: holds {len(names):,} items. Choose one, as with --item {names[0]}, "
                "or give them all to `python -m copinet evaluate --data`."
            )
        (item,) = read_items(paths[0], names)
    else:
        from copinet.pictures.raven import file_item, generated_items
        from copinet.problems.families import FAMILIES

        if paths:
            item = file_item(paths[0], paths[0].name)
        else:
            stream = Stream(
                "test", options.seed, options.distractors, options.family, options.distraction
            )
            number = options.seed % FAMILIES[stream.family].turns
            (item,) = generated_items(stream, range(number, number + 1))
            return _with_answer(item, options.answer), stream.label
    return _with_answer(item, options.answer), item.name


def _with_answer(item: "PictureItem", answer: int | None) -> "PictureItem":
    if answer is None:
        return item
    if not 0 <= answer < len(item.options):
        raise UserError(f"--answer counts from 0, so it must be from 0 to {len(item.options) - 1}.")
    if item.answer not in (None, answer):
        raise UserError(f"{item.name}: its answer is {item.answer}. Leave out --answer.")
    return replace(item, answer=answer)
