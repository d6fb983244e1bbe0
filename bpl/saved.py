"""Programs that were found or drawn earlier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from bpl.generate.drawing import Samples, samples_of
from bpl.images import NamedInput, image_of
from bpl.inference.posterior import FORMAT, Posterior
from bpl.library import Library
from bpl.program import Programs
from bpl.scoring import log_prob
from bpl.settings import ParseSettings
from bpl.work import Execution, parse_all
from cogmodels.errors import UserError
from cogmodels.storage import load_arrays, save_arrays

SAMPLES: dict[str, Any] = {"kind": "bpl-samples", "version": 1}


def save_programs(path: Path | str, programs: Posterior | Samples) -> None:
    """Store a parse, or generated drawings, as a safetensors file."""
    if isinstance(programs, Posterior):
        return programs.save(path)
    arrays = {name: value.numpy() for name, value in programs.programs.values().items()}
    save_arrays(path, arrays, metadata={"characters": len(programs.images)}, **SAMPLES)


def load_programs(path: Path | str) -> Posterior | Samples:
    try:
        arrays, metadata = load_arrays(path, **SAMPLES)
    except UserError as error:
        if f"holds a {FORMAT['kind']}" not in str(error):
            raise
        return Posterior.load(path)
    programs = Programs.from_values({name: torch.from_numpy(one) for name, one in arrays.items()})
    return samples_of(programs, metadata["characters"])


def parse_unless_saved(
    library: Library,
    inputs: Sequence[NamedInput],
    settings: ParseSettings,
    seed: int,
    execution: Execution,
) -> list[Posterior]:
    """`parse_all`, but a parse that was made with this library stands as it is."""
    kept = [
        one if isinstance(one, Posterior) and _fits(library, one) else None for _, one in inputs
    ]
    rest = [(name, image_of(one)) for (name, one), old in zip(inputs, kept, strict=True) if not old]
    found = iter(parse_all(library, rest, settings, seed, execution))
    return [old or next(found) for old in kept]


def _fits(library: Library, posterior: Posterior) -> bool:
    """Programs name their primitives by number, so only their own library scores them the same."""
    if posterior.programs.types.primitives.max() >= len(library.primitive_probs):
        return False
    return torch.allclose(log_prob(library, posterior.programs), posterior.log_priors, rtol=1e-6)
