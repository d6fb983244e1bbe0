import json
import shutil

import numpy as np
import pytest
from PIL import Image

from analyses import humans
from analyses.study import jspsych
from analyses.study.__main__ import main
from analyses.study.design import TEST, Trial
from analyses.study.key import load_key
from analyses.study.site import conceal
from cogmodels.errors import UserError
from cogmodels.stats import wilson_interval
from copinet.pictures.items import read_items


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def page_data(folder):
    return json.loads((folder / "site/study.js").read_text().partition("=")[2].rstrip(";\n"))


def pictures(folder, shown):
    return np.split(np.asarray(Image.open(folder / "site" / shown["strip"])), shown["count"], 1)


def test_the_site_holds_no_name_answer_or_seed(build, items):
    folder = build("matrices", "--items", items, "--count", 3, "--practice", 1)
    key, study, site = load_key(folder), page_data(folder), contents(folder / "site")
    assert key.settings["seed"] > 2**64
    for secret in ("puzzle", "correct", str(key.settings["seed"]), str(folder.parent)):
        assert not any(secret.encode() in name.encode() + text for name, text in site.items())
    for (shown,) in study["pools"]:
        assert set(shown) == {"item", "count", "prompt", "strip"}
        matrix, entry = Image.open(folder / "site" / shown["prompt"]), key.entries[shown["item"]]
        assert not matrix.info
        assert np.ptp(np.asarray(matrix)[-30:-4, -30:-4]) == 0  # the given one showed the answer
        red = [(one == (220, 0, 0)).all(-1).any() for one in pictures(folder, shown)]
        assert red == [name == entry.answer for name in entry.options.values()]


def test_no_place_in_the_source_is_likelier_to_be_the_answer():
    options = np.zeros((2, 1, 1), np.uint8)
    trials = [
        Trial(TEST, str(n), None, options, ("a", "b"), 0, "token" if n < 300 else "intact")
        for n in range(600)
    ]
    told, _, entries = conceal(trials, 0)
    listed = [entries[shown["item"]] for (shown,) in told["pools"]]
    first = np.array([entry.options["option-0"] == entry.answer for entry in listed])
    lesioned = np.array([entry.condition == "token" for entry in listed])
    for guess in (first, first[1:] == first[:-1], first == lesioned, lesioned[:300]):
        low, high = wilson_interval(guess.sum(), len(guess), level=0.999)
        assert low < 0.5 < high


def test_only_a_given_seed_repeats_a_study(build, runs, capsys):
    line = "oneshot", "--data", runs
    one, other = (load_key(build(*line, out=name)) for name in "ab")
    assert not one.entries.keys() & other.entries.keys()
    assert "guessed" not in capsys.readouterr().err
    one, other = (build(*line, "--seed", 5, out=name) for name in "cd")
    assert contents(one / "site") == contents(other / "site")
    assert "guessed" in capsys.readouterr().err


def test_a_participant_gets_one_trial_of_each_run(build, runs):
    folder = build("oneshot", "--data", runs, "--per-run", 2)
    entries, study = load_key(folder).entries, page_data(folder)
    pools = [[entries[shown["item"]].item[:5] for shown in pool] for pool in study["pools"]]
    assert sorted(pools) == [["run01"] * 2, ["run02"] * 2]
    for shown in study["practice"]:
        entry = entries[shown["item"]]
        assert entry.item == "letter " + entry.options[f"option-{shown['answer']}"]


def test_a_rebuild_keeps_the_key_and_the_responses(build, runs):
    folder = build(*(line := ("oneshot", "--data", runs)))
    (folder / "responses").mkdir()
    (folder / "responses/a.csv").write_text("kept")
    key, site = (folder / "key.json").read_bytes(), contents(folder / "site")
    shutil.rmtree(folder / "site")
    assert contents(build(*line) / "site") == site
    assert page_data(build(*line, "--seconds", 9))["seconds"] == 9
    site = contents(folder / "site")
    for change in (["--count", 1], ["--seed", 0]):
        with pytest.raises(UserError, match=f"{change[0]} differs"):
            build(*line, *change)
    with pytest.raises(UserError, match="which is public"):
        build(*line, out="study/site/more")
    shutil.rmtree(runs / "run02")
    with pytest.raises(UserError, match="data or model was different"):
        build(*line)
    assert (folder / "key.json").read_bytes() == key
    (folder / "key.json").unlink()
    with pytest.raises(UserError, match=r"no key\.json"):
        build(*line)
    assert contents(folder / "site") == site
    assert contents(folder / "responses") == {"a.csv": b"kept"}


def test_a_rebuild_keeps_the_time_limit_and_the_text(build, runs, tmp_path):
    def page(*more):
        study = page_data(build("oneshot", "--data", runs, *more))
        return study["seconds"], study["intro"], "9 seconds" in study["instructions"][-1]

    (intro := tmp_path / "intro.txt").write_text("Consent")
    page("--seconds", 9, "--intro", intro)
    intro.write_text("")
    assert page() == (9, "Consent", True)
    shutil.rmtree(tmp_path / "study/site")
    assert page() == (9, "Consent", True)
    shutil.rmtree(tmp_path / "study/site")
    (tmp_path / "study/summary.json").unlink()
    with pytest.raises(UserError, match="held the study's time limit"):
        page()
    assert page("--seconds", 0, "--intro", intro) == (None, "", False)


