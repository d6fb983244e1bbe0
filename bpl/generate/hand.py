"""The steadier hand with which the model draws.

The library's token noise is the difference between two people's drawings of a printed letter,
which is the tolerance that classification needs. Drawn afresh and added to a drawing that has its
own noise already, it breaks joints and bends straight lines. These shares of it were chosen
against people's drawings of background characters.
"""

from dataclasses import replace

from bpl.images import NamedImage
from bpl.inference.posterior import Posterior
from bpl.library import Library
from bpl.settings import ParseSettings
from bpl.work import Execution, parse_all

# People differ: some keep their lines straight and upright, and some do not.
SLOPPINESS = (0.02, 0.25, 1.0)
# Corners and small loops hardly change a classification, but a copy must have them.
CLOSE_PARSE = ParseSettings(spline_error=1.5, effective_ink=700.0, shortlist=5, type_sweeps=5)


def steadied(library: Library, sloppiness: float = 1.0, variation: float = 1.0) -> Library:
    """`library` with less token noise. `variation` scales all of it but the shift."""
    shares = {
        "shape_noise": 0.3 * sloppiness,
        "shear_sds": 0.6 * sloppiness,
        "warp_sd": sloppiness,
        "scale_noise": 0.45,
        "spot_noise": 0.4,
        "start_noise": 0.5,
        "stretch_covariance": variation,  # a variance, so it needs the factor twice
    }
    noises = {name: variation * share * getattr(library, name) for name, share in shares.items()}
    if not library.warps:
        del noises["warp_sd"]
    return replace(library, **noises)  # type: ignore[arg-type]


def parse_closely(
    library: Library, images: list[NamedImage], seed: int, execution: Execution
) -> list[Posterior]:
    """Programs for images that the steady hand is to follow."""
    return parse_all(steadied(library), images, CLOSE_PARSE, seed, execution)
