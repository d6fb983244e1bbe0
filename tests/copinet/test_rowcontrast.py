from dataclasses import replace

import pytest
import torch

from cogmodels.errors import UserError
from copinet.evaluate import score
from copinet.networks.models import load_model, place
from copinet.networks.rowcontrast import RowContrast
from copinet.networks.settings import RowContrastSettings
from copinet.problems.settings import Order, Stream
from copinet.problems.sources import batches, generated_source, mixed
from copinet.training.optimizers import Optimizers
from copinet.training.settings import Training
from copinet.training.step import make_step


def first_batch(count, **stream):
    return next(batches(generated_source(Stream("val", **stream)), Order(count)))


@pytest.fixture(scope="module")
def shipped():
    return load_model("rowcontrast").network


@torch.no_grad()
def test_an_option_is_scored_alone_and_the_full_rows_can_change_places(shipped):
    panels = first_batch(7).panels
    scores = shipped(panels)
    assert scores.std(1).min() > 1
    for order, expected in [
        ([3, 4, 5, 0, 1, 2, *range(6, 16)], scores),
        ([*range(8), 13, 9, 10], scores[:, [5, 1, 2]]),
    ]:
        torch.testing.assert_close(shipped(panels[:, order]), expected, atol=1e-3, rtol=1e-4)


def test_the_shipped_network_needs_the_matrix(shipped):
    source = generated_source(Stream("val"), 280)
    own, other = (score(shipped, source, other_context=swap) for swap in (False, True))
    assert (own.options.argmax(1) == own.answers).mean() > 0.9
    assert (other.options.argmax(1) == other.answers).mean() == pytest.approx(1 / 8, abs=0.06)


@pytest.mark.parametrize("family", ["raven", "pgm"])
def test_it_learns_a_batch(family):
    torch.manual_seed(0)
    network, batch = (
        place(RowContrast(RowContrastSettings(32)), "cpu"),
        first_batch(8, family=family),
    )
    step = make_step(network, Optimizers(network, Training(steps=25)))
    accuracies = [step(number, batch)[1] for number in range(25)]
    assert accuracies[0] < 0.5
    assert accuracies[-1] == 1


def test_rules_are_asked_only_of_true_rows_and_of_components_that_exist():
    batch, scores = first_batch(7), torch.zeros(7, 8)
    named = torch.zeros(10, 7, 8, 6, requires_grad=True)
    RowContrast(RowContrastSettings(8)).objective((scores, named), batch)[0].backward()
    asked = named.grad.abs().sum(-1) > 0
    rows = torch.cat([torch.ones(2, 7, dtype=bool), torch.arange(8)[:, None] == batch.answers])
    assert torch.equal(asked.any(2), rows)
    assert asked[0].sum(1).tolist() == [4, 4, 4, 8, 8, 8, 8]
    unlabelled = RowContrast(replace(RowContrastSettings(8), learns_rules=False))
    loss, _ = unlabelled.objective((scores, named), batch)
    assert loss == unlabelled.loss(scores, batch.answers)


def test_a_mix_deals_configurations_in_their_shares_and_no_problem_twice():
    source = generated_source(Stream(), block=1)
    batch = next(batches(mixed(source, [1, 0, 5, 0, 0, 0, 2]), Order(32)))
    assert batch.configurations.bincount().tolist() == [4, 0, 20, 0, 0, 0, 8]
    assert len(set(batch.items)) == 32
    for shares in ([1, 2], [0] * 7, [1, 1, 1, 1, 1, 1, -1]):
        with pytest.raises(UserError, match="a share"):
            mixed(source, shares)
