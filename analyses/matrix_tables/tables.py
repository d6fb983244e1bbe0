"""What each table compares, and what the paper found there."""

from dataclasses import dataclass

from analyses import published
from analyses.matrix_tables.options import TableName
from copinet.networks.registry import REGISTRY
from copinet.problems.settings import FamilyName

ALL, OTHERS = "All", "Others"  # configurations together, and all but the one trained on

_WRENS = "wren-notag-noaux", "wren-notag-aux", "wren-tag-noaux", "wren-tag-aux"
_COPINETS = "backbone-xe", "contrast-xe", "contrast-cl", "copinet"

# Each part, with a network that has it and the same without it.
ABLATIONS = {
    "Inference branch": ("copinet", "contrast-cl"),
    "Contrast loss": ("contrast-cl", "contrast-xe"),
    "Contrast module": ("contrast-xe", "backbone-xe"),
    "WReN's tags, with the auxiliary loss": ("wren-tag-aux", "wren-notag-aux"),
    "WReN's tags, without it": ("wren-tag-noaux", "wren-notag-noaux"),
    "WReN's auxiliary loss, with tags": ("wren-tag-aux", "wren-tag-noaux"),
    "WReN's auxiliary loss, without them": ("wren-notag-aux", "wren-notag-noaux"),
    "DRT": ("resnet-drt", "resnet"),
}


@dataclass(frozen=True)
class Table:
    name: TableName
    subject: str
    family: FamilyName
    networks: tuple[str, ...]
    by_size: bool = False

    @property
    def transfer(self) -> bool:
        return self.name == "transfer"

    @property
    def stem(self) -> str:  # of its files
        return self.name if self.transfer else f"table{self.name}"

    @property
    def title(self) -> str:
        return f"{'Transfer' if self.transfer else f'Table {self.name}'}: {self.subject}"

    @property
    def data_set(self) -> str:  # on which the paper's figures were measured
        return self.family.upper()

    @property
    def sizes(self) -> list[int]:
        """Of the paper's training sets. The last is the full one."""
        sizes = list(published.COPINET_BY_SIZE[self.data_set])
        return sizes if self.by_size else sizes[-1:]

    def published(self, network: str, size: int) -> dict[str, float]:
        """The paper's accuracy in percent, by configuration, for one of its training sets."""
        if self.transfer or network not in self.networks:
            return {}
        if self.by_size:
            return {ALL: published.COPINET_BY_SIZE[self.data_set][size]}
        title = REGISTRY[network].title.removesuffix("-50")  # the paper does not name depths
        if self.family == "pgm":
            return {ALL: published.PGM_PERCENTS[title]}
        rows = published.RAVEN_ACCURACIES + published.RAVEN_ABLATIONS
        (row,) = (each for each in rows if each.agent == title)
        return {ALL: row.percent} | row.by_configuration


TABLES = (
    Table(
        "1",
        "baselines and ablations",
        "raven",
        ("lstm", "cnn", "resnet", "resnet-drt", *_WRENS, *_COPINETS),
    ),
    Table("2", "training-set size", "raven", ("copinet",), by_size=True),
    Table("3", "training-set size", "pgm", ("copinet",), by_size=True),
    Table(
        "4",
        "baselines",
        "pgm",
        ("cnn", "lstm", "resnet-50", "wild-resnet-50", "wren-notag-aux", "copinet"),
    ),
    Table("5", "ablations", "pgm", (*_WRENS, *_COPINETS)),
    Table("transfer", "training on one configuration", "raven", ("copinet",)),
)
