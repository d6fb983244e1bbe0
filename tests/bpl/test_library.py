import zipfile

import numpy as np
import pytest
import torch

import bpl
from bpl.library import SHIPPED, describe
from bpl.model import position_prior
from cogmodels.errors import UserError


def test_a_saved_library_is_the_same(library, tmp_path):
    library.save(tmp_path / "library.safetensors")
    assert (tmp_path / "library.safetensors").read_bytes() == SHIPPED.read_bytes()
    assert bpl.load_library(tmp_path).fingerprint == library.fingerprint


def test_the_papers_library_has_its_published_values(data_file, tmp_path):
    path = data_file("bpl-reference/lib_data.zip")
    library = bpl.load_library(path)
    statistics = describe(library)
    assert statistics["primitives"] == [1212]
    np.testing.assert_allclose(statistics["stroke_count_probs"][:3], [0.303, 0.3, 0.213], atol=1e-3)
    np.testing.assert_allclose(
        statistics["relation_probs"], [0.336, 0.055, 0.105, 0.504], atol=1e-3
    )
    np.testing.assert_allclose(statistics["start_noise"], [1.35, 1.21], atol=1e-2)
    # Its commonest primitive is a line drawn downwards, and first strokes begin at the top left.
    assert (
        library.shape_means[0, :, 0].abs().max() < 2
        and (library.shape_means[0, :, 1].diff() < 0).all()
    )
    corners = torch.tensor([[25.0, -25], [80, -25], [25, -80], [80, -80]])
    assert position_prior(library, torch.zeros(4).long()).log_prob(corners).argmax() == 0
    assert bpl.sample(20, library=library).images.any((2, 3)).all()

    zipfile.ZipFile(path).extractall(tmp_path)
    assert bpl.load_library(tmp_path / "lib_data").fingerprint == library.fingerprint


@pytest.mark.parametrize("name", ["library.safetensors", "lib_data.zip"])
def test_missing_and_truncated_libraries_are_named(tmp_path, name):
    with pytest.raises(UserError, match=f"{name}: no such file"):
        bpl.load_library(tmp_path / name)
    (tmp_path / name).write_bytes(SHIPPED.read_bytes()[:5000])
    with pytest.raises(UserError, match=f"{name}: (truncated|not a whole)"):
        bpl.load_library(tmp_path / name)
