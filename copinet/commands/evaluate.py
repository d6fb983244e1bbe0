"""python -m copinet evaluate"""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import tyro

from cogmodels.errors import UserError
from copinet.networks.settings import Device, Precision
from copinet.problems.settings import Distraction, Distractors, FamilyName, Split, Stream

if TYPE_CHECKING:
    import pandas as pd
    from PIL.Image import Image

# The trial table, the problems' fingerprint, and more for the summary.
Answered = tuple["pd.DataFrame", str, dict[str, Any]]

_PREVIEWED = 120  # items


@dataclass(frozen=True)
class Evaluate:
    """Let a model answer problems, and write trials.csv and summary.json."""

    # rules, rowcontrast, copinet-raven, copinet-fair, or the model.safetensors of a training run.
    # By default rules for pictures, and rowcontrast for the problems that networks learn from.
    model: Annotated[str | None, tyro.conf.arg(metavar="NAME|FILE")] = None
    # A folder of npz files, a store, or a folder or zip of pictures. By default, generated ones.
    data: Annotated[Path | None, tyro.conf.arg(metavar="PATH")] = None
    # all needs --data. Pictures have no splits.
    split: Literal[Split, "all"] = "test"
    # The folder for results, and for pictures, preview.png of how they were cut.
    out: Path = Path("results/evaluation")
    # Generate RAVEN-style or PGM-style problems.
    family: FamilyName = "raven"
    # The number of generated problems.
    count: int = 1400
    # Whose kind of wrong options RAVEN-style problems get.
    distractors: Distractors = "i-raven"
    # In how many PGM-style problems the attributes without a relation vary at random.
    distraction: Distraction = "half"
    # Chooses the generated problems.
    seed: int = 0
    # Give each problem the context of another, to see what its options alone give away.
    other_context: bool = False
    # auto takes a GPU if there is one.
    device: Device = "auto"
    # auto is bfloat16 where the hardware has it: twice as fast, but rounding can turn a near tie.
    precision: Precision = "auto"


def run(options: Evaluate) -> None:
    from cogmodels.runtime import write_summary
    from cogmodels.stats import rate
    from cogmodels.trials import write_trials
    from copinet.answering import RULES, with_defaults
    from copinet.pictures.items import holds_problems
    from copinet.pictures.preview import PREVIEW
    from copinet.problems.files import PGM_STYLE, parse_name

    began = time.perf_counter()
    pictures = options.data is not None and not holds_problems(options.data)
    model, precision = with_defaults(
        options.model, options.device, options.precision, pictures=pictures
    )
    options = replace(options, model=model, precision=precision)
    if pictures:
        options = replace(options, split="all")
    answer = _item_by_item if pictures or model == RULES else _in_batches
    table, identity, training = answer(options, model)
    if options.data and not pictures and parse_name(table["item"][0]).family == PGM_STYLE:
        table["condition"] = f"{PGM_STYLE} problems in " + table.condition  # whatever it is called
    known = table.dropna(subset="correct").astype({"correct": int})
    overall = rate(known.correct) if len(known) else None
    groups = [] if pictures else known.groupby("configuration", sort=False).correct
    parts = {name: rate(correct) for name, correct in groups}
    write_trials(options.out / "trials.csv", table)
    write_summary(
        options.out / "summary.json",
        figures=(asdict(overall) if overall else {}) | {"configurations": parts} | training,
        settings=options,
        seed=options.seed,
        data_fingerprint=identity,
        seconds=time.perf_counter() - began,
    )
    print(f"{model} on {table.condition[0]} ({options.split}): {overall or 'no answer is known'}")
    for name, figure in parts.items():
        print(f"  {name:<8} {figure}")
    if 0 < len(known) < len(table):
        print(f"  Left out of that figure: {len(table) - len(known):,} without a marked answer.")
    print(f"Trials and summary are in {options.out}.")
    if pictures:
        which = f"the first {_PREVIEWED}" if len(table) > _PREVIEWED else "the"
        print(f"Check how {which} items were cut in {options.out / PREVIEW}.")


def _stream(options: Evaluate) -> Stream:
    if options.split == "all":
        raise UserError("--split all needs --data. For generated problems, choose one split.")
    return Stream(
        options.split, options.seed, options.distractors, options.family, options.distraction
    )


def _in_batches(options: Evaluate, name: str) -> Answered:
    from cogmodels.storage import prepare_results
    from copinet.evaluate import OTHER_CONTEXT, score, trials
    from copinet.networks.devices import choose_device
    from copinet.networks.models import load_model
    from copinet.problems.sources import generated_source, open_source

    device = choose_device(options.device)
    model = load_model(name, device)
    if options.data:
        source = open_source(options.data, options.split, device, resident_bytes=0)
        condition = options.data.resolve().name
    else:
        stream = _stream(options)
        source, condition = generated_source(stream, options.count, device), stream.label
    if options.other_context:
        condition += OTHER_CONTEXT
    prepare_results(options.out, "evaluate")
    scores = score(
        model.network,
        source,
        other_context=options.other_context,
        precision=options.precision,
        progress=True,
    )
    table = trials(scores, agent=name, condition=condition)
    return table, source.fingerprint, {"training": model.training}


def _item_by_item(options: Evaluate, model: str) -> Answered:
    from cogmodels.storage import prepare_results
    from copinet.picture_trials import answer_items, as_table
    from copinet.pictures.items import PictureItem, open_items
    from copinet.pictures.preview import PREVIEW, draw_item, save_preview
    from copinet.pictures.raven import generated_items
    from copinet.problems.files import select_split
    from copinet.problems.sources import generated_source

    def answer(items: Iterable[PictureItem], count: int, condition: str) -> Answered:
        prepare_results(options.out, "evaluate")
        rows, identity = answer_items(
            model,
            items,
            count,
            seed=options.seed,
            device=options.device,
            precision=options.precision,
        )
        return as_table(rows, agent=model, condition=condition), identity, {}

    if options.other_context:
        raise UserError("--other-context needs a network, and npz files or generated problems.")
    if not options.data:
        stream = _stream(options)
        count = generated_source(stream, options.count).count or 0  # refuses too many or none
        return answer(generated_items(stream, range(count)), count, stream.label)
    with open_items(options.data) as readers:
        names = list(readers)
        if options.split != "all":
            names = [names[row] for row in select_split(options.data, names, options.split)]
        drawn: list[Image] = []

        def read(name: str) -> PictureItem:
            item = readers[name]()
            if item.picture is not None and len(drawn) < _PREVIEWED:
                drawn.append(draw_item(item))
            return item

        answered = answer(map(read, names), len(names), options.data.resolve().name)
    if drawn:
        save_preview(options.out / PREVIEW, drawn)
    return answered
