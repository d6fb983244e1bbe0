import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from analyses.oneshot.models import TITLES, take_trials
from analyses.oneshot.options import Options
from cogmodels.errors import UserError
from copinet.commands.train_oneshot import HELD_OUT
from copinet.networks.models import load_model
from copinet.networks.oneshot import new_network
from copinet.networks.settings import ONE_SHOT
from copinet.networks.views import compositions, crop, orient
from copinet.oneshot import classify
from copinet.problems.settings import Order
from copinet.training.characters import Characters
from copinet.training.loop import train
from copinet.training.settings import EpisodeTraining
from omniglot import Drawing, load_drawings, load_runs, sample_runs, seen_trials, write_image

CPU = torch.device("cpu")
each_network = pytest.mark.parametrize("name", ONE_SHOT.shipped)


def ink(points):
    image = Image.new("1", (105, 105))
    ImageDraw.Draw(image).line([*map(tuple, points)], fill=1, width=3)
    return np.array(image)


@pytest.fixture(scope="module")
def scribbles():
    """Alphabets A, B and C of five zigzags, each drawn by three shaky hands."""
    generator = np.random.default_rng(0)
    return [
        Drawing(alphabet, f"c{i}", hand, f"{i}_{hand}", ink(generator.normal(corners, 2)))
        for alphabet in "ABC"
        for i, corners in enumerate(generator.uniform(15, 90, (5, 5, 2)))
        for hand in (1, 2, 3)
    ]


