"""The manual's examples run, its command lines parse, and its names and links lead somewhere."""

import pkgutil
import re
import runpy
import shlex
import subprocess
import sys
from functools import wraps
from importlib.util import find_spec
from itertools import islice, takewhile
from pathlib import Path

import pytest
import tyro
from PIL import Image

from benchmarks.commands import command_line
from benchmarks.rows import OFFICIAL, ROWS, every_command
from cogmodels.datasets import data_folder
from copinet.pictures.raven import generated_items
from copinet.problems import sources
from copinet.problems.settings import Stream

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
PACKAGES = "analyses|bpl|cogmodels|copinet|omniglot"
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
# What a page's examples must leave behind, in their own names.
CLAIMS = {
    "docs/bpl.md": "result.choices.tolist() == [0, 1, 2] and shapes.grad.abs().sum() > 0",
    "docs/copinet.md": "(scores.options.argmax(1) == scores.answers).mean() > 0.8",
    "docs/extending.md": "len(humans.read_models('blurred.csv', items)[0].scores) == 50",
}


def blocks(page, language):
    return [code for kind, code in FENCE.findall(PAGES[page]) if kind == language]


def prose(page):
    return FENCE.sub("", PAGES[page])


def spans(page):
    return [" ".join(span.split()) for span in re.findall("`([^`]+)`", prose(page))]


class Parsed(Exception):
    pass


@pytest.fixture
def parses(monkeypatch):
    """Takes what follows `python -m`, and runs it as far as the end of its parsing."""

    def stopping(parse):
        def stop(*args, **kwargs):
            # A function would be called with its arguments, so a stand-in takes them.
            if isinstance(args[0], type(stop)):
                args = (wraps(args[0])(lambda *_, **__: None), *args[1:])
            parse(*args, **kwargs)
            raise Parsed

        return stop

    monkeypatch.setattr(tyro, "cli", stopping(tyro.cli))
    name = "subcommand_cli_from_dict"
    monkeypatch.setattr(tyro.extras, name, stopping(getattr(tyro.extras, name)))

    def check(module, *arguments):
        spec = find_spec(module)
        if spec and spec.submodule_search_locations:
            spec = find_spec(f"{module}.__main__")
        if not spec or "import tyro" not in Path(spec.origin).read_text(encoding="utf-8"):
            return bool(spec)
        monkeypatch.setattr(sys, "argv", [module, *arguments])
        try:
            runpy.run_path(spec.origin, run_name="__main__")
        except Parsed:
            return True
        except SystemExit as stop:
            return stop.code == 0  # after --help

    return check


def command_lines(page):
    """Each as the words after `python -m`."""
    typed = "\n".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    for text in typed + spans(page):
        text = re.sub(r"python benchmarks/(\w+)\.py", r"python -m benchmarks.\1", text)
        if found := re.search(r"\b(?:python3?|torchrun\b.*?) -m (.+)", text):
            words = shlex.split(found[1], comments=True)
            words = list(takewhile(lambda word: word not in ("...", ">", "|", "&", "&&"), words))
            named = text not in typed and " ".join(words) in ("bpl", "copinet", *every_command())
            yield words + ["--help"] * named  # a sentence may name a command without its arguments


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    code = "\n".join(blocks(page, "python"))
    if "load_drawings(" in code or "load_runs(" in code:
        request.getfixturevalue("data_folder")
    monkeypatch.setenv("COGMODELS_DATA", str(data_folder().absolute()))
    monkeypatch.chdir(tmp_path)
    if "my-items" in code:
        (item,) = generated_items(Stream("test"), range(1))
        (folder := tmp_path / "my-items/item01").mkdir(parents=True)
        for name, pixels in [("matrix", item.matrix), *enumerate(item.options)]:
            Image.fromarray(pixels).save(folder / f"{name}.png")
    if "import batches" in code:  # a training loop has no end
        batches = sources.batches
        monkeypatch.setattr(sources, "batches", lambda *a, **k: islice(batches(*a, **k), 2))
    names = {"__name__": __name__}
    exec(compile(code, page, "exec"), names)
    assert eval(CLAIMS.get(page, "True"), names)


@pytest.mark.parametrize("page", [page for page in PAGES if any(command_lines(page))])
def test_the_command_lines_parse(page, parses):
    assert not [shlex.join(words) for words in command_lines(page) if not parses(*words)]


def test_a_wrong_command_line_does_not_parse(parses):
    for line in (
        "bpl parse a.png --colour",
        "copinet paint",
        "analyses.none",
        "analyses.figures.keep",
    ):
        assert not parses(*line.split())


def anchors(page):
    headings = re.findall("^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES)
def test_the_links_and_names_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        path = ((ROOT / page).parent / file).resolve() if file else ROOT / page
        if not path.exists() or (
            anchor and anchor not in anchors(path.relative_to(ROOT).as_posix())
        ):
            broken.append(link)
    for span in spans(page):
        if re.fullmatch(rf"({PACKAGES}|benchmarks|tests)/[\w/]+\.py", span):
            broken += [span] * (not (ROOT / span).exists())
        elif re.fullmatch(rf"({PACKAGES})(\.\w+)+(?<!\.py)(?<!\.md)", span):
            try:
                pkgutil.resolve_name(span)
            except AttributeError:
                broken.append(span)
    assert not broken


def test_every_variable_of_the_environment_is_listed():
    files = [file for name in PACKAGES.split("|") for file in (ROOT / name).rglob("*.py")]
    used = {name for file in files for name in re.findall(rb"COGMODELS_\w+", file.read_bytes())}
    assert {name.decode() for name in used} <= set(spans("docs/data.md"))


def test_the_benchmark_times_every_command(parses):
    rows = [row for row in [*ROWS, OFFICIAL] if not row.imports]
    timed = {row.name.partition(",")[0] for row in rows}
    assert set(every_command()) - timed == {"analyses.figures.keep"}  # it copies a few kB
    lines = [command_line(row, size)[1:] for row in rows for size in (row.small, row.large) if size]
    assert not [line for line in lines if not parses(*line)]


HELP = """
import runpy, sys
HEAVY = {"dask", "matplotlib", "numba", "numpy", "pandas", "PIL", "pyro", "scipy", "torch"}
for command in sys.argv[1:]:
    sys.argv = [*command.split(), "--help"]
    try:
        runpy.run_module(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        if stop.code == 0 and not HEAVY & sys.modules.keys():
            continue
    sys.exit(f"{command} --help failed, or loaded {HEAVY & sys.modules.keys()}")
"""


def test_no_help_loads_a_heavy_library():
    commands = ["bpl", "copinet", *every_command()]
    done = subprocess.run([sys.executable, "-c", HELP, *commands], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout.count(b"usage:") == len(commands)
