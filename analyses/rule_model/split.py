"""The halves of MaRs-IB's 64 templates, drawn before any picture or response was looked at."""

from cogmodels.storage import fingerprint

SEED = 0
TEMPLATES = tuple(
    str(number)
    for number in [6, *range(10, 81)]
    if number not in (32, 33, 38, 41, 43, 48, 57, 68)  # not in the study
)

# A hash shuffles the same way in every version of every library.
_SHUFFLED = sorted(TEMPLATES, key=lambda template: fingerprint("templates", SEED, template))
DEVELOPMENT = tuple(sorted(_SHUFFLED[:32], key=int))
HELD_OUT = tuple(sorted(_SHUFFLED[32:], key=int))
DEVELOPMENT_HALF, HELD_OUT_HALF = "development half", "held-out half"  # as subsets are called
