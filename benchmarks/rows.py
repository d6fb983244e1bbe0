"""What benchmarks.commands times. A word such as images-20 is an input from benchmarks.inputs."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from bpl.cli.options import Command
from cogmodels.cli import by_name
from copinet.__main__ import COMMANDS

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Size:
    label: str
    text: str  # follows the row's name on the command line, or is a Python expression
    keep: str = ""  # its --out becomes this input, which saves making it again


@dataclass(frozen=True)
class Row:
    name: str  # a command, perhaps with a note after a comma, or a function
    usual: str
    small: Size
    large: Size | None = None
    imports: str = ""  # for a function
    compiles: bool = False  # whether it starts without numba's machine code


def every_command() -> list[str]:
    """As each follows `python -m`."""
    analyses = sorted(path.parent.name for path in ROOT.glob("analyses/*/__main__.py"))
    return [
        *(f"bpl {name}" for name in by_name(get_args(Command))),
        *(f"copinet {name}" for name in by_name(COMMANDS)),
        *(f"analyses.{name}" for name in analyses),
        "analyses.figures.keep",
    ]


def _row(name: str, usual: int, unit: str, text: str, *sizes: int, imports: str = "") -> Row:
    """`text` has {} for a number of `unit`."""
    sized = [Size(f"{n:,}", text.format(n)) for n in sizes]
    return Row(name, f"{usual:,} {unit}", *sized, imports=imports)


_SCORE = """from copinet.evaluate import score
from copinet.networks.models import load_model
from copinet.problems.settings import Stream
from copinet.problems.sources import generated_source
network = load_model("copinet-raven").network"""
_ONE_SHOT = """import bpl
from copinet.networks.models import ONE_SHOT, load_model
from copinet.oneshot import classify
network, images = load_model("contrast", kind=ONE_SHOT).network, bpl.sample(220).images[:, 0]"""
_RULES = """from copinet.answering import option_log_probs
from copinet.pictures.raven import generated_items
from copinet.problems.settings import Stream
items = list(generated_items(Stream("test"), range(20)))"""
_BPL, _OMNIGLOT = "import bpl", "import omniglot"

OFFICIAL = Row(
    "analyses.oneshot, official, compiling", "400 trials", Size("400", ""), compiles=True
)
# Where the usual size takes minutes, the larger size is ten times the smaller, or there is none.
ROWS = [
    Row("bpl parse, compiling", "10 images", Size("1", "images-1"), compiles=True),
    _row("bpl parse", 10, "images", "images-{}", 1, 100),
    Row(
        "bpl classify",
        "20 classes x 20 tests",
        Size("20 x 1", "--classes images-20 --tests tests-1"),
        Size("200 x 20", "--classes images-200 --tests tests-20"),
    ),
    _row("bpl exemplars", 9, "drawings", "images-1/0.png --count {}", 9, 90),
    Row(
        "bpl concepts",
        "9 from 10 examples",
        Size("9 from none", ""),
        Size("90 from 100", "images-100 --count 90"),
    ),
    _row("bpl sample", 12, "characters", "--count {}", 12, 120),
    _row("bpl export", 36, "drawings", "programs-{}/samples.safetensors", 9, 360),
    Row("bpl learn", "8 alphabets", Size("5", "--data small1")),
    Row(
        "bpl learn-likelihood",
        "19,280 images, 24 rounds",
        Size("24, 1", "--data alphabet-6 --rounds 1"),
    ),
    Row(
        "copinet generate",
        "700 problems",
        Size("70", "--count 10", keep="problems-10"),
        Size("7,000", "--count 1000", keep="problems-1000"),
    ),
    Row(
        "copinet pack",
        "700 problems",
        Size("70", "--data problems-10"),
        Size("7,000", "--data problems-1000"),
    ),
    _row("copinet train", 10_000, "steps", "--val-count 70 --steps {}", 5, 50),
    _row(
        "copinet train-oneshot",
        10_000,
        "steps",
        "--data small1 --held-out Korean --val-runs 5 --steps {}",
        10,
        100,
    ),
    _row("copinet evaluate", 1400, "problems", "--count {}", 140, 14_000),
    Row("copinet solve", "1 problem", Size("1", "")),
    Row("analyses.oneshot, BPL", "400 trials", Size("20", "--data runs-1")),
    Row(
        "analyses.oneshot, a network",
        "400 trials",
        Size("20", "--model contrast --data runs-1"),
        Size("4,000", "--model contrast --data runs-200"),
    ),
    _row(
        "analyses.oneshot, with people",
        40,
        "simulated participants",
        "--model hausdorff --data people-{0}/runs --humans people-{0}/people "
        "--probabilities people-{0}/models.csv",
        10,
        400,
    ),
    Row(
        "analyses.oneshot_table",
        "13 models, 400 trials",
        Size("2, 20", "--models convnet hausdorff --data runs-1"),
        Size("2, 200", "--models convnet hausdorff --data runs-10"),
    ),
    Row("analyses.parsing", "10 drawers, 6 alphabets", Size("1, 3", "--data small1 --drawers 1")),
    Row(
        "analyses.turing",
        "3 tasks, 5 models, 50 groups",
        Size(
            "1, 1, 5", "--data small2 --library small1 --tasks exemplars --lesions none --groups 5"
        ),
    ),
    _row(
        "analyses.raven_humans, one network",
        490,
        "problems of each kind",
        "--models rowcontrast --count {}",
        49,
        4900,
    ),
    _row(
        "analyses.matrix_tables, one CNN",
        130,
        "steps",
        "--tables 1 --models cnn --steps {}",
        13,
        1300,
    ),
    Row(
        "analyses.rule_model",
        "384 items, 700 problems",
        Size("192, 0", "--split development --folds 0 --count 0"),
    ),
    _row(
        "analyses.study",
        20,
        "trials",
        "matrices --jspsych jspsych-1/archive.tgz --count {}",
        5,
        200,
    ),
    Row("analyses.figures", "all figures", Size("one", "--only bias"), Size("all", "")),
    _row("bpl.parse_images", 1, "image", "bpl.parse_images('images-{}')", 1, 10, imports=_BPL),
    Row(
        "bpl.classify",
        "20 classes x 1 test",
        Size("5 x 1", "bpl.classify('images-5', 'tests-1')"),
        Size("20 x 10", "bpl.classify('images-20', 'tests-10')"),
        _BPL,
    ),
    _row("bpl.exemplars", 9, "drawings", "bpl.exemplars('images-1', {})", 9, 90, imports=_BPL),
    _row("bpl.concepts", 9, "free concepts", "bpl.concepts(None, {})", 9, 90, imports=_BPL),
    _row("bpl.sample", 2000, "characters", "bpl.sample({})", 20, 20_000, imports=_BPL),
    _row("bpl.read_images", 10, "large scans", "bpl.read_images('scans-{}')", 1, 100, imports=_BPL),
    _row(
        "omniglot.load_runs", 20, "runs", "omniglot.load_runs('runs-{}')", 1, 200, imports=_OMNIGLOT
    ),
    _row(
        "copinet.evaluate.score, CoPINet",
        140,
        "problems",
        "score(network, generated_source(Stream('test'), {}))",
        14,
        1400,
        imports=_SCORE,
    ),
    _row(
        "copinet.oneshot.classify",
        20,
        "tests of 20 classes",
        "classify(network, images[:20], images[20:][:{}])",
        1,
        200,
        imports=_ONE_SHOT,
    ),
    _row(
        "copinet.answering.option_log_probs, rule model",
        2,
        "items",
        "option_log_probs('rules', items[:{}])",
        1,
        20,
        imports=_RULES,
    ),
]
