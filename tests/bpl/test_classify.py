import numpy as np
import pytest

import bpl
import omniglot
from bpl import work


@pytest.fixture(scope="module")
def task(letters):
    return [pair[0] for pair in letters.values()], [pair[1] for pair in letters.values()]


@pytest.fixture(scope="module")
def result(task):
    return bpl.classify(*task, workers=1)


def test_letters_are_recognised(result):
    assert result.choices.tolist() == [0, 1, 2]
    np.testing.assert_allclose(np.exp(result.scores).sum(1), 1)


def test_a_trial_does_not_depend_on_the_other_test_images(task, result):
    alone = bpl.classify(task[0], task[1][2])
    assert (alone.two_way_scores[0] == result.two_way_scores[2]).all()


def test_results_do_not_depend_on_workers(task, result):
    assert (bpl.classify(*task, workers=2).two_way_scores == result.two_way_scores).all()


def test_classes_can_be_taken_in_groups(task, result, monkeypatch):
    monkeypatch.setattr(work, "CLASSES_AT_ONCE", 2)
    np.testing.assert_allclose(bpl.classify(*task).two_way_scores, result.two_way_scores, rtol=1e-6)


def test_scores_do_not_depend_on_the_order_of_the_classes(task, result):
    backwards = bpl.classify(task[0][::-1], task[1]).two_way_scores[:, ::-1]
    np.testing.assert_allclose(backwards, result.two_way_scores, rtol=1e-6)


def test_the_cache_serves_exactly_the_same_work(task, result, tmp_path, monkeypatch):
    classes, test = task[0], task[1][0]
    bpl.classify(classes, test, cache=tmp_path)
    monkeypatch.setattr(work, "infer", lambda *_: pytest.fail("parsed again"))
    other = bpl.Settings(refit=bpl.RefitSettings(steps=3))
    changed = bpl.classify(classes, test, cache=tmp_path, settings=other)
    assert (changed.two_way_scores[0] != result.two_way_scores[0]).all()

    monkeypatch.setattr(work, "two_way_scores", lambda *_: pytest.fail("scored again"))
    again = bpl.classify(classes, test, cache=tmp_path)
    assert (again.two_way_scores[0] == result.two_way_scores[0]).all()
    with pytest.raises(pytest.fail.Exception, match="parsed again"):
        bpl.classify(classes, test, cache=tmp_path, seed=1)


def test_the_papers_library_classifies(task, data_file):
    library = bpl.load_library(data_file("bpl-reference/lib_data.zip"))
    result = bpl.classify(*task, library=library)
    assert result.choices.tolist() == [0, 1, 2]
    assert result.class_posteriors[0].log_priors.max() < -50  # unused variables add nothing


def test_development_runs_are_mostly_right(data_file):
    runs = omniglot.load_runs(data_file("omniglot/dev_runs.zip"))[:3]
    results = bpl.classify_runs([(run.class_images, run.test_images) for run in runs])
    wrong = sum((one.choices != run.answers).sum() for one, run in zip(results, runs, strict=True))
    assert wrong <= 6  # of 60
