"""What participants read."""

from analyses.study.options import Options

_EITHER = "Neither side is likelier than the other. If you cannot tell, give your best guess."

# For each task: the question over every trial, then the instructions.
_TEXTS = {
    "oneshot": (
        "Which of these is the same character?",
        "You will see a handwritten character from an alphabet that is probably new to you. Below "
        "it are several characters that another person drew.",
        "Exactly one of them is the same character as the one at the top. Click on it.",
    ),
    "matrices": (
        "Which picture completes the pattern?",
        "You will see a pattern of three rows and three columns. Its last cell is missing.",
        "Work out the rules of the pattern. Then click on the picture below that completes it.",
    ),
    "exemplars": (
        "Which grid was drawn by a machine?",
        "You will see a character, and two grids of new drawings of it. People drew one grid, and "
        "a machine drew the other.",
        f"Click on the grid that the machine drew. {_EITHER}",
    ),
    "dynamic": (
        "Which was drawn by a machine?",
        "You will see a character, and then watch it being drawn twice: once by a person and once "
        "by a machine. Both are replayed at an even pace, so speed tells you nothing.",
        f"When both have finished, click on the one that the machine drew. {_EITHER}",
    ),
    "alphabet": (
        "Which grid was drawn by a machine?",
        "You will see characters of one alphabet, and two grids of further characters for it. "
        "People drew one grid, and a machine drew the other.",
        f"Click on the grid that the machine drew. {_EITHER}",
    ),
    "unconstrained": (
        "Which grid was drawn by a machine?",
        "You will see two grids of unfamiliar characters. People drew one grid, and a machine drew "
        "the other.",
        f"Click on the grid that the machine drew. {_EITHER}",
    ),
}


def wording(options: Options) -> dict[str, object]:
    question, *instructions = _TEXTS[str(options.task)]
    if options.seconds:
        instructions.append(f"You have {options.seconds:g} seconds for each answer.")
    return {"question": question, "instructions": instructions}
