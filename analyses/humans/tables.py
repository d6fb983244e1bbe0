"""Tables of text, from files as Excel, R and jsPsych save them."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import chain, islice
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd
from tqdm import tqdm

from cogmodels.errors import UserError
from cogmodels.trials import unescaped

SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_ROWS = 10_000_000
_SEPARATORS = ",;\t| "
_HEAD = 50  # rows among which the header must be
_ADVICE = "Save it as CSV (UTF-8) or .xlsx, with a row of column names."
_NO_HEADER = "no row names the columns that are needed, or it is in UTF-16 (Excel's Unicode text)"

Row = Sequence[str]


def read_table(*paths: str | Path, expect: Collection[str] = ()) -> pd.DataFrame:
    """The rows of these files, and of the tables in these folders, with every cell as text.

    The header is the row with most of the `expect`ed names or, without them, the fullest one.
    Columns are named by `column_name`. One that a file lacks is NaN in that file's rows. The
    index is each row's file and number, for `place`.
    """
    names, clean = set(map(column_name, expect)), cache(cell_text)
    groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for file in tqdm(_files(paths), "Reading", leave=False, delay=5):
        rows = _sheet_rows(file, names) if file.suffix.lower() == ".xlsx" else _rows(file, names)
        try:
            header, body = _parse(file, rows, names, clean)
            groups[header] += islice(body, MAX_ROWS + 1)
        except csv.Error as error:
            raise UserError(f"{file}: has a broken quotation ({error}). {_ADVICE}") from error
        if sum(map(len, groups.values())) > MAX_ROWS:
            raise UserError(f"{file}: takes the table past {MAX_ROWS:,} rows. Give fewer.")
    if not any(groups.values()):
        raise UserError(f"{paths[0]}: has no rows below its header.")
    tables = []
    for header, found in groups.items():
        table = pd.DataFrame(found, columns=["<file>", "<row>", *header], dtype=object)
        table = table.loc[:, ~table.columns.duplicated() & (table.columns != "")]
        tables.append(table.set_index(["<file>", "<row>"]).rename_axis(["file", "row"]))
    return pd.concat(tables)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A table from Python in the form that `read_table` gives."""
    table = frame.astype(str).astype(object).where(frame.notna(), "")
    rows = [["the table"], range(1, len(table) + 1)]
    table.index = pd.MultiIndex.from_product(rows, names=["file", "row"])
    return table.rename(columns=lambda name: column_name(str(name)))


def column_name(text: str) -> str:
    """`Item ID`, `item.id` and `item_id` are one name."""
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def place(rows: pd.DataFrame | pd.Series) -> str:
    """Where the first of these rows is, for a message."""
    return "{}, row {}".format(*rows.index[0])


def cell_text(cell: str) -> str:
    """What `read_table` makes of a cell."""
    return unescaped(unicodedata.normalize("NFC", cell).strip())


def _files(paths: Iterable[str | Path]) -> list[Path]:
    files = []
    for path in map(Path, paths):
        if not path.exists():
            raise UserError(f"{path}: no such file or folder.")
        found = [path]
        if path.is_dir():
            visible = (file for file in path.iterdir() if not file.name.startswith((".", "~$")))
            found = sorted(file for file in visible if file.suffix.lower() in SUFFIXES)
        if not found:
            raise UserError(f"{path}: holds no {', '.join(SUFFIXES)} file.")
        files += found
    return list({file.resolve(): file for file in files}.values())


def _header(head: Sequence[Row], names: set[str]) -> tuple[int, int]:
    """How much the likeliest row looks like a header, and its position."""

    def likeness(row: Row) -> int:
        if names:
            return len(names.intersection(map(column_name, row)))
        return sum(map(bool, row[1:]))  # R leaves its first column unnamed

    scores = [likeness(row) for row in head] or [0]
    return max(scores), scores.index(max(scores))


def _rows(file: Path, names: set[str]) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # jsPsych may save a whole picture in a cell
    with file.open(encoding="utf-8-sig", errors="backslashreplace", newline="") as text:
        head = list(islice(text, _HEAD))
        separator = max(
            _SEPARATORS if names else _SEPARATORS.strip(" "),
            key=lambda each: _header(list(csv.reader(head, delimiter=each)), names)[0],
        )
        yield from csv.reader(
            chain(head, text), delimiter=separator, skipinitialspace=True, strict=True
        )


def _sheet_rows(file: Path, names: set[str]) -> Iterator[Row]:
    import openpyxl  # slow to load

    try:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (BadZipFile, KeyError, ValueError) as error:
        raise UserError(f"{file}: is not an Excel workbook. {_ADVICE}") from error

    def rows(title: str) -> Iterator[Row]:
        book[title].reset_dimensions()  # some programs state a size that cuts rows off
        for row in book[title].values:
            yield ["" if cell is None else str(cell) for cell in row]

    with closing(book):
        titles = [sheet.title for sheet in book.worksheets]
        scores = [_header(list(islice(rows(title), _HEAD)), names)[0] for title in titles]
        best = [title for title, score in zip(titles, scores, strict=True) if score == max(scores)]
        if len(best) > 1 and max(scores):
            raise UserError(f"{file}: the sheets {best[0]} and {best[1]} both fit. Keep one.")
        yield from rows(best[0])


def _parse(
    file: Path, rows: Iterator[Row], names: set[str], clean: Callable[[str], str]
) -> tuple[tuple[str, ...], Iterator[Row]]:
    head = list(islice(rows, _HEAD))
    likeness, start = _header(head, names)
    if not likeness:
        raise UserError(f"{file}: {_NO_HEADER}. {_ADVICE}")
    titles, below = tuple(map(clean, head[start])), [row for row in head[start + 1 :] if any(row)]
    header = tuple(map(column_name, titles))
    if twice := [name for name in names if header.count(name) > 1]:
        raise UserError(f"{file}: has two columns called {twice[0]}. Rename one.")
    if below and all(len(row) == len(header) + 1 and row[-1] for row in below):
        header = ("", *header)  # R's write.table gives its row names no heading

    def body() -> Iterator[tuple]:
        name, width = str(file), len(header)
        after = width > 1  # joined files repeat their header, perhaps after a byte-order mark
        for number, row in enumerate(chain(head[start + 1 :], rows), start + 2):
            cells = tuple(map(clean, row))
            if any(cells[width:]):
                raise UserError(
                    f"{file}, row {number}: has more cells than there are column names. "
                    "Put quotes around a cell that holds the separator."
                )
            if any(cells) and cells[after:] != titles[after:]:
                yield name, number, *cells[:width], *[""] * (width - len(cells))

    return header, body()
