from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import bpl
import omniglot
from bpl import work
from bpl.scoring import log_prob


@pytest.fixture(scope="module")
def task(letters):
    return [pair[0] for pair in letters.values()], [pair[1] for pair in letters.values()]


@pytest.fixture(scope="module", params=["bpl", "bpl-pixels"])
def classify(request):
    return partial(bpl.classify, settings=bpl.MODELS[request.param])


@pytest.fixture(scope="module")
def result(classify, task):
    return classify(*task, workers=1)


def test_letters_are_recognised(result):
    assert result.choices.tolist() == [0, 1, 2]
    np.testing.assert_allclose(np.exp(result.scores).sum(1), 1)


def test_a_trial_does_not_depend_on_the_other_test_images(classify, task, result):
    alone = classify(task[0], task[1][2])
    assert (alone.two_way_scores[0] == result.two_way_scores[2]).all()


def test_results_do_not_depend_on_workers(classify, task, result):
    assert (classify(*task, workers=2).two_way_scores == result.two_way_scores).all()


def test_classes_can_be_taken_in_groups(classify, task, result, monkeypatch):
    monkeypatch.setattr(work, "CLASSES_AT_ONCE", 2)
    np.testing.assert_allclose(classify(*task).two_way_scores, result.two_way_scores, rtol=1e-5)


def test_scores_do_not_depend_on_the_order_of_the_classes(classify, task, result):
    backwards = classify(task[0][::-1], task[1]).two_way_scores[:, ::-1]
    np.testing.assert_allclose(backwards, result.two_way_scores, rtol=1e-5)


def test_the_cache_serves_exactly_the_same_work(classify, task, result, tmp_path, monkeypatch):
    classes, test = task[0], task[1][0]
    classify(classes, test, cache=tmp_path)
    monkeypatch.setattr(work, "infer", lambda *_: pytest.fail("parsed again"))
    own = classify.keywords["settings"]
    other = replace(own, refit=replace(own.refit, steps=3))
    changed = classify(classes, test, cache=tmp_path, settings=other)
    assert (changed.two_way_scores[0] != result.two_way_scores[0]).all()

    for name in "two_way_scores", "gather", "outline":
        monkeypatch.setattr(work, name, lambda *_: pytest.fail("scored again"))
    again = classify(classes, test, cache=tmp_path)
    assert (again.two_way_scores[0] == result.two_way_scores[0]).all()
    with pytest.raises(pytest.fail.Exception, match="parsed again"):
        classify(classes, test, cache=tmp_path, seed=1)


def test_the_2015_model_has_no_warp_and_counts_every_pixel(task):
    result = bpl.classify(*task, settings=bpl.MODELS["bpl-2015"])
    assert result.choices.tolist() == [0, 1, 2]
    parse = result.class_posteriors[0]
    assert parse.pixel_weight == 1
    unwarped = bpl.load_library().without_warp()
    assert not unwarped.warps
    np.testing.assert_allclose(log_prob(unwarped, parse.programs), parse.log_priors)


def test_the_papers_library_classifies(task, data_file):
    library = bpl.load_library(data_file("bpl-reference/lib_data.zip"))
    result = bpl.classify(*task, library=library)
    assert result.choices.tolist() == [0, 1, 2]
    assert result.class_posteriors[0].log_priors.max() < -50  # unused variables add nothing


@pytest.mark.parametrize("model", ["bpl-pixels", "bpl-quick"])
def test_development_runs_are_mostly_right(data_file, model):
    """With the untrained likelihood of marks, since the shipped one has seen these images."""
    runs, settings = omniglot.load_runs(data_file("omniglot/dev_runs.zip"))[:2], bpl.MODELS[model]
    if settings.refit.likelihood == "marks":
        settings = replace(settings, refit=bpl.RefitSettings("plain"))
    results = bpl.classify_runs(
        [(run.class_images, run.test_images[:8]) for run in runs], settings=settings
    )
    pairs = zip(results, runs, strict=True)
    assert sum((one.choices != run.answers[:8]).sum() for one, run in pairs) <= 2  # of 16
