"""The learning curve, as a table and a picture."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.ticker import EngFormatter, PercentFormatter

from cogmodels.storage import atomic_path
from cogmodels.style import MEASURED, PUBLISHED, figure_at


def save_curve(
    out: Path, rows: list[dict[str, Any]], title: str, *, unit: str, chance: float
) -> None:
    curve = pd.DataFrame(rows)
    with atomic_path(out / "curve.csv") as temporary:
        curve.to_csv(temporary, index=False)
    with figure_at(out / "curve.png", 7, 2.6) as figure:
        left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.3})
        labels = "Training, since the last point", f"Validation, n = {curve.val_n[0]:,}"
        for axes, measure in [(left, "loss"), (right, "accuracy")]:
            for split, label, colour in zip(
                ("train", "val"), labels, (PUBLISHED, MEASURED), strict=True
            ):
                axes.plot(curve.problems, curve[f"{split}_{measure}"], ".-", c=colour, label=label)
            axes.set(xlabel=f"Training {unit} seen", ylabel=measure.capitalize(), xlim=(0, None))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        band = curve.problems, curve.val_low, curve.val_high
        right.fill_between(*band, color=MEASURED, alpha=0.2, linewidth=0, label="95% interval")
        right.axhline(chance, color="black", linewidth=0.6, linestyle=":", label="Chance")
        right.set_ylim(0, 1)
        right.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(
            *right.get_legend_handles_labels(),
            loc="upper center",
            bbox_to_anchor=(0.5, -0.06),
            ncols=4,
        )
        figure.suptitle(title, size=9)
