"""Settings as a command line gives them: changes to those of whichever model is chosen."""

from dataclasses import asdict, dataclass, field, fields, make_dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import tyro

from bpl.settings import MODELS, ParseSettings, RefitSettings, Settings
from cogmodels.errors import UserError


def _optional(settings: type) -> Any:
    """The same fields and help, each unset by default."""
    own = tyro.conf.arg(help_behavior_hint="(default: the model's)")
    unset = [
        (one.name, Annotated[one.type | None, own], None)  # type: ignore[operator]
        for one in fields(settings)
    ]
    namespace = {"__post_init__": lambda self: None, "__doc__": settings.__doc__}
    return make_dataclass("Unset", unset, bases=(settings,), namespace=namespace, frozen=True)


if TYPE_CHECKING:
    ParseChanges = ParseSettings
    RefitChanges = RefitSettings
else:
    ParseChanges, RefitChanges = _optional(ParseSettings), _optional(RefitSettings)


@dataclass(frozen=True)
class Changes:
    """Each replaces the model's own value."""

    # How an image's programs are found.
    parse: ParseChanges = field(default_factory=ParseChanges)
    # How one image's programs are made to explain another.
    refit: RefitChanges = field(default_factory=RefitChanges)

    def __post_init__(self) -> None:
        self.applied_to("bpl")  # refuses impossible values before any work

    def applied_to(self, model: str) -> Settings:
        settings = MODELS[model]
        for part, values in asdict(self).items():
            given = {name: value for name, value in values.items() if value is not None}
            settings = replace(settings, **{part: replace(getattr(settings, part), **given)})
        if (settings.refit.likelihood == "pixels") != (MODELS[model].refit.likelihood == "pixels"):
            raise UserError(
                f"The likelihood {settings.refit.likelihood} does not go with {model}. "
                "Choose the model bpl for a likelihood of marks, or bpl-pixels for pixels."
            )
        return settings
