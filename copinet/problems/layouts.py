"""RAVEN's seven figure configurations, and the levels that an object's attributes can take."""

from dataclasses import dataclass
from itertools import product

CORNERS = (3, 4, 5, 6, 0)  # of each type; 0 is the circle
SIZES = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)  # circumradius over half the slot's side
COLOURS = (255, 224, 196, 168, 140, 112, 84, 56, 28, 0)  # grey values
ANGLES = (-135, -90, -45, 0, 45, 90, 135, 180)  # degrees, anticlockwise

MAX_COMPONENTS, MAX_SLOTS = 2, 9


@dataclass(frozen=True)
class Component:
    """A part of the panel that has its own objects and rules."""

    name: str
    layout: str
    centres: tuple[tuple[float, float], ...]  # each slot's row and column, as panel fractions
    side: float  # of a slot, as a panel fraction
    sizes: range = range(len(SIZES))
    colours: range = range(len(COLOURS))

    @property
    def slots(self) -> int:
        return len(self.centres)

    @property
    def levels(self) -> tuple[range, range, range, range]:
        """The levels of type, size, colour and angle."""
        return range(len(CORNERS)), self.sizes, self.colours, range(len(ANGLES))


@dataclass(frozen=True)
class Configuration:
    name: str  # in the paper
    folder: str
    arrangement: str
    components: tuple[Component, ...]

    @property
    def structure(self) -> tuple[str, ...]:
        """The tree in pre-order, where a slash closes a node."""
        nodes = [node for part in self.components for node in (part.name, part.layout, "/", "/")]
        return ("Scene", self.arrangement, *nodes, "/", "/")


def _grid(*places: float) -> tuple[tuple[float, float], ...]:
    return tuple(product(places, places))


def _half(name: str, row: float, column: float) -> Component:
    return Component(name, f"{name}_Center_Single", ((row, column),), 0.5)


_CENTRE = Component("Grid", "Center_Single", _grid(0.5), 1)
_FOUR = Component("Grid", "Distribute_Four", _grid(0.25, 0.75), 0.5)
_NINE = Component("Grid", "Distribute_Nine", _grid(0.16, 0.5, 0.83), 0.33)
_LEFT_RIGHT = _half("Left", 0.5, 0.25), _half("Right", 0.5, 0.75)
_UP_DOWN = _half("Up", 0.25, 0.5), _half("Down", 0.75, 0.5)
_OUTER = Component("Out", "Out_Center_Single", _grid(0.5), 1, range(3, 6), range(1))
_INNER = Component("In", "In_Center_Single", _grid(0.5), 0.33)
_INNER_FOUR = Component("In", "In_Distribute_Four", _grid(0.42, 0.58), 0.15, range(2, 6))

CONFIGURATIONS = (
    Configuration("Center", "center_single", "Singleton", (_CENTRE,)),
    Configuration("2x2Grid", "distribute_four", "Singleton", (_FOUR,)),
    Configuration("3x3Grid", "distribute_nine", "Singleton", (_NINE,)),
    Configuration("L-R", "left_center_single_right_center_single", "Left_Right", _LEFT_RIGHT),
    Configuration("U-D", "up_center_single_down_center_single", "Up_Down", _UP_DOWN),
    Configuration("O-IC", "in_center_single_out_center_single", "Out_In", (_OUTER, _INNER)),
    Configuration("O-IG", "in_distribute_four_out_center_single", "Out_In", (_OUTER, _INNER_FOUR)),
)
CONFIGURATION_NAMES = tuple(configuration.name for configuration in CONFIGURATIONS)
