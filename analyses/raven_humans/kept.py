"""Finished passes over the problems, kept in the output folder until the analysis ends."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import copinet
from cogmodels.errors import UserError
from cogmodels.storage import fingerprint, load_arrays, save_arrays, source_fingerprint
from copinet.evaluate import Scores, score
from copinet.networks.models import describe, weights_of
from copinet.networks.network import Network
from copinet.networks.settings import Precision
from copinet.problems.sources import Source

FOLDER = ".unfinished-raven-humans"
_KIND, _VERSION = "pass over matrix problems", 1


def kept_scores(
    network: Network, source: Source, other_context: bool, precision: Precision, out: Path
) -> Scores:
    """As `score`, unless an interrupted analysis in `out` has done the very same."""
    code = source_fingerprint(Path(copinet.__file__).parent)
    model = describe(network), weights_of(network), str(next(network.parameters()).device)
    key = fingerprint(code, model, source.fingerprint, other_context, precision)
    path = out / FOLDER / f"{key}.safetensors"
    with suppress(UserError):  # missing or damaged, so computed below
        arrays, names = load_arrays(path, kind=_KIND, version=_VERSION)
        fields: dict[str, Any] = arrays | names
        return Scores(**fields)
    scores = score(network, source, other_context=other_context, precision=precision, progress=True)
    arrays = {"options": scores.options, "answers": scores.answers, "rules": scores.rules}
    names = {"configurations": scores.configurations, "items": scores.items}
    save_arrays(path, arrays, kind=_KIND, version=_VERSION, metadata=names)
    return scores


def discard(out: Path) -> None:
    shutil.rmtree(out / FOLDER)
