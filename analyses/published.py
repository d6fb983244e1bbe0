"""Figures that others published. Nothing here was measured by this project."""

from dataclasses import dataclass

from cogmodels.stats import wilson_interval

LAKE_2015 = "Lake, Salakhutdinov and Tenenbaum (2015)"
FEINMAN_2021 = "Feinman and Lake (2021)"

ONE_SHOT_TRIALS = 400


@dataclass(frozen=True)
class PublishedError:
    """Error on the official 20-way one-shot trials, rounded as its source gives it."""

    agent: str
    percent: float
    source: str = LAKE_2015

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, in percent, that 400 trials imply. It is not the source's own."""
        low, high = wilson_interval(self.percent / 100 * ONE_SHOT_TRIALS, ONE_SHOT_TRIALS)
        return 100 * low, 100 * high


PEOPLE = PublishedError("People", 4.5)

ONE_SHOT_ERRORS = (
    PEOPLE,
    PublishedError("BPL, 30 alphabets", 3.3),
    PublishedError("BPL, 5 alphabets (set A)", 4.3),
    PublishedError("BPL, 5 alphabets (set B)", 4.0),
    PublishedError("BPL, no learning-to-learn", 11.0),
    PublishedError("BPL, no compositionality", 14.0),
    PublishedError("GNS", 5.7, FEINMAN_2021),
    PublishedError("Siamese network", 8.0),
    PublishedError("Convnet, 30 alphabets", 13.5),
    PublishedError("Convnet, 5 alphabets (set A)", 24.0),
    PublishedError("Convnet, 5 alphabets (set B)", 22.3),
    PublishedError("Hierarchical Deep", 34.8),
    PublishedError("Modified Hausdorff", 38.8),
)
