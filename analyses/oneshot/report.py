"""What the command prints."""

from collections.abc import Sequence
from pathlib import Path

from analyses.oneshot.data import Benchmark
from analyses.oneshot.results import Result
from analyses.oneshot.sheet import MAX_ERRORS
from analyses.published import ONE_SHOT_ERRORS, ONE_SHOT_TRIALS
from analyses.text import span, table
from cogmodels.stats import Rate, rounded


def error_tables(result: Result) -> str:
    """Error by run and overall, then the published errors."""
    rates = [*result.by_run.items(), ("Overall", result.overall)]
    measured = [(name, *_cells(rate)) for name, rate in rates]
    published = [
        (row.agent, f"{rounded(row.percent)}%", span(*row.interval), row.source)
        for row in ONE_SHOT_ERRORS
    ]
    lines = [
        f"{result.model} on {result.data}",
        "",
        *table([("Run", "Wrong", "Error", "95% interval"), *measured], "<>>>"),
        "",
        f"Guessing would give {rounded(result.chance_percent)}%. "
        "Intervals are Wilson's, over trials.",
    ]
    if result.interval_over_runs:
        lines.append(f"Resampling whole runs gives {span(*result.interval_over_runs)} overall.")
    lines += ["", f"Published, on the {ONE_SHOT_TRIALS} official trials (intervals from that n)"]
    if not result.comparable:
        lines.append("NOT COMPARABLE with the error above, which is not on that set of trials.")
    lines += ["", *table([("Agent", "Error", "95% interval", "Source"), *published], "<>><")]
    return "\n".join(lines)


def closing(benchmark: Benchmark, result: Result, out: Path, pages: Sequence[Path]) -> str:
    """The result in one line, and where the files are."""
    wrong, percent, interval = _cells(result.overall)
    sheets = pages[0].name if len(pages) == 1 else f"{pages[0].name} to {pages[-1].name}"
    lines = [
        "",
        f"{result.model} on {result.data}: {wrong} wrong, {percent} (95% interval {interval}).",
        f"Wrote trials.csv, summary.json, oneshot.png and {sheets} in {out}",
    ]
    if result.overall.count > MAX_ERRORS:
        lines.append(f"The sheets show the first {MAX_ERRORS} errors; trials.csv has them all.")
    if benchmark.generated:
        lines += [
            "",
            "No person drew these characters. For the real benchmark, which downloads the",
            "official Omniglot runs if they are missing, run:",
            "",
            "    python -m analyses.oneshot",
        ]
    return "\n".join(lines)


def unlabelled_note(benchmark: Benchmark) -> str | None:
    names = [name for run in benchmark.runs for name in run.unlabelled]
    if not names:
        return None
    others = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return f"note: left out {names[0]}{others}, which class_labels.txt does not name."


def _cells(rate: Rate) -> tuple[str, str, str]:
    return f"{rate.count} of {rate.n}", f"{rounded(rate.percent)}%", span(rate.low, rate.high)
