"""BPL's measured results: one-shot errors, parses against pen traces, and the machine judge."""

from pathlib import Path

import pandas as pd

from analyses.figures.exhibit import Exhibit, Inputs
from analyses.oneshot_table.table import save_figure
from analyses.parsing.agreement import MEASURES
from analyses.parsing.report import COLOURS, save_agreement
from analyses.published import LAKE_2015, PEOPLE
from analyses.text import estimate
from analyses.turing.options import TITLES
from analyses.turing.report import save_judge
from analyses.turing.tasks import ORIGINAL
from cogmodels.stats import rounded


def oneshot(path: Path, inputs: Inputs) -> Exhibit:
    run = inputs.runs["oneshot_table"]
    errors, data = run.table("errors"), run.summary()["figures"]["data"]
    save_figure(path, errors, data)
    first = errors.model[0]
    text = pd.DataFrame(
        {
            "Model": errors.model,
            "Wrong": errors.wrong.astype(str),
            "Our error": [estimate(row.percent, row.low, row.high) for row in errors.itertuples()],
            f"Less that of {first}": _cells(errors, "difference", "+"),
            "Published": errors.published.map(rounded),
        }
    )
    caption = (
        f"Error (%) in classifying from one example of each class, on {data} (n = {errors.n[0]:,} "
        "trials). Intervals are 95%: Wilson's for errors, and from resampling runs for differences."
    )
    if errors.published.count():
        caption += (
            f" Published errors are by {LAKE_2015}, who give {PEOPLE.percent} for people. Their "
            "BPL learned from 30 alphabets, or from five beside small1 and small2, and their "
            "lesions and networks differ from ours. Of ours, only BPL has the learned likelihood."
        )
    return Exhibit(caption, errors, text)


def agreement(path: Path, inputs: Inputs) -> Exhibit:
    run = inputs.runs["parsing"]
    rows, alphabets = run.table("agreement"), run.summary()["figures"]["libraries"]
    save_agreement(path, rows, f"{rows.model[0]}, on {len(alphabets)} unseen alphabets")
    lines = [["Drawings", *(f"{n:,}" for n in rows.n[: len(MEASURES)])]]
    for agent, own in rows.groupby("agent", sort=False):
        lines.append([agent, *_cells(own, "percent", "" if agent in COLOURS else "+")])
    return Exhibit(
        f"Agreement (%) with the drawer's own pen trace, for {rows.n.max():,} drawings of "
        f"{len(alphabets)} alphabets, each parsed with a library that has not seen it. Another "
        "person drew the same character without seeing this image. Intervals are 95%, from "
        "resampling characters. Chance is 50 for direction and order.",
        rows,
        pd.DataFrame(lines, columns=["", *MEASURES.values()]),
    )


def judge(path: Path, inputs: Inputs) -> Exhibit:
    run = inputs.runs["turing"]
    rows, data = run.table("judge"), run.summary()["figures"]["data"]
    save_judge(path, rows, data)
    text = pd.DataFrame(
        {
            "Task": rows.task.map(TITLES).mask(rows.task.duplicated(), ""),
            "Drawn by": rows.model,
            "n": rows.n.map("{:,}".format),
            "Classifier right": _cells(rows, "percent"),
        }
    )
    original = f" {ORIGINAL} is the model of {LAKE_2015}, whose drawings our classifier judged."
    return Exhibit(
        f"How often (%) a classifier tells a model's drawings from people's, on {data}; 50 means "
        "that it cannot. It is a stand-in: these are not the identification levels of human "
        "judges. Our drawing was tuned against it, on background alphabets. Intervals are 95%, "
        "from resampling whole characters, alphabets or grids."
        + original
        * (ORIGINAL in set(rows.model)),
        rows,
        text,
    )


def _cells(rows: pd.DataFrame, name: str, sign: str = "") -> list[str]:
    ends = zip(rows[name], rows[f"{name}_low"], rows[f"{name}_high"], strict=True)
    return [estimate(value, low, high, sign) for value, low, high in ends]
