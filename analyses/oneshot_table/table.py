"""The table of errors, and its figure."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from analyses import published
from analyses.intervals import clustered_mean, draw_intervals, draw_published
from analyses.oneshot_table.options import ROWS
from analyses.text import estimate, table
from cogmodels import style
from cogmodels.stats import rate


def error_table(
    trials: dict[str, pd.DataFrame], titles: dict[str, str], *, comparable: bool
) -> pd.DataFrame:
    """Percent wrong, and the difference from the first model on the same trials.

    Published errors are given only beside the trials on which they were measured.
    """
    errors = {row.agent: row.percent for row in published.ONE_SHOT_ERRORS if comparable}
    first, rows = next(iter(trials.values())), []
    for name, own in trials.items():
        worse = 100 * (first["correct"] - own["correct"]).mask([own is first] * len(own))
        rows.append(
            {"model": titles[name]}
            | asdict(rate(own["correct"] == 0))
            | clustered_mean(worse, own["run"], "difference")
            | {"published": errors.get(ROWS[name].published or "")}
        )
    return pd.DataFrame(rows).astype({"published": float}).rename(columns={"count": "wrong"})


def in_words(errors: pd.DataFrame, data: str) -> str:
    rows = [("Model", "Wrong", "Error, %", f"Less that of {errors['model'][0]}", "Published")]
    rows += [
        (
            row.model,
            f"{row.wrong} of {row.n}",
            estimate(row.percent, row.low, row.high),
            estimate(row.difference, row.difference_low, row.difference_high, "+"),
            "" if pd.isna(row.published) else f"{row.published:.1f}",
        )
        for row in errors.itertuples()
    ]
    notes = ["Intervals are 95%: Wilson's for errors, and from resampling runs for differences."]
    if errors["published"].notna().any():
        notes += [
            f"Published by {published.LAKE_2015}, with {published.PEOPLE.percent} for people.",
            "Their BPL learned from 30 alphabets, and their lesions and networks differ in detail.",
        ]
    return "\n".join([f"One-shot error on {data}", "", *table(rows), "", *notes])


def save_figure(path: Path, errors: pd.DataFrame, data: str) -> None:
    with style.figure_at(path, 5, 1 + 0.3 * len(errors)) as figure:
        ax = figure.subplots()
        estimates = errors[["percent", "low", "high"]].to_numpy()
        draw_intervals(ax, list(errors["model"]), estimates, [style.MEASURED] * len(errors))
        if errors["published"].notna().any():
            ax.plot([], "o-", color=style.MEASURED, markersize=4.5, label="Measured here")
            draw_published(ax, errors["published"], "Published")
            ax.axvline(
                published.PEOPLE.percent,
                color=style.PEOPLE,
                linestyle="--",
                linewidth=1,
                label="People (published)",
            )
            ax.legend(loc="upper right", frameon=True, framealpha=1)
        ax.set_xlim(0, min(100, 1.12 * errors["high"].max()))
        ax.set_xlabel(f"Error (%), with 95% interval; n = {errors['n'][0]:,}")
        ax.set_title(f"One-shot classification on {data}", loc="left")
