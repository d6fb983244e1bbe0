from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from scipy import ndimage, stats
from scipy.signal import find_peaks
from scipy.spatial.distance import cdist

import bpl
from bpl import motor, splines
from bpl.parsing import matching
from bpl.parsing.skeleton import degrees, skeleton_graph
from bpl.parsing.sketches import Pen, to_programs
from bpl.parsing.splitting import peaks, split_strokes
from bpl.parsing.walks import random_walks, route_path
from bpl.program import Layout, Relation

CROSS = [(20, 25), (85, 80)], [(85, 25), (20, 80)]


@pytest.mark.parametrize(
    ("strokes", "expected"),
    [
        ([[(20, 50), (80, 60)]], [1, 1]),
        ([[(20, 20), (80, 20)], [(50, 20), (50, 80)]], [1, 1, 1, 3]),
        (CROSS, [1, 1, 1, 1, 4]),  # thinning makes two junctions of this one
        ([[(50, 20), (80, 50), (50, 80), (20, 50), (50, 20)]], [2]),
    ],
)
def test_graphs_have_the_nodes_of_their_shapes(draw, strokes, expected):
    assert sorted(degrees(skeleton_graph(draw(*strokes))).values()) == expected


def test_dots_of_every_size_are_kept():
    image = np.zeros((105, 105), bool)
    for size in range(1, 7):
        image[15 * size : 16 * size, 0:size] = True
    rows = sorted(-edge.path[0, 1] // 15 for edge in skeleton_graph(image))
    assert rows == [1, 2, 3, 4, 5, 6]


@pytest.fixture(scope="module")
def graphs(library):
    return [(image, skeleton_graph(image)) for image in bpl.sample(60, seed=5).images[:, 0]]


def test_every_blot_of_ink_is_in_the_graph(graphs):
    for image, edges in graphs:
        blots, count = ndimage.label(image, np.ones((3, 3)))
        x, y = np.concatenate([edge.path for edge in edges]).round().astype(int).T
        assert set(blots[-y, x]) >= set(range(1, count + 1))


def test_walks_are_unbroken_and_cover_the_graph(graphs):
    for _, edges in graphs:
        for walk in random_walks(edges, 10, seed=0):
            assert {step // 2 for route in walk for step in route} == set(range(len(edges)))
            for route in walk:
                nodes = [edges[step // 2].ends[:: -1 if step % 2 else 1] for step in route]
                assert [end for _, end in nodes[:-1]] == [start for start, _ in nodes[1:]]


def test_walks_prefer_to_go_straight(draw):
    edges, straight = skeleton_graph(draw(*CROSS)), 0
    for seed in range(100):
        (walk,) = random_walks(edges, 1, seed)
        spans = [np.abs(np.subtract(*route_path(edges, route)[0][[0, -1]])) for route in walk]
        straight += len(walk) == 2 and np.min(spans) > 45
    assert straight > 50


def test_a_zigzag_is_cut_close_to_its_path(library):
    path = np.array([(10, -10), (90, -15), (12, -45), (88, -55), (10, -90)], float)
    dense = splines.resample(path, 2000)
    for error, most in ((3.0, 6), (1.0, 10)):
        ((stroke,),) = split_strokes(library, [(path, np.empty(0))], [error])
        assert 2 <= len(stroke) <= most
        assert cdist(splines.evaluate(stroke).reshape(-1, 2), dense).min(1).max() < error + 0.5
    assert len(next(split_strokes(library, [(path[:2], np.empty(0))], [3.0]))[0]) == 1


def test_matrix_products_give_the_primitives_densities(library, from_prior):
    types = from_prior(library, 3).types
    shapes = stats.norm(library.shape_means, library.shape_sds).logpdf(types.shapes[:, None])
    gamma = stats.gamma(library.scale_concentrations, 0, 1 / library.scale_rates)
    expected = shapes.sum((2, 3)) + gamma.logpdf(types.scales[:, None])
    got = matching.type_log_likelihoods(library, types.shapes, types.scales)
    np.testing.assert_allclose(got, expected, atol=1e-6)


def test_the_best_chain_is_that_of_an_exhaustive_search(loose_library, from_prior):
    library, layout = loose_library, Layout(torch.tensor([5]), torch.tensor([4] * 5))
    tokens = from_prior(library, 20).tokens
    seen = tokens.token_shapes[:20], tokens.token_scales[:20]
    found = matching.best_primitives(library, layout, *seen).view(5, 4)
    chains = torch.tensor(list(product(range(3), repeat=4)))
    prior = library.first_log_probs[chains[:, 0]]
    prior += library.next_log_probs[chains[:, :-1], chains[:, 1:]].sum(1)
    likelihoods = matching.token_log_likelihoods(library, *seen).view(5, 4, 3)
    assert torch.equal(found, chains[(prior + likelihoods[:, range(4), chains].sum(2)).argmax(1)])


def test_programs_draw_the_sketches_that_they_were_made_from(library, from_prior):
    programs = from_prior(library, 30)
    sketches = motor.stroke_splines(programs.update(warp=0 * programs.tokens.warp))
    again = motor.stroke_splines(to_programs(library, sketches, Pen(1, 0.1)))
    for before, after in zip(sketches, again, strict=True):
        np.testing.assert_allclose(np.concatenate(after), np.concatenate(before), atol=1e-9)


@pytest.mark.parametrize(
    ("start", "relation"),
    [
        ((20, 20), Relation.START),
        ((50, 20), Relation.ALONG),
        ((80, 20), Relation.END),
        ((50, 45), Relation.INDEPENDENT),
    ],
)
def test_relations_follow_from_where_a_stroke_begins(library, sketch, start, relation):
    even = replace(library, relation_probs=torch.full([4], 0.25).double())
    programs = to_programs(even, [sketch([(20, 20), (80, 20)], [start, (50, 90)])], Pen(1, 0.1))
    assert programs.types.relations.tolist() == [Relation.INDEPENDENT, relation]


def test_peaks_are_scipys():
    generator = np.random.default_rng(0)
    for length in range(1, 200):
        values = generator.random(length).round(generator.integers(1, 4))  # with plateaus and ties
        assert peaks(values, 0.5, 4) == find_peaks(values, height=0.5, distance=4)[0].tolist()
