import json
import re
import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib import import_module
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tyro
from matplotlib.figure import Figure

import bpl
from analyses import published
from analyses.figures import making, recompute, two_way
from analyses.figures.__main__ import main
from analyses.figures.catalogue import FIGURES
from analyses.figures.characters import drawn, invented
from analyses.figures.keep import keep
from analyses.figures.latex import latex_table
from analyses.figures.results import ANALYSES, COMMITTED, Run
from analyses.intervals import draw_heat_map
from bpl.generate import hand
from bpl.inference.refit import two_way_scores
from cogmodels import cli
from cogmodels.errors import UserError
from omniglot import save_runs

DOCS = Path(__file__).parents[2] / "docs"
NEED_OMNIGLOT = {"strokes", "parses", "grids"}


def figures(*arguments, **variables):
    """Runs the command, with a hasty parser for the generative tasks. Gives what it printed."""
    hasty = bpl.ParseSettings(walks=4, shortlist=1, programs=1, fit_steps=2, type_sweeps=0)
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(StringIO()) as printed:
        patch.setattr(hand, "CLOSE_PARSE", hasty)
        patch.setattr(sys, "argv", ["figures", *map(str, arguments)])
        for name, value in variables.items():
            patch.setenv(name, str(value))
        cli.run(main)
    return printed.getvalue()


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """The whole output, on a machine without any data."""
    folder, data = tmp_path_factory.mktemp("figures"), tmp_path_factory.mktemp("no-data")
    figures("--out", folder, COGMODELS_DATA=data)
    assert not any(data.iterdir())
    return folder


def section(out, name):
    return (out / "index.html").read_text().split(f'<h3 id="{name}">')[1].split("<h3")[0]


def test_without_data_the_rest_finish_and_the_page_links_every_file(out):
    kept = Run("matrix_tables", COMMITTED / "matrix_tables").summary()["settings"]["tables"]
    not_run = {name for name, entry in FIGURES.items() if kept and {*entry.tables} - {*kept}}
    for kind in ("pdf", "png"):
        made = {each.stem for each in out.glob(f"*.{kind}")}
        assert made == FIGURES.keys() - NEED_OMNIGLOT - not_run
    links = set(re.findall(r'(?:href|src)="([^#"]+)"', (out / "index.html").read_text()))
    assert links == {each.name for each in out.glob("[!.]*")} - {"index.html"}
    assert all("load_drawings" in section(out, name) for name in NEED_OMNIGLOT)
    assert all("Not run" in section(out, name) for name in not_run)
    assert not re.search(r"\bnan\b|None", (out / "index.html").read_text())
    assert not any(b"/Type3" in each.read_bytes() for each in out.glob("*.pdf"))
    assert (out / "overview.png").stat().st_size < 200_000


def test_peoples_drawings_are_shown_with_their_credit(data_folder, tmp_path):
    figures("--out", tmp_path, "--only", *NEED_OMNIGLOT, COGMODELS_DATA=data_folder)
    assert {each.stem for each in tmp_path.glob("*.pdf")} == NEED_OMNIGLOT
    assert all("from Omniglot, by Lake" in section(tmp_path, name) for name in NEED_OMNIGLOT)


def test_our_model_has_no_identification_level(out):
    rows = pd.read_csv(out / "five-tasks.csv")
    levels = rows[rows.measure.str.contains("ID level")]
    assert levels.percent[levels.source == "published"].tolist() == [52, 59, 49, 51]
    ours = levels[levels.agent == "BPL"]
    assert ours.source.tolist() == ["not run"] * 4 and ours.percent.isna().all()
    assert "not the identification levels" in section(out, "judge")


def test_a_table_has_our_figure_its_interval_and_the_published_one(out):
    row = pd.read_csv(COMMITTED / "matrix_tables/table1.csv").query("model == 'CoPINet'").iloc[0]
    lines = (out / "table1.tex").read_text().split("    CoPINet & ")[1].splitlines()
    assert lines[0].startswith(f"Ours & {100 * row['count'] / row.n:.1f} &")
    assert f"Interval & {row.low:.0f}--{row.high:.0f} &" in lines[1]
    assert f"Published & {published.RAVEN_COPINET.percent} & 95.05 &" in lines[2]
    assert all(words in section(out, "table1") for words in (row.problems, f"n = {row.n:,}"))


def test_the_two_way_figure_shows_the_models_own_score(out):
    images = drawn(invented(two_way.CLASSES, 0, strokes=3, sub_strokes=4), 2, 0).images
    test, other = bpl.parse_images([images[0, 1], images[1, 0]])
    (expected,) = two_way_scores(bpl.load_library(), [other], test, two_way.SETTINGS)
    scores = pd.read_csv(out / "two-way.csv").score
    assert scores[1] == pytest.approx(float(expected), abs=0.5)
    assert scores.argmax() == 0


