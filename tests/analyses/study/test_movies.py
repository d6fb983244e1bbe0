import json

import numpy as np
import pytest

import bpl
from analyses.study.movies import FRAMES, MOST_STROKES, movie
from analyses.turing.judge import verdicts
from bpl import splines


def by_mouse(path, generator):
    """The same line on whole pixels, at an uneven pace, with pauses."""
    clock = splines.arc_lengths(path)
    steps = generator.exponential(1.5, 1000).cumsum()
    return np.rint(splines.interpolate(path, clock, np.r_[0, steps[steps < clock[-1]], clock[-1]]))


def roughness(paths):
    steps = [np.diff(path @ [1, 1j]) for path in paths]
    turns = np.concatenate([np.angle(one[1:] * one[:-1].conj()) for one in steps])
    steps = np.concatenate(steps)
    bends = np.histogram(abs(turns), [0, 0.02, 0.05, 0.1, 0.2, 0.4, 4])[0] / len(turns)
    level, wavering = np.mean(steps.real * steps.imag == 0), np.mean(turns[1:] * turns[:-1] < 0)
    return [*bends, level, wavering, abs(steps).std() / abs(steps).mean()]


def strokes_of(frames):
    runs = np.split(frames, np.flatnonzero(np.diff(frames[:, 2])) + 1)
    return [run[:, :2] for run in runs if run[0, 2]]


def test_a_classifier_cannot_tell_a_mouses_record_from_a_spline():
    generator, samples = np.random.default_rng(0), bpl.concepts(None, count := 400)
    drawn = [samples.strokes(n) for n in range(count)]
    recorded = [[by_mouse(path, generator) for path in one] for one in drawn]

    def accuracy(form):
        features = (np.array([roughness(form(one)) for one in each]) for each in (recorded, drawn))
        taken = verdicts(*features, np.arange(count))
        return (np.mean(~taken[0]) + np.mean(taken[1])) / 2

    raw, standard = accuracy(list), accuracy(lambda strokes: strokes_of(movie(strokes, generator)))
    assert raw > 0.95
    assert standard < 0.58


@pytest.mark.parametrize("strokes", [1, 2, 7, MOST_STROKES])
def test_every_movie_has_the_same_length_in_frames_and_bytes(strokes):
    generator = np.random.default_rng(strokes)
    for points in (1, 2, 30):
        frames = movie(generator.normal(0, 9, (strokes, points, 2)).cumsum(1), generator)
        assert len(strokes_of(frames)) == strokes
        assert len(json.dumps(frames.tolist())) == len(json.dumps([[100, 100, 0]] * FRAMES))


def test_order_and_direction_stay_and_timing_goes():
    across = np.array([[0, 0, 0], [1, 0, 900], [1, 0, 5000], [80, 0, 5001]])
    down = np.array([[40, 0, 9000], [40, -40, 9001]])
    first, second = strokes_of(movie([across, down], np.random.default_rng(0)))
    assert len(first) / len(second) == pytest.approx(2, abs=0.05)
    assert np.diff(first[:, 0]) == pytest.approx(np.diff(second[:, 1]).mean(), abs=1)
    assert np.diff(second[:, 1]).min() > 0
