"""Figures that others published. Nothing here was measured by this project."""

from dataclasses import dataclass

from cogmodels.stats import wilson_interval

LAKE_2015 = "Lake, Salakhutdinov and Tenenbaum (2015)"
FEINMAN_2021 = "Feinman and Lake (2021)"
ZHANG_2019 = "Zhang et al. (2019)"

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
    PublishedError("BPL, no learning-to-learn (tokens)", 11.0),
    PublishedError("BPL, no compositionality", 14.0),
    PublishedError("GNS", 5.7, FEINMAN_2021),
    PublishedError("Siamese network", 8.0),
    PublishedError("Convnet, 30 alphabets", 13.5),
    PublishedError("Convnet, 5 alphabets (set A)", 24.0),
    PublishedError("Convnet, 5 alphabets (set B)", 22.3),
    PublishedError("Hierarchical Deep", 34.8),
    PublishedError("Modified Hausdorff", 38.8),
)

# LAKE_2015: how often human judges picked out the machine, in percent, by test and condition.
ID_LEVELS = {
    "exemplars": {"intact": 52, "token": 80, "compositionality": 65},
    "dynamic": {"intact": 59, "order": 71},
    "alphabet": {"intact": 49, "type": 69},
    "unconstrained": {"intact": 51, "plain": 57, "type": 64, "compositionality": 68},
}

# LAKE_2015: the prior that they learned from 30 alphabets, in percent.
STROKE_COUNTS = 30.3, 30.0, 21.3, 10.6, 4.3, 1.7, 0.8, 0.5, 0.4, 0.2  # of 1 to 10 strokes
RELATIONS = {"Independent": 33.6, "At start": 5.5, "At end": 10.5, "Along": 50.4}

RAVEN_TRIALS = 14_000  # RAVEN's test split, which the networks took; people's n is not given
RAVEN_CONFIGURATIONS = ("Center", "2x2Grid", "3x3Grid", "L-R", "U-D", "O-IC", "O-IG")


@dataclass(frozen=True)
class PublishedAccuracy:
    """A row of the CoPINet paper's Table 1: accuracy on RAVEN."""

    agent: str
    percent: float
    percents: tuple[float, ...]  # in the order of RAVEN_CONFIGURATIONS
    source: str = ZHANG_2019

    @property
    def by_configuration(self) -> dict[str, float]:
        return dict(zip(RAVEN_CONFIGURATIONS, self.percents, strict=True))


RAVEN_PEOPLE = PublishedAccuracy("People", 84.41, (95.45, 81.82, 79.55, 86.36, 81.81, 86.36, 81.81))
RAVEN_COPINET = PublishedAccuracy("CoPINet", 91.42, (95.05, 77.45, 78.85, 99.1, 99.65, 98.5, 91.35))

RAVEN_ACCURACIES = (
    RAVEN_PEOPLE,
    RAVEN_COPINET,
    PublishedAccuracy("ResNet+DRT", 59.56, (58.08, 46.53, 50.4, 65.82, 67.11, 69.09, 60.11)),
    PublishedAccuracy("ResNet", 53.43, (52.82, 41.86, 44.29, 58.77, 60.16, 63.19, 53.12)),
    PublishedAccuracy("CNN", 36.97, (33.58, 30.3, 33.53, 39.43, 41.26, 43.2, 37.54)),
    PublishedAccuracy("WReN-NoTag-Aux", 17.62, (17.66, 29.02, 34.67, 7.69, 7.89, 12.3, 13.94)),
    PublishedAccuracy("LSTM", 13.07, (13.19, 14.13, 13.69, 12.84, 12.35, 12.15, 12.99)),
)
# The second part of Table 1.
RAVEN_ABLATIONS = (
    PublishedAccuracy("WReN-NoTag-NoAux", 15.07, (12.3, 28.62, 29.22, 7.2, 6.55, 8.33, 13.1)),
    PublishedAccuracy("WReN-Tag-NoAux", 17.94, (15.38, 29.81, 32.94, 11.06, 10.96, 11.06, 14.54)),
    PublishedAccuracy("WReN-Tag-Aux", 33.97, (58.38, 38.89, 37.7, 21.58, 19.74, 38.84, 22.57)),
    PublishedAccuracy("CoPINet-Backbone-XE", 20.75, (24.0, 23.25, 23.05, 15.0, 13.9, 21.25, 24.8)),
    PublishedAccuracy(
        "CoPINet-Contrast-XE", 86.16, (87.25, 71.05, 74.45, 97.25, 97.05, 93.2, 82.9)
    ),
    PublishedAccuracy("CoPINet-Contrast-CL", 90.04, (94.3, 74.0, 76.85, 99.05, 99.35, 98.0, 88.7)),
)

# The CoPINet paper's Tables 4 and 5: accuracy on PGM's neutral regime.
PGM_PERCENTS = {
    "CNN": 33.0,
    "LSTM": 35.8,
    "ResNet": 42.0,
    "Wild-ResNet": 48.0,
    "WReN-NoTag-NoAux": 39.25,
    "WReN-NoTag-Aux": 49.1,
    "WReN-Tag-NoAux": 62.45,
    "WReN-Tag-Aux": 77.94,
    "CoPINet-Backbone-XE": 42.1,
    "CoPINet-Contrast-XE": 51.04,
    "CoPINet-Contrast-CL": 54.19,
    "CoPINet": 56.37,
}

# Its Tables 2 and 3: CoPINet's accuracy by the size of the training set, up to the full one.
COPINET_BY_SIZE = {
    "RAVEN": {
        658: 44.48,
        1316: 57.69,
        2625: 65.55,
        5250: 74.53,
        10_500: 80.92,
        21_000: 86.43,
        42_000: RAVEN_COPINET.percent,
    },
    "PGM": {
        293: 14.73,
        1172: 15.48,
        4688: 18.39,
        18_750: 22.07,
        75_000: 32.39,
        300_000: 43.89,
        1_200_000: PGM_PERCENTS["CoPINet"],
    },
}
