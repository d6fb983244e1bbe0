"""python -m copinet evaluate"""

import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import tyro

from cogmodels.errors import UserError
from copinet.networks.settings import Device, Precision
from copinet.problems.settings import Distraction, Distractors, FamilyName, Split, Stream


@dataclass(frozen=True)
class Evaluate:
    """Let a model answer problems, and write trials.csv and summary.json."""

    # rowcontrast, copinet-raven, copinet-fair, or the model.safetensors of a training run.
    model: str = "rowcontrast"
    # A folder of npz files or a store. By default, generated problems.
    data: Annotated[Path | None, tyro.conf.arg(metavar="PATH")] = None
    # all needs --data.
    split: Literal[Split, "all"] = "test"
    # The folder for results.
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
    from cogmodels.storage import prepare_folder
    from cogmodels.trials import write_trials
    from copinet.evaluate import OTHER_CONTEXT, score, trials
    from copinet.networks.devices import choose_device, choose_precision
    from copinet.networks.models import load_model
    from copinet.problems.files import PGM_STYLE, parse_name
    from copinet.problems.sources import generated_source, open_source

    began, device = time.perf_counter(), choose_device(options.device)
    options = replace(options, precision=choose_precision(device, options.precision))
    model = load_model(options.model, device)
    if options.data:
        source = open_source(options.data, options.split, device, resident_bytes=0)
        condition = options.data.resolve().name
    elif options.split == "all":
        raise UserError("--split all needs --data. For generated problems, choose one split.")
    else:
        stream = Stream(
            options.split, options.seed, options.distractors, options.family, options.distraction
        )
        source, condition = generated_source(stream, options.count, device), stream.label
    if options.other_context:
        condition += OTHER_CONTEXT
    prepare_folder(options.out)
    scores = score(
        model.network,
        source,
        other_context=options.other_context,
        precision=options.precision,
        progress=True,
    )
    if options.data and parse_name(scores.items[0]).family == PGM_STYLE:
        condition = f"{PGM_STYLE} problems in {condition}"  # whatever the folder is called
    table = trials(scores, agent=model.name, condition=condition)
    overall = rate(table.correct)
    groups = table.groupby("configuration", sort=False).correct
    parts = {name: rate(correct) for name, correct in groups}
    write_trials(options.out / "trials.csv", table)
    write_summary(
        options.out / "summary.json",
        figures=asdict(overall) | {"configurations": parts, "training": model.training},
        settings=options,
        seed=options.seed,
        data_fingerprint=source.fingerprint,
        seconds=time.perf_counter() - began,
    )
    print(f"{model.name} on {condition} ({options.split}): {overall}")
    for name, figure in parts.items():
        print(f"  {name:<8} {figure}")
    print(f"Trials and summary are in {options.out}.")
