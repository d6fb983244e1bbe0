"""What a command leaves in its folder about the pictures that it was given."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from cogmodels import style
from cogmodels.errors import UserError
from cogmodels.trials import write_trials
from omniglot.batch import Batch
from omniglot.images import write_image
from omniglot.intake.seen import Seen
from omniglot.intake.style import IMAGE_SIZE

SEEN, TABLE = "seen", "seen.csv"
_SHEET, _MOST_SHOWN, _ACROSS = "sheet.png", 40, 4
_PITCH = 250, 140  # pixels of the canvas from one pair to the next: across, down


def output_stems(stems: Sequence[str]) -> list[str]:
    """A name for each file's results: its stem, numbered if two files have the same."""
    if len({stem.casefold() for stem in stems}) == len(stems):
        return list(stems)
    return [f"{n}-{stem}" for n, stem in enumerate(stems, start=1)]


def save_record(out: Path, batch: Batch) -> dict[str, int]:
    """Unless all are untouched, write each treatment and changed image. Returns the counts."""
    for earlier in [*out.glob(f"{SEEN}/*.{SEEN}.png"), out / SEEN / _SHEET, out / TABLE]:
        earlier.unlink(missing_ok=True)  # it would pass for one of these
    changed = {name: seen for name, seen in batch.seen.items() if seen.treatment != "untouched"}
    stems = output_stems([PurePath(name).stem for name in changed])
    files = {name: f"{SEEN}/{stem}.{SEEN}.png" for name, stem in zip(changed, stems, strict=True)}
    for name, file in files.items():
        write_image(out / file, changed[name].image)
    if changed:
        _save_sheet(out / SEEN / _SHEET, changed)
    rows: list[tuple[str, str, str | None, str | None]]
    rows = [(name, seen.treatment, files.get(name), None) for name, seen in batch.seen.items()]
    rows += [(name, "refused", None, reason) for name, reason in batch.refused.items()]
    if changed or batch.refused:
        table = pd.DataFrame(rows, columns=["image", "treatment", "seen", "reason"])
        write_trials(out / TABLE, table)
    return dict(Counter(row[1] for row in rows))


def notes(out: Path, batch: Batch) -> list[str]:
    """For the terminal: where to see the changed images, and each refusal."""
    changed = sum(seen.treatment != "untouched" for seen in batch.seen.values())
    place = (
        f"Brought {changed:,} image{'s' * (changed > 1)} to the canvas: see {out / SEEN / _SHEET}"
    )
    return [place] * bool(changed) + [f"refused: {reason}" for reason in batch.refused.values()]


def check_complete(out: Path, batch: Batch) -> None:
    """Once the rest is done, let no script take the results for whole."""
    if batch.refused:
        raise UserError(
            f"Refused {len(batch.refused):,} of {len(batch.refused) + len(batch.seen):,} images "
            f"and finished without them. {out / TABLE} gives the reasons."
        )


def _save_sheet(path: Path, changed: dict[str, Seen]) -> None:
    shown = list(changed.items())[:_MOST_SHOWN]
    width, height = _ACROSS * _PITCH[0], -(-len(shown) // _ACROSS) * _PITCH[1]
    title = "Each picture (left) and what the model saw (right)."
    if len(shown) < len(changed):
        title += f" First {len(shown)} of {len(changed):,}."
    with style.figure_at(path, width / 125, height / 125) as figure:
        figure.text(0, 1 + 8 / height, title)
        for n, (name, seen) in enumerate(shown):
            left, top = n % _ACROSS * _PITCH[0], height - n // _ACROSS * _PITCH[1]
            for shift, pixels in (0, seen.thumbnail), (IMAGE_SIZE + 5, 255 * ~seen.image):
                corner = (left + shift) / width, (top - IMAGE_SIZE) / height
                ax = figure.add_axes((*corner, IMAGE_SIZE / width, IMAGE_SIZE / height))
                ax.imshow(np.asarray(pixels), cmap="gray", vmin=0, vmax=255)
                ax.set(xticks=[], yticks=[])
                ax.spines[:].set(visible=True, color="0.7", linewidth=0.5)
            caption = f"{style.shorten(name, 26)}, {seen.treatment}"
            figure.text(left / width, (top - IMAGE_SIZE - 14) / height, caption, size=6.5)
