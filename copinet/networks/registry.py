"""The matrix networks that can be trained by name. Nothing heavy is imported here."""

from __future__ import annotations

from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from copinet.networks.settings import (
    ABLATIONS,
    CoPINetSettings,
    ResNetSettings,
    RowContrastSettings,
    WidthSettings,
    WReNSettings,
)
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


def _resnet(title: str, name: str, settings: ResNetSettings) -> Entry:
    training = Training(optimizer="adamw", learning_rate=1e-3)
    return Entry(title, f"resnets.{name}", settings, training, any_size=True)


def _wren(title: str, *, tags: bool, auxiliary: bool) -> Entry:
    return Entry(title, "wren.WReN", WReNSettings(tags, auxiliary), Training(learning_rate=3e-4))


REGISTRY: dict[str, Entry] = {
    "copinet": Entry("CoPINet", "copinet.CoPINet", CoPINetSettings(), any_size=True),
    **{
        name.lower(): Entry(f"CoPINet-{name}", "copinet.CoPINet", settings, any_size=True)
        for name, settings in ABLATIONS.items()
    },
    "rowcontrast": Entry(
        "Row contrast",
        "rowcontrast.RowContrast",
        RowContrastSettings(),
        Training(batch_size=64, learning_rate=4e-3, muon_rate=0.02),
    ),
    "lstm": Entry("LSTM", "baselines.LSTM", WidthSettings(16, 96)),
    "cnn": Entry("CNN", "baselines.CNN", WidthSettings(32, 512)),
    "resnet": _resnet("ResNet", "ResNet", ResNetSettings(18)),
    "resnet-50": _resnet("ResNet-50", "ResNet", ResNetSettings(50)),
    "resnet-drt": _resnet("ResNet+DRT", "ResNetDRT", ResNetSettings(18)),
    "wild-resnet": _resnet("Wild-ResNet", "WildResNet", ResNetSettings(18)),
    "wild-resnet-50": _resnet("Wild-ResNet-50", "WildResNet", ResNetSettings(50)),
    "wren-notag-noaux": _wren("WReN-NoTag-NoAux", tags=False, auxiliary=False),
    "wren-notag-aux": _wren("WReN-NoTag-Aux", tags=False, auxiliary=True),
    "wren-tag-noaux": _wren("WReN-Tag-NoAux", tags=True, auxiliary=False),
    "wren-tag-aux": _wren("WReN-Tag-Aux", tags=True, auxiliary=True),
}

if TYPE_CHECKING:
    Name = str
else:
    Name = Literal[*REGISTRY]  # so that a command line lists and checks the names
