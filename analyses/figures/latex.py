"""Tables for LaTeX. They need the packages booktabs and graphicx."""

import re
from collections.abc import Iterable

import pandas as pd

_SPECIAL = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # at the start of a line, these two would belong to the \\ before it
        "*": "{*}",
    }
)
_MINUS = re.compile(r"(?<![^ (])-(?=[0-9])")
_RANGE = re.compile(r"(?<=[0-9])-(?=[0-9])")


def escape(text: str) -> str:
    return _RANGE.sub("--", _MINUS.sub("$-$", text.translate(_SPECIAL)))


def numeric(table: pd.DataFrame) -> list[bool]:
    """For each column, whether it holds figures, which are set to the right."""
    return [bool(cells.str.match(r"[-+]?[0-9][0-9.,]*( |$)").any()) for _, cells in table.items()]


def latex_table(table: pd.DataFrame, caption: str, label: str) -> str:
    def line(cells: Iterable[str]) -> str:
        return "    " + " & ".join(map(escape, cells)) + r" \\"

    sides = "".join("r" if right else "l" for right in numeric(table))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}",
        r"  \centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"  \caption{{{escape(caption)}}}\smallskip",
        rf"  \label{{tab:{label}}}",
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"  \begin{{tabular}}{{@{{}}{sides}@{{}}}}",
        r"    \toprule",
        line(table.columns),
        r"    \midrule",
        *map(line, table.itertuples(index=False)),
        r"    \bottomrule",
        r"  \end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
