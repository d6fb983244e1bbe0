import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bpl
import omniglot
from analyses.parsing import experiment
from analyses.parsing.__main__ import main
from analyses.parsing.agreement import agreement, aligned, trace
from analyses.parsing.options import Options
from bpl.parsing.skeleton import skeleton_graph
from bpl.parsing.walks import unguided_walk
from cogmodels.errors import UserError

BAR, STEM = np.array([[20.0, -20], [80, -20]]), np.array([[50.0, -23], [50, -83]])


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ([BAR, STEM], [1, 1, 1, 1]),
        ([STEM, BAR], [1, 1, 1, 0]),
        ([BAR[::-1], STEM], [1, 1, 0.5, 1]),
        ([STEM[::-1], BAR[::-1]], [1, 1, 0, 0]),
        # 20 points a stroke. Cutting one in half parts 10 x 10 of the 780 pairs.
        ([*np.split(np.linspace(*BAR, 3)[[0, 1, 1, 2]], 2), STEM], [0, 680 / 780, 1, 1]),
    ],
)
def test_agreement_on_a_t(other, expected):
    np.testing.assert_allclose(agreement(trace([BAR, STEM]), trace(other)), expected)


def test_order_needs_two_strokes_and_direction_a_line():
    dot = np.array([[5.0, -5]])
    np.testing.assert_equal(agreement(trace([BAR]), trace([BAR[::-1]])), [1, 1, 0, np.nan])
    np.testing.assert_equal(
        agreement(trace([dot, dot + 9]), trace([dot, dot + 9])), [1, 1, np.nan, 1]
    )


def test_another_persons_size_slant_and_place_do_not_count():
    own, warp = trace([BAR, STEM]), np.array([[0.6, 0.1], [0.15, 1.2]])
    other = trace([BAR @ warp + 25, STEM @ warp + 25])
    assert agreement(own, aligned(other, own)).min() > 0.94
    assert agreement(own, other).min() < 0.8


def test_an_unguided_walk_covers_the_ink_and_is_at_chance():
    image = np.zeros((105, 105), bool)
    image[18:23, 20:81] = image[20:84, 48:53] = True
    walks = [unguided_walk(skeleton_graph(image), seed) for seed in range(400)]
    assert min(sum(map(len, walk)) for walk in walks) > 110
    scores = np.mean([agreement(trace([BAR, STEM]), trace(walk)) for walk in walks], 0)
    np.testing.assert_allclose(scores[2:], 0.5, atol=0.06)


@pytest.fixture(scope="module")
def drawings(data_folder):
    return omniglot.load_drawings(
        data_folder / "omniglot/images_background_small2.zip", strokes=True
    )


def test_the_splits_share_no_character_and_seen_alphabets_are_refused(drawings):
    test, development = (
        {
            (one.alphabet, one.character)
            for one, _ in experiment._chosen(drawings, Options(split=split))
        }
        for split in ("test", "development")
    )
    assert not test & development
    assert len(test | development) == len(drawings) / 20
    with pytest.raises(UserError, match="has not seen"):
        experiment.parse_unseen(drawings, Options(library="small2"))
    with pytest.raises(UserError, match="at least 1"):
        experiment.parse_unseen(drawings, Options(drawers=0))


def test_the_command_scores_only_unseen_alphabets(drawings, tmp_path, monkeypatch, capsys):
    few = [
        one
        for one in drawings
        if one.alphabet in ("Latin", "Tagalog") and one.character < "character07"
    ]
    few = [replace(one, alphabet="=new") if one.character == "character06" else one for one in few]
    monkeypatch.setattr(omniglot, "load_drawings", lambda *_, **__: few)
    line = f"parsing --split all --drawers 1 --settings.type-sweeps 0 --out {tmp_path}"
    monkeypatch.setattr(sys, "argv", line.split())
    main()
    libraries = json.loads((tmp_path / "summary.json").read_text())["figures"]["libraries"]
    assert libraries == {"=new": "default", "Tagalog": "small1"}
    assert "Tagalog" not in bpl.load_library("small1").origin["alphabets"]
    table = pd.read_csv(tmp_path / "agreement.csv").set_index(["agent", "measure"])
    assert table.loc["BPL", "n"].max() == 6
    assert table.loc[("BPL less unguided walk", "direction"), "percent"] > 10
    assert "'=new/character06" in set(pd.read_csv(tmp_path / "drawings.csv")["character"])
    assert {"parses.png", "agreement.png"} < {path.name for path in tmp_path.iterdir()}
    assert "Another person" in capsys.readouterr().out
