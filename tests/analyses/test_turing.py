import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage

import bpl
import omniglot
from analyses.turing.__main__ import main
from analyses.turing.experiment import Standardised, model_drawings
from analyses.turing.features import features
from analyses.turing.judge import verdicts
from analyses.turing.options import Options
from analyses.turing.results import exemplar_table
from analyses.turing.standard import redraw, standard_lines
from analyses.turing.tasks import ORIGINAL, PEOPLE, Task, load_tasks
from cogmodels import cli
from cogmodels.errors import UserError


def accuracy(people, machine, groups):
    taken = verdicts(people, machine, groups)
    return (np.mean(~taken[0]) + np.mean(taken[1])) / 2


def described(images):
    return np.array([features(standard_lines(image)) for image in images])


def test_the_judge_finds_a_shared_difference_and_cannot_use_one_of_single_characters():
    generator, groups = np.random.default_rng(0), np.repeat(np.arange(100), 5)
    people, machine = generator.normal(size=(2, 500, 4))
    # The best possible is Phi(1), for means that are two standard deviations apart.
    assert accuracy(people, machine + 1, groups) == pytest.approx(0.84, abs=0.04)
    own = 5 * generator.normal(size=(2, 100, 20))[:, groups] + generator.normal(size=(2, 500, 20))
    assert accuracy(*own, groups) == pytest.approx(0.5, abs=0.08)
    assert accuracy(*own, np.arange(500)) > 0.9


def test_the_judge_cannot_win_on_format_but_sees_the_prior(data_folder):
    drawings = omniglot.load_drawings(data_folder / "omniglot/images_background_small1.zip")
    images = [one.image for one in drawings[::13]]
    doubled = [ndimage.gaussian_filter(np.kron(one, np.ones((2, 2))), 1.5) > 0.3 for one in images]
    people, groups = described(images), np.arange(len(images)) // 2
    assert accuracy(people, described(np.roll(doubled, 2, 1)), groups) < 0.57
    assert accuracy(people, described(bpl.sample(len(images)).images[:, 0]), groups) > 0.7


def cross(scale, top, left, pen):
    image = np.zeros((105 * scale,) * 2, bool)
    image[
        scale * (top + 20) - pen : scale * (top + 20) + pen, scale * left : scale * (left + 50)
    ] = 1
    image[
        scale * top : scale * (top + 60), scale * (left + 20) - pen : scale * (left + 20) + pen
    ] = 1
    return image


def test_resolution_pen_and_place_leave_the_standard_form_alone():
    one, other = (redraw(standard_lines(cross(*way))) for way in [(1, 5, 5, 1), (3, 40, 50, 8)])
    assert (one & other).sum() / (one | other).sum() > 0.75
    assert np.ptp(np.nonzero(one)[0]) == pytest.approx(74, abs=1.5)


@pytest.mark.parametrize("side", [1, 3, 60])
def test_a_dot_or_a_blot_has_features(side):
    image = np.zeros((105, 105), bool)
    image[:side, :side] = True
    assert np.isfinite(described([image, cross(1, 5, 5, 2)])).all()


def test_copies_are_recognised_and_do_not_vary():
    targets = bpl.sample(6).images
    copies, others = targets.repeat(3, 1), np.roll(targets, 1, 0).repeat(3, 1)
    drawn = {"copies": Standardised(copies, None), "others": Standardised(others, None)}
    table = exemplar_table(Standardised(targets, None), drawn)
    assert table["recognised"].tolist() == [100, 0]
    assert table["variety"].max() < 1e-9
    pairs = Standardised(np.concatenate([targets, others[:, :1]], 1), None)
    mixed = exemplar_table(Standardised(targets, None), {"pairs": pairs})
    assert mixed["variety"][0] == pytest.approx(table["departure"][1])
    assert table["departure"][0] < 1e-9 < 1 < table["departure"][1]


@pytest.fixture
def stimuli(tmp_path):
    """Grids in the layout of the paper's: crosses for people, and the prior for the original."""
    drawn = {
        "grid_people": [cross(1, 5 + n, 30 - n, 2) for n in range(24)],
        "grid_full_mem": bpl.sample(24).images[:, 0],
    }
    for folder, images in drawn.items():
        (path := tmp_path / "copy/judge_totally_new" / folder).mkdir(parents=True)
        for n, (a, b, c, d) in enumerate(np.reshape(images, (6, 4, 105, 105)), 1):
            grid = np.block([[a, b], [c, d]]).repeat(2, 0).repeat(2, 1)
            grid[210] = grid[:, 210] = True
            Image.fromarray(~grid).save(path / f"group{n}.png")
    return tmp_path / "copy"


