"""One-shot classification runs, in the official format.

run01/training/class01.png ...   one image of each class
run01/test/item01.png ...        the images to classify
run01/class_labels.txt           the class of each test image
"""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np
from tqdm import tqdm

from cogmodels.errors import UserError
from cogmodels.storage import atomic_path, fingerprint
from omniglot.batch import Batch
from omniglot.downloads import official_file
from omniglot.files import File, Files, open_files
from omniglot.images import check_image_count, images_among, write_image
from omniglot.labels import read_labels
from omniglot.limits import MAX_PAIRS

_LABELS = "class_labels.txt"
_LAYOUT = f"A run is a folder with training/, test/ and {_LABELS}."
_OFFICIAL_FINGERPRINT = "a95a29f8de14964049421452da8d3874"


@dataclass(frozen=True, eq=False)
class Run:
    """One image of each class, and test images to be assigned to the classes one at a time."""

    name: str
    class_names: tuple[str, ...] = field(repr=False)  # paths, as in class_labels.txt
    class_images: np.ndarray = field(repr=False)  # bool [classes, 105, 105]
    test_names: tuple[str, ...] = field(repr=False)
    test_images: np.ndarray = field(repr=False)  # bool [tests, 105, 105]
    answers: np.ndarray = field(repr=False)  # int [tests], each an index into the classes
    unlabelled: tuple[str, ...] = ()  # images in test/ that no label names, and so are left out


def load_runs(path: str | Path | None = None, batch: Batch | None = None) -> list[Run]:
    """Load every run in a folder or zip, at any depth; by default, the 20 official ones.

    Runs, classes and test images come in the order of their names. A refused image is an
    error, unless there is a `batch` to record every image in. A refused test image is then left
    out, and so is the run of a refused class, whose trials would otherwise be different ones.
    """
    read = batch or Batch()
    source = official_file("one-shot-classification/all_runs.zip") if path is None else Path(path)
    with open_files(source) as files:
        folders = _run_folders(source, files)
        check_image_count(source, sum(len(run.training) + len(run.test) for run in folders))
        names = {run.name.casefold() for run in folders}
        loaded = (_load_run(folder, names, read) for folder in folders)
        runs = [run for run in tqdm(loaded, "Reading", len(folders), leave=False, delay=2) if run]
    if read.refused and not (batch and runs):
        raise UserError(read.refusals())
    return runs


def save_runs(runs: Sequence[Run], folder: str | Path) -> None:
    """Write runs in the official format. A run that is already in `folder` is never replaced."""
    for run in runs:
        if (Path(folder) / run.name).exists():
            raise UserError(f"{Path(folder) / run.name}: already exists. Choose another folder.")
    for run in runs:
        classes = [_path_in(run, "training", name) for name in run.class_names]
        tests = [_path_in(run, "test", name) for name in run.test_names]
        for name, image in zip(classes + tests, [*run.class_images, *run.test_images], strict=True):
            write_image(Path(folder) / name, image)
        lines = [f"{test} {classes[i]}\n" for test, i in zip(tests, run.answers, strict=True)]
        # Written last, so that an interrupted run is reported as incomplete when it is loaded.
        with atomic_path(Path(folder) / run.name / _LABELS) as temporary:
            temporary.write_bytes("".join(lines).encode())


def runs_fingerprint(runs: Sequence[Run]) -> str:
    """A hash of the trials' content, whatever the files' names, order and packing."""
    trials = []
    for run in runs:
        classes = [fingerprint(image) for image in run.class_images]
        options = fingerprint(sorted(classes))
        for image, answer in zip(run.test_images, run.answers, strict=True):
            trials.append(fingerprint(image, classes[answer], options))
    return fingerprint(sorted(trials))


def is_official(runs: Sequence[Run]) -> bool:
    """Whether these are exactly the 400 trials on which the published results were measured."""
    return runs_fingerprint(runs) == _OFFICIAL_FINGERPRINT


@dataclass(frozen=True)
class _RunFolder:
    name: str
    labels: File
    training: dict[str, File]
    test: dict[str, File]


def _run_folders(source: Path, files: Files) -> list[_RunFolder]:
    labels: dict[PurePosixPath, File] = {}
    images: dict[tuple[PurePosixPath, str], dict[str, File]] = defaultdict(dict)
    pictures = set(images_among(files))
    for path, file in files.items():
        if path.name.lower() == _LABELS:
            labels[path.parent] = file
        elif path in pictures:
            for parent in path.parents:
                if (role := parent.name.lower()) in ("training", "test"):
                    images[parent.parent, role][str(path.relative_to(parent))] = file
                    break
    for folder, _ in images:
        if folder not in labels:
            raise UserError(f"{source / folder}: has no {_LABELS}. {_LAYOUT}")
    if not labels:
        raise UserError(f"{source}: holds no runs. {_LAYOUT}")
    wrapping = posixpath.commonpath([folder.parent for folder in labels])
    own_name = source.resolve().name.removesuffix(".zip")
    runs = []
    for folder, file in labels.items():
        for role in ("training", "test"):
            if not images[folder, role]:
                raise UserError(f"{source / folder}: has no images in {role}/. {_LAYOUT}")
        name = str(folder.relative_to(wrapping)) if folder.name else own_name
        runs.append(_RunFolder(name, file, images[folder, "training"], images[folder, "test"]))
    return runs


def _load_run(folder: _RunFolder, run_names: set[str], batch: Batch) -> Run | None:
    labels = read_labels(folder.labels, folder.test, folder.training)
    tests = [name for name in folder.test if name in labels.classes]
    if len(tests) * len(folder.training) > MAX_PAIRS:
        raise UserError(
            f"{folder.labels.path.parent}: has over {MAX_PAIRS:,} pairs of a class and a test "
            "image. Split its test images over several runs."
        )
    # Paths keep the labels' name for the folder, unless a copied run would pass for its original.
    prefix = folder.name if labels.prefix.casefold() in {"", *run_names} else labels.prefix
    index = {name: i for i, name in enumerate(folder.training)}
    class_names = {name: f"{prefix}/training/{name}" for name in folder.training}
    test_names = {name: f"{prefix}/test/{name}" for name in tests}
    for paths, files in (class_names, folder.training), (test_names, folder.test):
        for name, path in paths.items():
            batch.add(path, files[name])
    tests = [name for name in tests if test_names[name] not in batch.refused]
    if not tests or any(path in batch.refused for path in class_names.values()):
        return None
    return Run(
        name=folder.name,
        class_names=tuple(class_names.values()),
        class_images=np.stack([batch.seen[path].image for path in class_names.values()]),
        test_names=tuple(test_names[name] for name in tests),
        test_images=np.stack([batch.seen[test_names[name]].image for name in tests]),
        answers=np.array([index[labels.classes[name]] for name in tests]),
        unlabelled=tuple(f"{prefix}/test/{n}" for n in folder.test if n not in labels.classes),
    )


def _path_in(run: Run, role: str, name: str) -> str:
    return f"{run.name}/{role}/{name.rpartition(f'/{role}/')[2]}"
