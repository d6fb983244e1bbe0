"""python -m copinet solve"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import tyro

from copinet.networks.settings import Device, Precision
from copinet.problems.settings import Distraction, Distractors, FamilyName, Stream


@dataclass(frozen=True)
class Solve:
    """Draw one problem with the probability that a model gives each option."""

    # A problem's npz file. By default, a generated test problem.
    problem: Annotated[tyro.conf.Positional[Path | None], tyro.conf.arg(metavar="FILE")] = None
    # rowcontrast, copinet-raven, copinet-fair, or the model.safetensors of a training run.
    model: str = "rowcontrast"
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

    import numpy as np
    import torch
    from scipy.special import softmax

    from cogmodels.runtime import write_summary
    from cogmodels.style import shorten
    from cogmodels.trials import write_trials
    from copinet.evaluate import score, trials
    from copinet.networks.devices import choose_device, choose_precision
    from copinet.networks.models import load_model
    from copinet.problems.families import FAMILIES
    from copinet.problems.files import read_problem
    from copinet.problems.settings import PUBLISHED_SIDE
    from copinet.problems.sources import file_source, generated_source, select
    from copinet.solution import save_solution

    began, device = time.perf_counter(), choose_device(options.device)
    options = replace(options, precision=choose_precision(device, options.precision))
    model = load_model(options.model, device)
    if options.problem:
        panels, condition = read_problem(options.problem).panels, options.problem.name
        source = file_source(options.problem)
    else:
        stream = Stream(
            "test", options.seed, options.distractors, options.family, options.distraction
        )
        family = FAMILIES[stream.family]
        number = np.array([options.seed % family.turns])
        problem = family.generate(stream, torch.from_numpy(number))
        panels = family.render(problem, PUBLISHED_SIDE)[0].numpy()
        source, condition = select(generated_source(stream), number), stream.label
    scores = score(model.network, source, precision=options.precision)
    probabilities, answer = softmax(scores.options[0]), int(scores.answers[0])
    title = f"{shorten(model.name, 45)}\n{scores.configurations[0]}: {shorten(condition, 50)}"
    save_solution(options.out / "solution.png", panels, answer, probabilities, title)
    write_trials(options.out / "trials.csv", trials(scores, agent=model.name, condition=condition))
    write_summary(
        options.out / "summary.json",
        figures={"probabilities": probabilities, "answer": answer},
        settings=options,
        seed=options.seed,
        data_fingerprint=source.fingerprint,
        seconds=time.perf_counter() - began,
    )
    print(
        f"{model.name} on {condition}: it chooses option {probabilities.argmax()} "
        f"({probabilities.max():.1%}); the answer is {answer}. See {options.out / 'solution.png'}."
    )
