"""The Omniglot data set (Lake, Salakhutdinov and Tenenbaum 2015): drawings, pen traces and runs.

The torch Dataset is in `omniglot.dataset`, so that importing this package does not load torch.
"""

from omniglot.batch import Batch
from omniglot.drawings import SPLITS, Drawing, load_drawings
from omniglot.familiar import image_hashes, seen_trials
from omniglot.images import read_image, see, write_image
from omniglot.intake.seen import Seen
from omniglot.intake.style import IMAGE_SIZE
from omniglot.pen import read_strokes
from omniglot.runs import Run, is_official, load_runs, runs_fingerprint, save_runs
from omniglot.sampling import make_run, sample_runs

__all__ = [
    "IMAGE_SIZE",
    "SPLITS",
    "Batch",
    "Drawing",
    "Run",
    "Seen",
    "image_hashes",
    "is_official",
    "load_drawings",
    "load_runs",
    "make_run",
    "read_image",
    "read_strokes",
    "runs_fingerprint",
    "sample_runs",
    "save_runs",
    "see",
    "seen_trials",
    "write_image",
]
