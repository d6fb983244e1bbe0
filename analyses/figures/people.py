"""The figures that show people's drawings, and so need Omniglot."""

from functools import cache
from itertools import groupby
from pathlib import Path

import bpl
from analyses.figures.exhibit import Exhibit, Inputs
from analyses.figures.grids import EXAMPLES, EXEMPLARS, Block, save_blocks
from analyses.figures.inference import headed
from analyses.parsing.experiment import Case
from analyses.parsing.report import SHOWN_CHARACTERS, save_parses
from analyses.published import LAKE_2015
from analyses.turing.options import TITLES
from bpl.pictures import draw_image, draw_strokes, panel, sheet
from cogmodels.datasets import data_folder
from cogmodels.errors import UserError
from omniglot import Drawing, load_drawings

SPLIT, LIBRARY = "small2", "small1"
ALPHABETS = "Japanese_(katakana)", "Sanskrit"  # of that split, and not seen by that library
_CREDIT = f"People's drawings are from Omniglot, by {LAKE_2015}."
_UNSEEN = f"The model has the library {LIBRARY}, which has not seen these alphabets."
_COLUMNS, _ROW = 7, 0.79

Character = list[Drawing]


def _alphabets() -> list[list[Character]]:
    folder = data_folder() / "omniglot"
    for kind in ("images", "strokes"):
        archive = folder / f"{kind}_background_{SPLIT}.zip"
        if not (archive.exists() or archive.with_suffix("").is_dir()):
            raise UserError(
                f"It needs Omniglot's {archive.name}. Download it with `python -c \"import "
                f"omniglot; omniglot.load_drawings('{SPLIT}', strokes=True)\"`, and run this again."
            )
    return _load(folder)


@cache
def _load(folder: Path) -> list[list[Character]]:
    drawings, alphabets = load_drawings(SPLIT, strokes=True), []
    for name in ALPHABETS:
        own = (one for one in drawings if one.alphabet == name)
        alphabets.append([list(group) for _, group in groupby(own, lambda one: one.character)])
        if len(alphabets[-1]) < 2 * EXAMPLES:
            raise UserError(f"{folder}: its {SPLIT} lacks characters of {name}. Get it again.")
    return alphabets


def _name(drawing: Drawing) -> str:
    return drawing.alphabet.replace("_", " ")


def strokes(path: Path, inputs: Inputs) -> Exhibit:
    characters = [alphabet[inputs.seed % len(alphabet)] for alphabet in _alphabets()]
    block = 3 * _ROW + 0.25
    with sheet(path, len(characters) * block, _COLUMNS, "") as figure:
        for n, character in enumerate(characters):
            first = character[0]
            heading = f"{'ab'[n]}  {_name(first)}: an image, and {len(character)} people's strokes"
            draw_image(headed(figure, n * block, 0, heading), first.image)
            for place, one in enumerate(character, 1):
                ax = panel(figure, n * block + place // _COLUMNS * _ROW, place % _COLUMNS)
                draw_strokes(ax, one.image, [stroke[:, :2] for stroke in one.strokes or ()])
    return Exhibit(
        f"How each of {len(characters[0])} people drew two characters. Strokes are numbered in "
        f"order and begin at the dots. {_CREDIT}"
    )


def parses(path: Path, inputs: Inputs) -> Exhibit:
    characters = [
        alphabet[(inputs.seed + 1 + n) % len(alphabet)]
        for alphabet in _alphabets()
        for n in range(SHOWN_CHARACTERS // len(ALPHABETS))
    ]
    images, library = [own[0].image for own in characters], bpl.load_library(LIBRARY)
    found = bpl.parse_images(images, library=library, **inputs.work)
    cases = [Case(own[0], own[1:], one) for own, one in zip(characters, found, strict=True)]
    save_parses(path, cases, library.title)
    return Exhibit(
        f"{len(cases)} images, the strokes of their drawers and of other people, and the programs "
        f"that BPL infers from the image alone, with their posterior weights. {_UNSEEN} {_CREDIT}"
    )


def grids(path: Path, inputs: Inputs) -> Exhibit:
    work: dict = inputs.work | {"library": bpl.load_library(LIBRARY)}
    exemplars, concepts = [], []
    for alphabet in _alphabets():
        example, *others = (one.image for one in alphabet[inputs.seed % len(alphabet)])
        exemplars += [
            Block("Example", [example], 1),
            Block("People", others[:EXEMPLARS], 3),
            Block("BPL", bpl.exemplars([example], EXEMPLARS, **work).images[0], 3, gap=0.4),
        ]
        firsts = [character[0].image for character in alphabet]
        shown, rest = firsts[:EXAMPLES], firsts[EXAMPLES : 2 * EXAMPLES]
        concepts.append(
            [
                Block(f"Examples: {_name(alphabet[0][0])}", shown, 5),
                Block("Its next characters, by people", rest, 5),
                Block("BPL", bpl.concepts(shown, EXAMPLES, **work).images[:, 0], 5),
            ]
        )
    rows = [(TITLES["alphabet"] * (n == 0), blocks) for n, blocks in enumerate(concepts)]
    save_blocks(path, [(TITLES["exemplars"], exemplars), *rows])
    return Exhibit(
        f"The model's drawings as they came (seed {inputs.seed}), beside people's. (a) Given one "
        "image, BPL draws nine more. The people drew the same character without seeing that image. "
        "(b) Given ten characters, BPL invents ten more. People's are real characters of the "
        f"alphabet, not inventions. {_UNSEEN} {_CREDIT}"
    )
