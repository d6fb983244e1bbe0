"""Bayesian Program Learning (Lake, Salakhutdinov and Tenenbaum 2015) for handwritten characters.

The names below are imported on first use, so that `import bpl` does not load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bpl.settings import MODELS, ParseSettings, RefitSettings, Settings

if TYPE_CHECKING:
    from bpl.api import Classification, classify, classify_runs, parse, parse_images
    from bpl.export import pen_table, save_pen, save_svg
    from bpl.generate.concepts import concepts
    from bpl.generate.drawing import Samples, render
    from bpl.generate.exemplars import exemplars
    from bpl.generate.prior import sample
    from bpl.images import read_images
    from bpl.inference.posterior import Posterior
    from bpl.learning.learn import learn_library
    from bpl.learning.likelihood import learn_likelihood
    from bpl.lesions import lesion
    from bpl.library import Library, load_library
    from bpl.marks.likelihood import load_likelihood
    from bpl.saved import load_programs, save_programs

_HOMES = {
    "api": ("Classification", "classify", "classify_runs", "parse", "parse_images"),
    "export": ("pen_table", "save_pen", "save_svg"),
    "generate.concepts": ("concepts",),
    "generate.drawing": ("Samples", "render"),
    "generate.exemplars": ("exemplars",),
    "generate.prior": ("sample",),
    "images": ("read_images",),
    "inference.posterior": ("Posterior",),
    "learning.learn": ("learn_library",),
    "learning.likelihood": ("learn_likelihood",),
    "marks.likelihood": ("load_likelihood",),
    "lesions": ("lesion",),
    "library": ("Library", "load_library"),
    "saved": ("load_programs", "save_programs"),
}

__all__ = [
    "MODELS",
    "Classification",
    "Library",
    "ParseSettings",
    "Posterior",
    "RefitSettings",
    "Samples",
    "Settings",
    "classify",
    "classify_runs",
    "concepts",
    "exemplars",
    "learn_library",
    "learn_likelihood",
    "lesion",
    "load_library",
    "load_likelihood",
    "load_programs",
    "parse",
    "parse_images",
    "pen_table",
    "read_images",
    "render",
    "sample",
    "save_pen",
    "save_programs",
    "save_svg",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"bpl.{module}"), name)
    raise AttributeError(f"module 'bpl' has no attribute {name!r}")
