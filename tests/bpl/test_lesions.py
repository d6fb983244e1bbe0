from typing import get_args

import numpy as np
import pytest
import torch

import bpl
from bpl.scoring import log_prob
from bpl.settings import Lesion
from cogmodels.errors import UserError

LESIONS = get_args(Lesion)[1:]
QUICK = bpl.Settings(bpl.ParseSettings(walks=20, shortlist=3, type_sweeps=2, type_samples=2))


@pytest.mark.parametrize("name", LESIONS)
def test_every_task_takes_a_lesion(library, letters, name):
    lesioned, (example, test) = bpl.lesion(library, name), zip(*letters.values(), strict=True)
    assert lesioned.fingerprint != library.fingerprint
    result = bpl.classify(example[:2], test[1], library=lesioned, settings=QUICK)
    assert np.isfinite(result.two_way_scores).all()
    assert result.choices.tolist() == [1]
    for samples in (
        bpl.sample(4, tokens=2, library=lesioned),
        bpl.exemplars(example[0], 2, library=lesioned),
        bpl.concepts(example[1:], 2, library=lesioned),
        bpl.concepts(count=2, library=lesioned),
    ):
        assert samples.images.any((2, 3)).all()
        assert log_prob(lesioned, samples.programs, given_type=True).isfinite().all()
        if name == "type":
            assert samples.programs.types.scales.mean() > 0.1
        if name == "compositionality":
            assert (samples.programs.layout.stroke_counts == 1).all()


@pytest.mark.parametrize(("name", "least", "most"), [("none", 0.6, 1), ("order", 0.13, 0.37)])
def test_exemplars_of_a_t_begin_as_people_do_unless_order_is_lesioned(
    library, letters, name, least, most
):
    samples = bpl.exemplars(letters["T"][0], 100, library=bpl.lesion(library, name))
    pairs = np.flatnonzero(samples.programs.layout.stroke_counts == 2)
    ends = np.array([[path[[0, -1], 0] for path in samples.strokes(0, n)] for n in pairs])
    from_the_left = ends.reshape(-1, 4).argmin(1) == 0
    assert least <= np.mean(from_the_left) <= most


def test_the_type_lesion_keeps_sizes_and_loses_the_direction_of_writing(library, from_prior):
    whole, flat = (from_prior(one, 4000) for one in (library, bpl.lesion(library, "type")))
    for size in (
        lambda p: p.layout.stroke_counts,
        lambda p: p.layout.sizes,
        lambda p: p.types.scales,
    ):
        assert size(flat).double().mean() / size(whole).double().mean() == pytest.approx(1, abs=0.1)

    def downwards(programs):
        return (programs.types.shapes[:, -1, 1] < programs.types.shapes[:, 0, 1]).double().mean()

    assert downwards(whole) > 0.6
    assert downwards(flat) == pytest.approx(0.5, abs=0.02)


def test_the_token_lesion_triples_motor_noise_and_leaves_types_alone(library, from_prior):
    whole, loose = (from_prior(one, 2000) for one in (library, bpl.lesion(library, "token")))
    torch.testing.assert_close(loose.types.shapes, whole.types.shapes)
    noises = [(one.tokens.token_shapes - one.types.shapes).std() for one in (whole, loose)]
    assert noises[1] / noises[0] == pytest.approx(3, rel=0.02)


def test_the_order_lesion_changes_order_and_direction_but_not_the_ink(library):
    whole = bpl.sample(300, library=library)
    shuffled = bpl.sample(300, library=bpl.lesion(library, "order"))
    overlap = (whole.images & shuffled.images).sum() / (whole.images | shuffled.images).sum()
    assert overlap > 0.9
    for count, chance in [(1, 1 / 2), (2, 1 / 4)]:
        rows = np.flatnonzero(whole.programs.layout.stroke_counts == count)
        gaps = [np.abs(whole.strokes(n)[0][0] - shuffled.strokes(n)[0][0]).max() for n in rows]
        assert np.mean(np.less(gaps, 0.01)) == pytest.approx(chance, abs=0.15)


def test_without_compositionality_one_line_goes_through_all_the_ink(library, draw):
    lesioned = bpl.lesion(library, "compositionality")
    image = draw([(20, 30), (85, 30)], [(50, 30), (50, 85)], [(62, 70), (85, 70)])
    posterior = bpl.parse(image, library=lesioned, settings=QUICK)
    assert (posterior.programs.layout.stroke_counts == 1).all()
    assert (bpl.render(posterior.programs)[0] & image).sum() / image.sum() > 0.75
    assert (bpl.sample(50, library=lesioned).programs.layout.stroke_counts == 1).all()
    several = bpl.parse(image, settings=QUICK).programs
    assert (
        log_prob(lesioned, several.update(primitives=0 * several.types.primitives)).isneginf().all()
    )


def test_a_lesion_survives_saving_and_is_not_applied_twice(library, tmp_path):
    bpl.lesion(library, "order").save(tmp_path / "lesioned.safetensors")
    saved = bpl.load_library(tmp_path / "lesioned.safetensors")
    assert saved.lesion == "order"
    with pytest.raises(UserError, match="has the order lesion"):
        bpl.lesion(saved, "token")
    with pytest.raises(UserError, match="Choose from type, token"):
        bpl.lesion(library, "tokens")


def test_the_five_alphabet_libraries_ship():
    first, second = (
        set(bpl.load_library(name).origin["alphabets"]) for name in ("small1", "small2")
    )
    assert (len(first), len(second), first & second) == (5, 5, {"Greek", "Latin"})