def test_the_command_judges_ours_beside_the_original(stimuli, tmp_path, monkeypatch, capsys):
    line = f"turing --data {stimuli} --tasks unconstrained --lesions none type --out {tmp_path}"
    monkeypatch.setattr(sys, "argv", line.split())
    cli.run(main)
    judged = pd.read_csv(tmp_path / "judge.csv").set_index("model")
    assert list(judged.index) == [ORIGINAL, "BPL", "BPL, plain prior", "BPL, type lesion"]
    assert (judged["n"] == 48).all()
    assert (judged["percent"] > 90).all()
    np.testing.assert_allclose(
        judged["difference"][1:], judged["percent"][1:] - judged["percent"][ORIGINAL]
    )
    assert pd.read_csv(tmp_path / "trials.csv")["correct"].mean() * 100 == pytest.approx(
        judged["percent"].mean()
    )
    assert {"judge.png", "unconstrained.png"} < {path.name for path in tmp_path.iterdir()}
    assert "not the identification levels of human judges" in capsys.readouterr().out


def test_cells_lose_their_frames_and_damaged_stimuli_are_named(stimuli, tmp_path, monkeypatch):
    options = Options(data=str(stimuli), tasks=("unconstrained",))
    ((task,), _) = load_tasks(options, [])
    np.testing.assert_equal(task.drawn[PEOPLE][1, 3, ::2, ::2], cross(1, 12, 23, 2))
    picture = stimuli / "judge_totally_new/grid_people/group2.png"
    picture.write_bytes(picture.read_bytes()[:99])
    with pytest.raises(UserError, match=r"group2\.png: is truncated"):
        load_tasks(options, [])
    picture.unlink()
    with pytest.raises(UserError, match="missing from judge_totally_new/grid_people"):
        load_tasks(options, [])
    monkeypatch.setenv("COGMODELS_DATA", str(tmp_path))
    with pytest.raises(UserError, match="use --data background"):
        load_tasks(Options(), [])


def test_the_papers_stimuli_are_read_whole(data_file):
    tasks, _ = load_tasks(Options(data=str(data_file("turing-stimuli/stimuli.zip"))), [])
    assert [task.drawn[ORIGINAL].shape[:2] for task in tasks] == [(50, 9), (10, 36), (50, 4)]
    assert [task.shown.shape for task in tasks[:2]] == [(50, 1, 105, 105), (10, 10, 105, 105)]
    for images in (one for task in tasks for one in task.drawn.values()):
        assert images.mean(-1).max() < 0.97  # no line of a frame is left


def test_omniglot_stands_in_with_unseen_alphabets_only(
    data_folder, data_file, tmp_path, monkeypatch
):
    data = data_folder / "omniglot/images_background_small1.zip"
    with pytest.raises(UserError, match="there are 0"):
        load_tasks(Options(data=str(data)), bpl.load_library().origin["alphabets"])
    paper = bpl.load_library(data_file("bpl-reference/lib_data.zip"))
    with pytest.raises(UserError, match="there are 0"):
        load_tasks(Options(data=str(data)), paper.origin["alphabets"])
    line = f"turing --data {data} --library small2 --tasks exemplars --lesions none --groups 5"
    monkeypatch.setattr(sys, "argv", [*line.split(), "--out", str(tmp_path)])
    cli.run(main)
    table = pd.read_csv(tmp_path / "exemplars.csv").set_index("agent")
    assert table["n"].to_dict() == {PEOPLE: 45, "BPL": 45}
    assert table["recognised"].min() > 60


def test_each_alphabet_gets_inventions_from_its_own_examples():
    bars = np.zeros((2, 1, 105, 105), bool)
    bars[0, 0, 50:55, 20:85] = bars[1, 0, 20:85, 50:55] = True
    task = Task("alphabet", bars, {PEOPLE: bars.repeat(6, 1)})
    drawn = dict(model_drawings(task, bpl.load_library(), Options(lesions=("none",))))
    assert list(drawn) == ["BPL", "BPL, plain prior"]
    wide = drawn["BPL"].any(2).sum(2) > drawn["BPL"].any(3).sum(2)
    assert wide.tolist() == [[True] * 6, [False] * 6]