@pytest.fixture(scope="module")
def folder(scribbles, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scribbles")
    for each in scribbles:
        write_image(folder / each.alphabet / each.character / f"{each.name}.png", each.image)
    return folder


@pytest.fixture
def command(folder):
    short = "--held-out C --ways 4 --val-runs 1 --steps 2 --batch-size 1 --device cpu"
    return ["train-oneshot", "--data", folder, *short.split()]


@pytest.fixture(scope="module")
def small(data_file):
    return load_drawings(data_file("omniglot/images_background_small1.zip"))


def test_a_crop_ignores_where_the_ink_is_and_most_of_its_size():
    corners = np.array([[0, 0], [30, 5], [10, 40]])
    images = [ink(corners + 5), ink(corners + np.array([60, 40])), ink(2 * corners + 10)]
    first, moved, doubled = crop(np.stack(images)).int()
    assert (first - moved).abs().max() <= 1
    spans = [each.amax(1).gt(50).sum() for each in (first, doubled)]
    assert 1 <= spans[1] / spans[0] < 1.2
    assert not crop(np.zeros((1, 105, 105), bool)).any()


def test_orientations_are_the_symmetries_of_a_square():
    image = np.arange(9).reshape(3, 3)
    wanted = {np.rot90(side, turns).tobytes() for side in (image, image.T) for turns in range(4)}
    found = [orient(torch.from_numpy(image), each) for each in range(8)]
    assert {each.numpy().tobytes() for each in found} == wanted
    for (second, first), both in np.ndenumerate(compositions()):
        assert orient(found[first], second).equal(found[both])


def test_episodes_keep_to_an_alphabet_and_to_their_step(scribbles):
    task = Characters("scribbles", scribbles, ["B"], CPU, ways=5, val_runs=1)
    assert len(task.seen()) == 30
    stream = task.batches(EpisodeTraining(), Order(6), 0)
    first, second = next(stream), next(stream)
    for classes, tests in (first.labels // 8).tolist():
        assert classes == tests
        assert sorted(classes) in ([0, 1, 2, 3, 4], [5, 6, 7, 8, 9])
    share = next(task.batches(EpisodeTraining(), Order(6, rank=1, ranks=2), 1))
    assert share.panels.equal(second.panels[1::2])
    assert not first.panels.equal(second.panels)


@each_network
def test_it_learns_to_classify_an_alphabet_that_it_has_not_seen(small, name, tmp_path):
    drawings = [each for each in small if each.drawer <= 4]
    task = Characters("small1", drawings, ["Latin"], CPU, ways=10, val_runs=12)

    def accuracy(folder, **settings):
        training = EpisodeTraining(batch_size=2, precision="float32", **settings)
        progress = train(lambda: new_network(name, len(task.rows)), task, training, folder)
        return progress.best["val_accuracy"]

    untrained = accuracy(tmp_path / "untrained", steps=1, learning_rate=1e-9, muon_rate=1e-9)
    trained = accuracy(tmp_path / "trained", steps=40)
    assert trained > max(0.6, untrained + 0.1)


@each_network
def test_an_answer_depends_on_its_trial_alone(scribbles, name):
    network, images = load_model(name, kind=ONE_SHOT).network, [each.image for each in scribbles]
    classes, tests = np.stack(images[::3]), np.stack(images[1::3] * 3)  # more than one chunk
    together = classify(network.train(), classes, tests)
    np.testing.assert_allclose(classify(network, classes, tests[-1:])[0], together[-1], atol=1e-3)
    reversed_classes = classify(network, classes[::-1], tests[:2])
    np.testing.assert_allclose(reversed_classes[:, ::-1], together[:2], atol=1e-3)


def test_contrast_depends_on_the_rivals_and_not_on_their_number(scribbles):
    network = load_model("contrast", kind=ONE_SHOT).network
    images = np.stack([each.image for each in scribbles[::3]])
    test = scribbles[1].image[None]
    one, three, thirty = (
        classify(network, images[rows], test)[0] for rows in ([0], [0, 1, 2], [0, 1, 2] * 10)
    )
    np.testing.assert_allclose(thirty[:3], three, atol=1e-3)
    assert abs(one[0] - three[0]) > 0.1
    assert three.argmax() == 0


def score_runs(runs, model):
    return take_trials(runs, Options(model=str(model)))


@each_network
def test_a_shipped_network_knows_what_it_was_trained_on(small, bar_runs, name):
    result = score_runs([*sample_runs(small, count=1, ways=5), *bar_runs], name)
    assert [each.scores.shape for each in result.responses] == [(5, 5), (3, 4), (3, 4)]
    assert f"{name} was trained on images of 5 of these 11 trials" in result.warning
    assert result.title == TITLES[name]
    assert not score_runs(bar_runs, name).warning


def test_shipped_networks_do_well_on_the_alphabets_held_out(data_file):
    runs = load_runs(data_file("omniglot/dev_runs.zip"))
    for name in ONE_SHOT.shipped:
        model = load_model(name, kind=ONE_SHOT)
        unseen = [run for run in runs if not seen_trials(model.seen, [run])]
        assert len(unseen) == 2 * len(HELD_OUT)
        scores = [each.scores for each in score_runs(unseen[::2], name).responses]
        answers = np.concatenate([run.answers for run in unseen[::2]])
        assert (np.concatenate(scores).argmax(1) == answers).mean() > 0.85


def test_a_network_of_ones_own_is_trained_further_and_scored(
    run, refusal, command, scribbles, tmp_path
):
    first, second = tmp_path / "first/model.safetensors", tmp_path / "second/model.safetensors"
    run(*command, "--out", first.parent)
    further = [*command, "--start-from", first, "--out", second.parent]
    assert "was trained on the alphabets of --held-out" in refusal(*further, "--held-out", "A")
    assert "is a Convnet" in refusal(*further, "--network", "siamese")
    run(*further)
    assert json.loads((second.parent / "training.json").read_text())["figures"]["steps"] == 2
    result = score_runs(sample_runs(scribbles, count=3, ways=5), second)
    assert result.title.startswith("Convnet")
    assert result.provenance["trials_seen_in_training"] == 10
    json.dumps(result.provenance)


def test_a_model_of_the_wrong_kind_is_refused(refusal, command, bar_runs, tmp_path):
    assert "holds a one-shot model" in refusal("evaluate", "--model", "siamese", "--out", tmp_path)
    line = refusal(*command, "--start-from", "copinet-fair", "--out", tmp_path)
    assert "holds a matrix model" in line
    with pytest.raises(UserError, match="holds a matrix model"):
        load_model("copinet-fair", kind=ONE_SHOT)
    with pytest.raises(UserError, match=r"no such model\. Give convnet or"):
        load_model("resnet", kind=ONE_SHOT)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--held-out", "D"], "has no alphabet D. Give --held-out some of A, B, C."),
        (["--held-out"], "no alphabet is held out"),
        (["--held-out", "A", "B", "C"], "has 0 characters to train on"),
        (["--ways", 1], "--ways must be at least 2"),
        (["--ways", 6], "No alphabet has 6 characters"),
        (["--val-runs", 0], "--val-runs"),
    ],
)
def test_a_mistake_is_one_line(refusal, command, tmp_path, arguments, cause):
    assert cause in refusal(*command, *arguments, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_character_needs_two_drawings(scribbles):
    drawings = [replace(scribbles[0], character="lone"), *scribbles]
    with pytest.raises(UserError, match="A/lone has one drawing"):
        Characters("scribbles", drawings, ["C"], CPU, ways=5, val_runs=1)
