"""Reads items as pictures. Only npz files and stores load torch.

items = read_items("mars-ib/images.zip")
by_name = {item.name: item for item in items}
by_name[mars_name(row.item, row.shape_set, row.distractor)]  # for a row of data.csv
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cogmodels.errors import UserError
from copinet.pictures.layouts import Readers, mars_name, picture_readers
from copinet.pictures.record import PictureItem
from omniglot.files import open_files

__all__ = ["PictureItem", "holds_problems", "mars_name", "open_items", "read_items"]

MAX_BYTES = 2**32  # of the panels that `read_items` holds: 10,000 RAVEN problems

_MARS_ZIP = "images.zip"  # beside MaRs-IB's tables


def read_items(path: str | Path, names: Iterable[str] | None = None) -> list[PictureItem]:
    """All the items in a folder, zip or store, or those with these names, in that order.

    MaRs-IB's items are named by `mars_name`, and all others by their path below `path`.
    """
    items, size = [], 0
    with open_items(path) as readers:
        wanted = list(readers if names is None else names)
        if missing := [name for name in wanted if name not in readers]:
            raise UserError(
                f"{path}: has no item {missing[0]}. Its items are named like {next(iter(readers))}."
            )
        for name in wanted:
            items.append(item := readers[name]())
            channels = 3 if item.context.strides[-1] else 1  # grey panels are views
            size += (item.context.size + item.options.size) // 3 * channels
            if size > MAX_BYTES:
                raise UserError(f"{path}: its items take over {MAX_BYTES >> 30} GB. Give fewer.")
    return items


@contextmanager
def open_items(path: str | Path) -> Iterator[Readers]:
    """For each item's name, a function that reads it. Nothing is decoded until then."""
    path = Path(path)
    if holds_problems(path):
        from copinet.pictures.raven import problem_readers

        yield problem_readers(path)
        return
    with open_files(path) as files:
        if readers := picture_readers(path, files):
            yield readers
            return
    if not (path / _MARS_ZIP).is_file():
        raise UserError(
            f"{path}: holds no items. Give MaRs-IB's pictures, a folder of npz files, or a folder "
            "for each item with matrix.png and a picture of each option."
        )
    with open_items(path / _MARS_ZIP) as readers:
        yield readers


def holds_problems(path: Path) -> bool:
    """Whether this is a store or a folder of npz files, rather than pictures."""
    patterns = (
        "panels.u8",
        "[!.]*.npz",
        "*/[!.]*.npz",
        "*/**/[!.]*.npz",
    )  # the first three see links
    return path.is_dir() and any(next(path.glob(each), None) for each in patterns)
