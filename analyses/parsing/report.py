"""The table of agreement, and the figures."""

from pathlib import Path

import numpy as np
import pandas as pd

from analyses.intervals import clustered_mean, draw_intervals
from analyses.parsing.agreement import MEASURES
from analyses.parsing.experiment import MODEL, PERSON, WALK, Case
from analyses.text import estimate, table
from bpl.pictures import draw_image, draw_parse, draw_strokes, panel, sheet
from cogmodels import style

COLOURS = {MODEL: style.MEASURED, PERSON: style.PEOPLE, WALK: "0.3"}
SHOWN_CHARACTERS, SHOWN_PEOPLE, SHOWN_PROGRAMS = 6, 4, 5


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Each agent's agreement with the drawer, then the model's lead on the same drawings."""
    by_agent = {agent: rows.reset_index() for agent, rows in scores.groupby("agent", sort=False)}
    characters, measures = by_agent[MODEL]["character"], list(MEASURES)
    values = {agent: rows[measures] for agent, rows in by_agent.items()}
    for other in (PERSON, WALK):
        values[f"{MODEL} less {other.lower()}"] = values[MODEL] - values[other]
    return pd.DataFrame(
        {"agent": agent, "measure": measure, "n": own[measure].count()}
        | clustered_mean(own[measure], characters, "percent")
        for agent, own in values.items()
        for measure in MEASURES
    )


def in_words(summary: pd.DataFrame, title: str) -> str:
    rows = [("", *MEASURES.values()), ("Drawings", *map(str, summary["n"][: len(MEASURES)]))]
    for agent, own in summary.groupby("agent", sort=False):
        sign = "" if agent in COLOURS else "+"
        rows.append((agent, *(estimate(v, low, high, sign) for v, low, high in _estimates(own))))
    note = "Intervals are 95%, from resampling characters. Chance is 50 for direction and order."
    return "\n".join([f"Agreement with the drawer, %: {title}", "", *table(rows), "", note])


def save_agreement(path: Path, summary: pd.DataFrame, title: str) -> None:
    with style.figure_at(path, 9, 1.9) as figure:
        figure.set_layout_engine("constrained")
        figure.suptitle(f"Parses against pen traces: {title}", size=10)
        figure.supxlabel("Agreement with the drawer (%), with 95% interval", size=8)
        for ax, measure in zip(
            figure.subplots(1, len(MEASURES), sharey=True), MEASURES, strict=True
        ):
            own = summary[(summary["measure"] == measure) & summary["agent"].isin(COLOURS)]
            draw_intervals(ax, list(COLOURS), _estimates(own), list(COLOURS.values()))
            ax.set(xlim=(0, 100), title=f"{MEASURES[measure]} (n = {own['n'].iloc[0]:,})")


def save_parses(path: Path, cases: list[Case], model: str) -> None:
    """Cases at even steps through the list, so that none is picked for its looks."""
    count = min(len(cases), SHOWN_CHARACTERS)
    shown = [cases[(2 * n + 1) * len(cases) // (2 * count)] for n in range(count)]
    title = (
        f"An image, how people drew its character, and the best programs of {model}. "
        "Strokes are numbered in order and begin at the dots."
    )
    with sheet(path, count, SHOWN_PEOPLE + SHOWN_PROGRAMS + 1.6, title) as figure:
        for row, case in enumerate(shown):
            name = style.shorten(case.drawing.alphabet.replace("_", " "), 20)
            draw_image(panel(figure, row, 0, name), case.drawing.image)
            for n, one in enumerate([case.drawing, *case.others][:SHOWN_PEOPLE]):
                ax = panel(figure, row, 1.3 + n, "another person" if n else "its drawer")
                draw_strokes(ax, one.image, [stroke[:, :2] for stroke in one.strokes or ()])
            for rank, weight in enumerate(case.posterior.weights[:SHOWN_PROGRAMS]):
                ax = panel(figure, row, 1.6 + SHOWN_PEOPLE + rank, f"model, weight {weight:.2f}")
                draw_parse(ax, case.posterior, rank)


def _estimates(rows: pd.DataFrame) -> np.ndarray:  # [rows, 3]
    return rows[["percent", "percent_low", "percent_high"]].to_numpy()