@pytest.mark.parametrize("analysis", ANALYSES)
def test_a_committed_summary_gives_back_its_command(analysis):
    run = Run(analysis, COMMITTED / analysis)
    _, module, *flags = recompute.arguments(run, [])
    options = tyro.cli(import_module(f"{module}.options").Options, args=flags)
    parsed = json.loads(json.dumps(asdict(options), default=str))
    wanted = run.summary()["settings"] | ANALYSES[analysis].unshown
    assert all(parsed[name] == wanted[name] for name in wanted.keys() - recompute.LOCAL)
    for file in run.folder.iterdir():
        assert not re.search(r'[",](/|[A-Z]:\\)\w', file.read_text(encoding="utf-8")), file


def test_recomputing_leaves_the_committed_results(bar_runs, tmp_path, monkeypatch):
    save_runs(bar_runs, tmp_path / "bars")
    old, out = tmp_path / "committed/oneshot_table", tmp_path / "out"
    old.mkdir(parents=True)
    settings = {
        "data": str(tmp_path / "bars"),
        "runs": [2],
        "models": ["hausdorff"],
        "out": str(old),
    }
    (old / "summary.json").write_text(json.dumps({"settings": settings}))
    monkeypatch.setattr(recompute, "COMMITTED", old.parent)
    figures("--out", out, "--only", "oneshot", "--recompute")
    assert pd.read_csv(out / "oneshot.csv")[["model", "n"]].values.tolist() == [
        ["Modified Hausdorff", 3]
    ]
    assert "1 of the runs in bars" in section(out, "oneshot")
    assert [each.name for each in old.iterdir()] == ["summary.json"]

    # Once it fails, the tables of the run above must not be shown in its place.
    (old / "summary.json").write_text(json.dumps({"settings": {"models": ["none"]}}))
    with pytest.raises(SystemExit, match="2"):
        figures("--out", out, "--only", "oneshot", "--recompute")
    assert "Not recomputed" in section(out, "oneshot")
    assert "<img" not in (out / making.PAGE).read_text()


def test_only_the_chosen_tables_are_recomputed():
    run = Run("matrix_tables", COMMITTED / "matrix_tables")
    line = shlex.join(recompute.arguments(run, [FIGURES["table5"], FIGURES["figure2"]]))
    assert re.search("--tables 2 3 5( --|$)", line)


def test_keeping_drops_paths_and_the_tables_of_other_runs(tmp_path):
    source, kept = tmp_path / "run", tmp_path / "kept/matrix_tables"
    for folder, names in ((source, ["table1", "table2", "trials"]), (kept, ["table3"])):
        folder.mkdir(parents=True)
        for name in names:
            (folder / f"{name}.csv").write_text("n\n1\n")
    settings = {"out": str(source), "data": ["/home/a/RAVEN", "C:\\b\\PGM"], "steps": 5}
    summary = {"figures": {"table2": []}, "settings": settings}
    (source / "summary.json").write_text(json.dumps(summary))
    keep("matrix_tables", source, into=kept.parent)
    assert {each.name for each in kept.iterdir()} == {"table2.csv", "summary.json"}
    found = Run("matrix_tables", kept).summary()["settings"]
    assert found == {
        "out": str(Path("results/matrix_tables")),
        "data": ["RAVEN", "PGM"],
        "steps": 5,
    }
    with pytest.raises(UserError, match="not written by"):
        keep("raven_humans_mars", COMMITTED / "rule_model", into=kept.parent)


def test_text_stays_text_in_latex():
    table = pd.DataFrame({"a_b": [r"[50% & \x]", "2x2-b"], "c": ["-1.5 (-2 to 3)", "4-6"]})
    text = latex_table(table, "#1", "x")
    assert r"{[}50\% \& \textbackslash{}x] & $-$1.5 ($-$2 to 3) \\" in text
    assert all(part in text for part in (r"a\_b", "2x2-b & 4--6", r"\caption{\#1}", "}lr@"))


def test_a_heat_map_puts_each_value_on_its_own_colour():
    ax = Figure().subplots()
    draw_heat_map(ax, ["a", "b"], ["x", "y", "z"], {(1, 2): (70, "n = 5")}, "none")
    colours = ax.collections[0].get_array().filled(np.nan)
    np.testing.assert_equal(colours, [[np.nan] * 3, [np.nan, np.nan, 70]])
    assert [text.get_position() for text in ax.texts if text.get_text() == "70"] == [(2, 1)]
    assert ax.get_ylim() == (1.5, -0.5)


def test_mistakes_end_in_one_line(tmp_path, capsys):
    for name, words in (("table9", "there is no table9"), ("Strokes", "Could not make strokes")):
        with pytest.raises(SystemExit, match="2"):
            figures("--out", tmp_path, "--only", name, COGMODELS_DATA=tmp_path)
        assert words in capsys.readouterr().err


def test_a_folder_of_other_files_is_left_alone(tmp_path, capsys):
    (tmp_path / "table1.tex").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        figures("--out", tmp_path, "--only", "table1")
    assert "holds other files" in capsys.readouterr().err
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_the_docs_list_every_figure():
    assert all(f"`{name}`" in (DOCS / "figures.md").read_text() for name in FIGURES)
