"""The page that shows every figure and table. It loads nothing but the pictures beside it."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

import pandas as pd
from PIL import Image

from analyses.figures.catalogue import FIGURES, SECTIONS
from analyses.figures.exhibit import Exhibit
from analyses.figures.latex import numeric

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: white;
       max-width: 64em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2.5em; border-bottom: 1px solid #ccc }
h3 { margin: 2.5em 0 0.5em }
a { color: #0072b2 }
nav { columns: 20em }
nav a { display: block }
figure { margin: 0 }
img { max-width: 100% }
code { background: #f3f3f3; padding: 0.1em 0.3em; font-size: 0.9em; overflow-wrap: anywhere }
div { overflow-x: auto }
table { border-collapse: collapse; border-block: 2px solid; margin: 1em 0; font-size: 0.85em }
th { border-bottom: 1px solid }
th, td { padding: 0.1em 0.7em; text-align: left; white-space: nowrap }
.number { text-align: right; font-variant-numeric: tabular-nums }
.absent { border-left: 4px solid #e69f00; padding: 0.5em 1em; background: #fdf6e7 }
"""


def page(
    folder: Path,
    outcomes: Mapping[str, Exhibit | str],  # by name: the exhibit, or why there is none
    commands: Mapping[str, str],  # by name: what computed its numbers
    source: str,
) -> str:
    contents = [f'<a href="#{name}">{escape(FIGURES[name].title)}</a>' for name in outcomes]
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>Figures of cogmodels</title>\n<style>{_STYLE}</style>",
        "<h1>Figures of cogmodels</h1>",
        f"<p>Drawn from the shipped models and {escape(source)}. Values marked as published are "
        "other people's; all others were measured with cogmodels.</p>",
        "<nav>",
        *contents,
        "</nav>",
    ]
    for heading, section in SECTIONS.items():
        names = [name for name in section if name in outcomes]
        parts += [f"<h2>{escape(heading)}</h2>"] * bool(names)
        for name in names:
            parts.append(f'<h3 id="{name}">{escape(section[name].title)}</h3>')
            if isinstance(outcome := outcomes[name], str):
                parts.append(f'<p class="absent">{_with_code(outcome)}</p>')
            else:
                parts += _shown(folder / name, outcome, commands.get(name))
    return "\n".join([*parts, "</html>\n"])


def _shown(path: Path, exhibit: Exhibit, command: str | None) -> list[str]:
    name, kinds = path.name, {"pdf": "PDF", "png": "PNG"}
    if exhibit.table is not None:
        kinds |= {"csv": "CSV", "tex": "LaTeX"}
    links = ", ".join(f'<a href="{name}.{kind}">{words}</a>' for kind, words in kinds.items())
    with Image.open(path.with_suffix(".png")) as image:
        width = round(0.55 * image.width)  # the same size of letters in all
    return [
        f'<figure><img src="{name}.png" width="{width}" alt="{escape(FIGURES[name].title)}">',
        f"<figcaption>{escape(exhibit.caption)}</figcaption></figure>",
        "" if exhibit.table is None else _table(exhibit.table),
        f"<p>{links}.{_with_code(f' Computed by `{command}`') if command else ''}</p>",
    ]


def _table(table: pd.DataFrame) -> str:
    classes = [' class="number"' * right for right in numeric(table)]

    def row(cells: Iterable[str], tag: str) -> str:
        pairs = zip(classes, cells, strict=True)
        return "<tr>" + "".join(f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in pairs)

    rows = [row(table.columns, "th"), *(row(each, "td") for each in table.itertuples(index=False))]
    return "\n".join(["<div><table>", *rows, "</table></div>"])


def _with_code(text: str) -> str:
    return re.sub("`(.+?)`", r"<code>\1</code>", escape(text))
