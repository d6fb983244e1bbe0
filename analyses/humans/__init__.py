"""People's responses set beside models, item by item.

The names below are imported on first use, so that a command's --help does not load pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from analyses.humans.options import Columns

if TYPE_CHECKING:
    from analyses.humans.comparison import Comparison, compare
    from analyses.humans.figure import save_figure
    from analyses.humans.matching import Trials, match
    from analyses.humans.probabilities import read_models, write_models
    from analyses.humans.records import Baseline, Item, Model
    from analyses.humans.responses import Responses, read_responses
    from analyses.humans.simulation import simulate

_HOMES = {
    **dict.fromkeys(("Comparison", "compare"), "comparison"),
    **dict.fromkeys(("Trials", "match"), "matching"),
    **dict.fromkeys(("read_models", "write_models"), "probabilities"),
    **dict.fromkeys(("Baseline", "Item", "Model"), "records"),
    **dict.fromkeys(("Responses", "read_responses"), "responses"),
    "save_figure": "figure",
    "simulate": "simulation",
}

__all__ = [
    "Baseline",
    "Columns",
    "Comparison",
    "Item",
    "Model",
    "Responses",
    "Trials",
    "compare",
    "match",
    "read_models",
    "read_responses",
    "save_figure",
    "simulate",
    "write_models",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
