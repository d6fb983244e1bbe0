"""The families that a stream can name."""

from typing import Any

from copinet.problems.family import Family
from copinet.problems.pgm.family import PGMStyle
from copinet.problems.raven_family import RavenStyle
from copinet.problems.settings import FamilyName

FAMILIES: dict[FamilyName, Family[Any]] = {"raven": RavenStyle(), "pgm": PGMStyle()}
