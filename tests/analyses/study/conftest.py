import hashlib
import io
import sys
import tarfile
import threading
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image

from analyses.study import jspsych
from analyses.study.__main__ import main
from analyses.study.server import StudyServer
from omniglot import save_runs, write_image

RED = (220, 0, 0)
MODELS = ("people", "model_full", "model_noLTL")


@pytest.fixture
def command(monkeypatch):
    """Runs a command's `main` with these arguments, and lets its UserError through."""

    def run(main, *arguments):
        monkeypatch.setattr(sys, "argv", ["command", *map(str, arguments)])
        main()

    return run


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Stands in for jsPsych where no page is opened."""
    with tarfile.open(path := tmp_path / jspsych.NAME, "w:gz") as tar:
        for name in ("dist/index.browser.min.js", "css/jspsych.css"):
            tar.addfile(tarfile.TarInfo(f"package/{name}"), io.BytesIO())
    monkeypatch.setattr(jspsych, "SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    return path


@pytest.fixture
def build(command, archive, tmp_path):
    def build(*arguments, out="study"):
        command(main, *arguments, "--out", tmp_path / out, "--jspsych", archive, "--workers", 1)
        return tmp_path / out

    return build


@pytest.fixture
def runs(bar_runs, tmp_path):
    save_runs(bar_runs, tmp_path / "runs")
    return tmp_path / "runs"


@pytest.fixture
def serve():
    """Starts what --serve does."""
    with ExitStack() as stack:

        def start(folder, port=0):
            server = stack.enter_context(StudyServer(folder, port))
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def items(tmp_path):
    """Four matrices, whose last cell is filled in. Only their answers are red."""
    for n in range(4):
        (folder := tmp_path / "items" / f"puzzle{n}").mkdir(parents=True)
        cells = np.full((4, 40, 40, 3), 255, np.uint8)
        cells[:, 8 : 20 + 2 * n, 8:30] = np.array([RED, (0, 0, 200), (0, 120, 0), (0, 0, 0)])[
            :, None, None
        ]
        matrix = np.tile(cells[3], (3, 3, 1))
        matrix[80:, 80:] = cells[0]
        Image.fromarray(matrix).save(folder / "matrix.png")
        for place, cell in enumerate(np.roll(cells, n, 0)):
            Image.fromarray(cell).save(folder / f"{place}{'_correct' * (place == n)}.png")
    return tmp_path / "items"


def bar(length):
    """Upright. Its transpose lies flat."""
    image = np.zeros((105, 105), bool)
    image[15 : 15 + length, 50:54] = True
    return image


@pytest.fixture
def stimuli(tmp_path):
    """In the layout of the paper's. People draw flat bars, and all other bars are upright."""
    for folder, rows, columns, each in [
        ("judge_new_instances/target_images", 1, 1, 1),
        *((f"judge_new_instances/img_{by}", 1, 1, 9) for by in MODELS),
        ("judge_new_alphabets/image_references", 2, 5, 1),
        *((f"judge_new_alphabets/grid_{by}", 2, 2, 2) for by in ("people", "full")),
        *((f"judge_totally_new/grid_{by}", 2, 2, 1) for by in ("people", "full_mem")),
    ]:
        (path := tmp_path / "stimuli" / folder).mkdir(parents=True)
        for group, n in np.ndindex(5, each):
            cell = bar(60 + group).T if folder.endswith("people") else bar(60 + group)
            Image.fromarray(~np.tile(cell, (rows, columns))).save(path / f"c{group + 1}_{n}.png")
    return tmp_path / "stimuli"


@pytest.fixture
def pens(tmp_path):
    """Omniglot's layout. The images, which the model copies, are upright; the pens move flat."""
    for character, drawer in np.ndindex(3, 2):
        path = tmp_path / f"pens/Bars/character{character}/000{character}_0{drawer + 1}.png"
        write_image(path, bar(60 + character))
        points = "".join(f"{x},-50,{x * x}\n" for x in range(20, 80, 3))
        path.with_suffix(".txt").write_text(f"START\n{points}BREAK\n")
    return tmp_path / "pens"
