"""python -m benchmarks.commands: time and memory of every command and main function."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tyro

from benchmarks.inputs import provide
from benchmarks.measuring import Measured, measure
from benchmarks.rows import OFFICIAL, ROOT, ROWS, Row, Size, every_command
from cogmodels.runtime import hardware, versions

REPEATS = 3  # of --help, and of a function at its small size
HELP = "help"


@dataclass(frozen=True)
class Options:
    """Print Markdown tables of wall time and peak memory, with no work cached. Needs Linux.

    A command runs once, and is timed from the start of its process. A function is timed once warm:
    the median of three calls at the small size, and one at the large. Memory is the sum over all
    processes. A row that fails says why, and the exit status is then 1.
    """

    # Only rows whose name contains one of these, as in 'bpl parse' copinet help.
    only: tuple[str, ...] = ()
    # Leave out the large sizes.
    small: bool = False
    # Add BPL on the 400 official trials, with the compilation of its kernels.
    official: bool = False

    def wants(self, name: str) -> bool:
        return not self.only or any(part in name for part in self.only)


def command_line(row: Row, size: Size) -> list[str]:
    return ["-m", *row.name.partition(",")[0].split(), *size.text.split(), "--out", "out"]


def _run(arguments: list[str], folder: Path, *, compiles: bool = False) -> Measured:
    shutil.rmtree(folder / "out", ignore_errors=True)
    with tempfile.TemporaryDirectory() as empty:
        variables = {"COGMODELS_CACHE": f"{empty}/work", "PYTHONPATH": str(ROOT)}
        variables |= {"NUMBA_CACHE_DIR": f"{empty}/kernels"} if compiles else {}
        return measure(arguments, folder, variables)


def _compiled_since(moment: float) -> bool:
    own = os.environ.get("NUMBA_CACHE_DIR")
    files = Path(own).rglob("*.nbc") if own else ROOT.glob("[!.]*/**/__pycache__/*.nbc")
    return any(file.stat().st_mtime > moment for file in files)


def _command_cells(row: Row, sizes: list[Size], folder: Path) -> Iterator[str]:
    for size in sizes:
        yield size.label
        provide(size.text, folder)
        began = time.time()
        found = _run(command_line(row, size), folder, compiles=row.compiles)
        if not row.compiles and _compiled_since(began):
            found = _run(command_line(row, size), folder)
        if size.keep:
            (folder / "out").rename(folder / size.keep)
        yield from (f"{found.seconds:.1f}", f"{found.gigabytes:.2f}")


def _function_cells(row: Row, sizes: list[Size], folder: Path) -> Iterator[str]:
    calls = [row.small.text] * (1 + REPEATS) + [size.text for size in sizes[1:]]
    provide(" ".join(calls), folder)
    timed = [f"print(timeit.timeit(lambda: {call}, 'gc.enable()', number=1))" for call in calls]
    found = _run(["-c", "\n".join(["import timeit", row.imports, *timed])], folder)
    seconds = [float(line) for line in found.printed.split()]
    medians = statistics.median(seconds[1 : 1 + REPEATS]), seconds[-1]
    for size, median in zip(sizes, medians, strict=False):
        yield from (size.label, f"{median:.3f}", f"{found.gigabytes:.2f}" * (size is sizes[-1]))


def _help_cells(command: str, folder: Path) -> Iterator[str]:
    runs = [_run(["-m", *command.split(), "--help"], folder) for _ in range(REPEATS)]
    yield f"{statistics.median(each.seconds for each in runs):.2f}"


def _print_table(heading: list[str], lines: list[tuple[list[str], Iterator[str]]]) -> bool:
    """Each line has its first cells, and the work that gives the rest. Returns whether all ran."""
    whole = True
    if lines:
        print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for cells, rest in lines:
        try:
            for cell in rest:
                cells.append(cell)
        except Exception as error:  # whatever it is, the other rows go on
            whole = False
            cells.append(f"FAILED: {error}".replace("|", "\\|"))
        print(f"| {' | '.join(cells + [''] * (len(heading) - len(cells)))} |", flush=True)
    return whole


def _first_cells(row: Row) -> list[str]:
    name, comma, note = row.name.partition(",")
    return [f"`{name}`{comma}{note}", row.usual]


def main() -> None:
    options, started = tyro.cli(Options, prog="python -m benchmarks.commands"), time.perf_counter()
    rows = [row for row in ROWS if options.wants(row.name)] + [OFFICIAL] * options.official
    helps = [name for name in every_command() if options.wants(name) or HELP in options.only]
    if not rows and not helps:
        sys.exit(f"--only: no row's name contains {' or '.join(options.only)}.")
    print(hardware(), versions(), sep="\n")
    columns = ["Usual size", "Small", "Seconds", "GB", "Large", "Seconds", "GB"]
    with tempfile.TemporaryDirectory() as name:
        folder, commands, functions = Path(name), [], []
        for row in rows:
            sizes = [row.small, row.large] if row.large and not options.small else [row.small]
            if row.imports:
                functions.append((_first_cells(row), _function_cells(row, sizes, folder)))
            else:
                commands.append((_first_cells(row), _command_cells(row, sizes, folder)))
        waits = [([f"`{each}`"], _help_cells(each, folder)) for each in helps]
        whole = [
            _print_table(["Command", *columns], commands),
            _print_table(["Function", *columns], functions),
            _print_table(["Command", "Seconds for `--help`"], waits),
        ]
    print(f"\nThe benchmark took {(time.perf_counter() - started) / 60:.1f} minutes.")
    sys.exit(not all(whole))


if __name__ == "__main__":
    main()