def test_unmarked_answers_are_announced_and_can_be_added_later(build, items, capsys):
    (items / "puzzle2/2_correct.png").rename(items / "puzzle2/2.png")
    folder = build("matrices", "--items", items, "--practice", 0)
    assert "no answer is marked in 1 of the items, such as puzzle2" in capsys.readouterr().err
    (token,) = (token for token, one in load_key(folder).entries.items() if not one.answer)
    (file := folder / "saved.csv").write_text(
        f"participant,item,choice,answer,condition\np,{token},option-0,c,before\n"
    )
    trials = humans.match(
        humans.read_responses(file, first_option="0"), [humans.Item("puzzle2", 4)]
    )
    assert (trials.items[0].answer, trials.table.condition.item()) == (2, "before")


def test_an_interrupted_build_keeps_its_seed(build, runs, tmp_path):
    with pytest.raises(UserError):
        build("oneshot", "--data", tmp_path / "absent")
    seed = int((tmp_path / "study/seed.txt").read_text())
    assert load_key(build("oneshot", "--data", runs)).settings["seed"] == seed


def test_generated_problems_are_kept_for_the_models(build):
    folder = build("matrices", "--count", 7, "--practice", 0)
    key = load_key(folder)
    assert key.data.startswith("generated")
    assert len({entry.item.partition("/")[0] for entry in key.entries.values()}) == 7
    for (shown,) in page_data(folder)["pools"]:
        entry = key.entries[shown["item"]]
        (item,) = read_items(folder / "items", [entry.item])
        assert entry.answer == str(item.answer)
        order = [int(name) for name in entry.options.values()]
        np.testing.assert_equal(pictures(folder, shown), item.options[order])


def test_a_repeated_matrix_is_used_once_and_practice_takes_no_item(build, items, capsys):
    shutil.copytree(items / "puzzle0", items / "twin")
    entries = load_key(build("matrices", "--items", items)).entries.values()
    assert len({entry.item for entry in entries if entry.phase == "test"}) == 4
    assert ["generated" in entry.item for entry in entries if entry.phase != "test"] == [True] * 2
    assert "The others repeat a matrix" in capsys.readouterr().out


def test_mars_ib_gives_one_item_of_a_template_and_hides_its_first_option(build, data_file):
    folder = build("matrices", "--items", data_file("mars-ib/images.zip"), "--seed", 0)
    entries = load_key(folder).entries.values()
    assert len({entry.item.partition("_")[0] for entry in entries}) == 22
    assert {entry.answer for entry in entries} == {"0"}
    assert {entry.options["option-0"] for entry in entries} == set("0123")


def test_conditions_share_out_the_drawings_and_none_comes_twice(build, data_file):
    line = "--data", data_file("turing-stimuli/stimuli.zip"), "--count", 6, "--practice", 1
    folder = build("unconstrained", *line, "--conditions", "original", "order")
    tests = [entry for entry in load_key(folder).entries.values() if entry.phase == "test"]
    assert sorted(entry.condition for entry in tests) == ["order"] * 3 + ["original"] * 3
    grids = [one for (shown,) in page_data(folder)["pools"] for one in pictures(folder, shown)]
    assert len({grid.tobytes() for grid in grids}) == 12
    assert {(grid.shape, *np.unique(grid)) for grid in grids} == {((213, 213), 0, 190, 255)}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--serve", "Name a task"),
        ("--serve --out {} --count 3", "--count is for building"),
        ("--serve --out {}", r"key\.json: no such file"),
        ("oneshot --conditions token", "--conditions is only for"),
        ("oneshot --count 0", "--count is 0"),
        ("matrices --seconds nan", "--seconds is nan"),
        ("exemplars --conditions plain", "only invents"),
        ("oneshot --out {}", "could not be downloaded.*--jspsych FILE"),
    ],
)
def test_mistakes_are_named(line, message, command, tmp_path, monkeypatch):
    monkeypatch.setenv("COGMODELS_DATA", str(tmp_path))
    with pytest.raises(UserError, match=message):
        command(main, *line.format(tmp_path).split())
    assert not list(tmp_path.iterdir())


def test_jspsych_is_downloaded_once_and_always_checked(archive, server, tmp_path, monkeypatch):
    monkeypatch.setenv("COGMODELS_NPM_URL", server.url)
    monkeypatch.setenv("COGMODELS_CACHE", str(tmp_path / "cache"))
    (served := server.folder / "jspsych/-" / jspsych.NAME).parent.mkdir(parents=True)
    served.write_bytes(b"another release")
    with pytest.raises(UserError, match="wrong checksum"):
        jspsych.archive()
    with pytest.raises(UserError, match="or is damaged"):
        jspsych.archive(served)
    shutil.copy(archive, served)
    assert jspsych.archive() == jspsych.archive() == tmp_path / "cache/jspsych" / jspsych.NAME
    assert len(server.requests) == 2
    assert not list(server.data.iterdir())
