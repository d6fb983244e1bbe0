"""Read the prior that Lake, Salakhutdinov and Tenenbaum learned from thirty alphabets."""

import io
import zipfile
import zlib
from pathlib import Path
from typing import Any

import torch
from scipy.io import loadmat
from scipy.io.matlab import MatReadError
from torch import Tensor

from bpl.library import NEGLIGIBLE
from cogmodels.errors import UserError

# Omniglot's background set, as its folders are named.
ALPHABETS = """
Alphabet_of_the_Magi Anglo-Saxon_Futhorc Arcadian Armenian Asomtavruli_(Georgian) Balinese Bengali
Blackfoot_(Canadian_Aboriginal_Syllabics) Braille Burmese_(Myanmar) Cyrillic Early_Aramaic Futurama
Grantha Greek Gujarati Hebrew Inuktitut_(Canadian_Aboriginal_Syllabics) Japanese_(hiragana)
Japanese_(katakana) Korean Latin Malay_(Jawi_-_Arabic) Mkhedruli_(Georgian) N_Ko
Ojibwe_(Canadian_Aboriginal_Syllabics) Sanskrit Syriac_(Estrangelo) Tagalog Tifinagh
"""


def read_paper_library(path: Path) -> dict[str, Any]:
    """The fields of a `Library`, from pyBPL's `lib_data` folder or a zip of it."""
    if not path.exists():
        raise UserError(f"{path}: no such file; check the path of the library")
    try:
        root = path if path.is_dir() else zipfile.Path(path)
        return _convert(root / "lib_data" if (root / "lib_data").exists() else root)
    except (FileNotFoundError, zipfile.BadZipFile, zlib.error, MatReadError, KeyError) as error:
        raise UserError(
            f"{path}: not a whole copy of the paper's lib_data ({error}); give that, "
            "or a library.safetensors from `python -m bpl learn`"
        ) from error


def _convert(root: Path | zipfile.Path) -> dict[str, Any]:
    def read(name: str) -> Tensor:
        value = loadmat(io.BytesIO((root / f"{name}.mat").read_bytes()))["value"]
        return torch.tensor(value.astype(float)).squeeze().contiguous()

    def points(name: str) -> Tensor:  # a row is five x values, then five y
        return read(name).reshape(-1, 2, 5).transpose(1, 2).contiguous()

    def centres(name: str) -> Tensor:
        return (read(name)[1:] + read(name)[:-1]) / 2

    # A histogram has no gradient, so each of its bins becomes a Gaussian half a bin wide.
    histograms = [f"Spatial/H{n}/" for n in range(3)]
    grids = [torch.cartesian_prod(centres(h + "xlab"), centres(h + "ylab")) for h in histograms]
    means = torch.stack(grids)
    concentrations, gamma_scales = read("scale/theta").T.contiguous()
    return {
        "stroke_count_probs": read("pkappa"),
        "sub_stroke_count_probs": read("pmat_nsub"),
        # Some primitives never open a stroke in the paper's data. Inference must not be trapped.
        "first_log_probs": read("logStart").clamp(min=-15).log_softmax(0),
        "next_log_probs": read("logT"),
        "primitive_probs": read("shape/mixprob"),
        "shape_means": points("shape/mu"),
        "shape_sds": points("shape/vsd"),
        "scale_concentrations": concentrations,
        "scale_rates": 1 / gamma_scales,
        "relation_probs": read("rel/mixprob"),
        "position_weights": torch.stack([read(h + "logpYX").T.flatten().exp() for h in histograms]),
        "position_means": means,
        "position_sds": torch.ones_like(means) * read("Spatial/H0/rg_bin") / 2,
        "shape_noise": read("tokenvar/sigma_shape"),
        "scale_noise": read("tokenvar/sigma_invscale"),
        "spot_noise": read("tokenvar/sigma_attach"),
        "start_noise": torch.stack([read("rel/sigma_x"), read("rel/sigma_y")]),
        "stretch_covariance": read("affine/Sigma_scale"),
        "shift_sds": torch.stack([read(f"affine/sigma_{axis}translate") for axis in "xy"]),
        # The paper has neither shear nor a smooth warp.
        "shear_sds": torch.full((2,), NEGLIGIBLE, dtype=torch.float64),
        "warp_sd": torch.tensor(NEGLIGIBLE, dtype=torch.float64),
        "origin": {
            "source": "published by Lake, Salakhutdinov and Tenenbaum (2015)",
            "alphabets": ALPHABETS.split(),
        },
    }
