"""The matrix networks that can be trained by name. Nothing heavy is imported here."""

from __future__ import annotations

from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from copinet.networks.settings import ABLATIONS, CoPINetSettings
from copinet.training.settings import Training

if TYPE_CHECKING:
    from copinet.networks.network import Network


@dataclass(frozen=True)
class Entry:
    title: str  # in tables and figures
    place: str  # module.Class, within copinet.networks
    settings: Any  # what the class is built from
    training: Training = field(default_factory=Training)  # its defaults
    any_size: bool = False  # whether it takes panels of any size, as --coarse needs

    @property
    def network_class(self) -> type[Network]:
        module, name = self.place.split(".")
        return getattr(import_module(f"copinet.networks.{module}"), name)

    def build(self) -> Network:
        return self.network_class(self.settings)


REGISTRY: dict[str, Entry] = {
    "copinet": Entry("CoPINet", "copinet.CoPINet", CoPINetSettings(), any_size=True),
    **{
        name.lower(): Entry(f"CoPINet-{name}", "copinet.CoPINet", settings, any_size=True)
        for name, settings in ABLATIONS.items()
    },
}

if TYPE_CHECKING:
    Name = str
else:
    Name = Literal[*REGISTRY]  # so that a command line lists and checks the names
