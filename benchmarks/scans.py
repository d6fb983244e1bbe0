"""Do runs score the same when their images come as scans, photos or in another pen?

python benchmarks/scans.py --data dev_runs.zip --model contrast [--runs 1 2] [--forms scan photo]

Each image is saved in each form and read back. The forms are simulated, not real scans or photos.
"""

import io
import time
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import tyro
from PIL import Image, ImageOps
from scipy import ndimage
from skimage.morphology import skeletonize
from tqdm import tqdm

import omniglot
from analyses.intervals import clustered_mean
from analyses.oneshot import data, models, options, results
from analyses.text import estimate, table
from cogmodels import cli
from cogmodels.runtime import derive_seed, hardware
from cogmodels.stats import rate
from cogmodels.storage import prepare_folder
from cogmodels.trials import write_trials

Form = Literal["scan", "inverted", "transparent", "photo", "pencil", "marker", "small"]


def enlarged(image, side):
    """Ink from 0 to 255."""
    return Image.fromarray(image).convert("L").resize((side, side), Image.Resampling.BICUBIC)


def saved(picture, kind, **settings):
    picture.save(content := io.BytesIO(), kind, **settings)
    return content


def on_paper(ink, paper, pen, generator, grain):
    """Ink from 0 to 1, in the colour `pen` on `paper`, which may vary from place to place."""
    noise = grain * generator.standard_normal(ink.shape, np.float32)
    bands = [(paper * (1 - ink * (1 - share)) + noise).clip(0, 255) for share in pen]
    return Image.fromarray(np.dstack(bands).astype(np.uint8).squeeze())


def scan(image, generator):
    """A JPEG of 1,000 pixels a side: grey ink on off-white, grainy paper."""
    ink = np.asarray(enlarged(image, 1000), np.float32) / 255
    return saved(on_paper(ink, 235, [0.15], generator, 4), "JPEG", quality=75)


def inverted(image, generator):
    """Light on dark, at 400 pixels a side."""
    return saved(enlarged(image, 400), "PNG", compress_level=1)


def transparent(image, generator):
    """Blue ink on nothing, at 300 pixels a side."""
    picture = Image.new("RGB", (300, 300), "navy")
    picture.putalpha(enlarged(image, 300))
    return saved(picture, "PNG", compress_level=1)


def photo(image, generator):
    """Blue ink anywhere on a sheet, with a shadow and a desk, stored on its side with a tag."""
    page, side = Image.new("L", (600, 800)), int(generator.integers(200, 450))
    page.paste(
        enlarged(image, side), generator.integers(60, np.subtract(page.size, side + 60)).tolist()
    )
    rows, columns = np.ogrid[:800, :600]
    light = 240 - 70 * rows / 800 - 40 * (columns + rows / 3 > generator.uniform(200, 700))
    light = np.where((columns < 20 + rows / 40) | (rows > 770), 50, light).astype(np.float32)
    picture = on_paper(np.asarray(page, np.float32) / 255, light, [0.2, 0.25, 0.6], generator, 4)
    (tags := Image.Exif())[0x0112] = 6
    return saved(picture.rotate(90, expand=True), "JPEG", quality=80, exif=tags)


def centre_line(image, side):
    return skeletonize(np.asarray(enlarged(image, side)) > 127)


def pencil(image, generator):
    """A faint, uneven line, a sixth as wide as Omniglot's."""
    line = ndimage.maximum_filter(centre_line(image, 315), 2)
    pressure = Image.fromarray(generator.uniform(0.6, 1, (8, 8)).astype(np.float32))
    ink = line * np.asarray(pressure.resize(line.shape))
    return saved(on_paper(ink, 240, [0.6], generator, 3), "JPEG", quality=85)


def marker(image, generator):
    """A line nearly twice as wide as Omniglot's, cropped to the ink."""
    ink = ndimage.distance_transform_edt(~np.pad(centre_line(image, 210), 10)) < 9
    picture = Image.fromarray(ink).convert("L")
    return saved(ImageOps.invert(picture.crop(picture.getbbox())), "PNG")


def small(image, generator):
    """Light on dark at 28 pixels a side, as MNIST is."""
    return saved(enlarged(image, 28), "PNG")


FORMS = {one.__name__: one for one in (scan, inverted, transparent, photo, pencil, marker, small)}


@dataclass(frozen=True, kw_only=True)
class Options(options.Options):
    """Score runs as they are and in other forms."""

    # The forms to try.
    forms: tuple[Form, ...] = ("scan", "inverted", "transparent")
    # The folder for trials.csv.
    out: Path = Path("results/scans")


def in_form(run, form, seed):
    """The run as it is seen in a form, which images were refused, and the CPU seconds of each."""
    batch, images, seconds = omniglot.Batch(), [], []
    for name, image in zip(run.class_names + run.test_names, images_of(run), strict=True):
        content = FORMS[form](image, np.random.default_rng(derive_seed(seed, form, image)))
        started = time.process_time()
        batch.add(name, Image.open(content))
        seconds.append(time.process_time() - started)
        images.append(batch.seen[name].image if name in batch.seen else image)
    classes, tests = np.split(np.stack(images), [len(run.class_images)])
    return replace(run, class_images=classes, test_images=tests), list(batch.refused), seconds


def images_of(run):
    return np.concatenate([run.class_images, run.test_images])


def score(benchmark, form, chosen):
    """A form's trials, and figures on its images. A refused test image or answer is an error."""
    waiting = tqdm(benchmark.runs, form, leave=False, delay=5, mininterval=10)
    runs, refused, seconds = zip(*(in_form(run, form, chosen.seed) for run in waiting), strict=True)
    changed, refused = replace(benchmark, runs=runs, condition=form), set(chain(*refused))
    trials = results.tabulate(changed, models.take_trials(runs, chosen))
    trials.loc[trials[["item", "answer"]].isin(refused).any(axis=1), "correct"] = 0
    before, after = (np.concatenate(list(map(images_of, one))) for one in (benchmark.runs, runs))
    same = (before == after).all((1, 2)).sum() - len(refused)
    milliseconds = 1000 * np.median(np.concatenate(seconds))
    return trials, (f"{same} of {len(before)}", str(len(refused)), f"{milliseconds:.0f}")


def main():
    chosen = tyro.cli(Options)
    prepare_folder(chosen.out)
    benchmark = data.load_benchmark(chosen, chosen.library)
    original = models.take_trials(benchmark.runs, chosen)
    if original.warning:
        print(original.warning)
    tables = [results.tabulate(benchmark, original)]
    rows = [("Form", "Error", "Change, points", "Same pixels", "Refused", "CPU ms to read")]
    rows.append(("original", str(rate(tables[0]["correct"] == 0)), *[""] * 4))
    for form in chosen.forms:
        trials, cells = score(benchmark, form, chosen)
        tables.append(trials)
        change = clustered_mean(100 * (tables[0]["correct"] - trials["correct"]), trials["run"])
        error = str(rate(trials["correct"] == 0))
        rows.append((form, error, estimate(*change.values(), "+"), *cells))
    write_trials(chosen.out / "trials.csv", pd.concat(tables))
    print(hardware(), f"{chosen.model} on {benchmark.description}", *table(rows), sep="\n")


if __name__ == "__main__":
    cli.run(main)
