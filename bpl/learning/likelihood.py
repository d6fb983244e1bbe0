"""Learn the likelihood of marks from background images, by taking one-shot runs among them.

No pen traces are needed. Picking a drawing's partner out of others by softmax makes the scores
approach log Bayes factors, which is also what calibrates the class probabilities.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.stats import ortho_group
from torch import Tensor
from torch.optim import Optimizer
from tqdm import tqdm

from bpl.library import Library, load_library
from bpl.marks.evidence import COLUMNS, Evidence, gather, refit
from bpl.marks.likelihood import PLAIN_COSTS, Likelihood, load_likelihood, turned
from bpl.marks.outline import Outline
from bpl.settings import LEARNING_ROUNDS, ROUGH_PARSE, RefitSettings
from bpl.work import Execution, code_version, outline_all, parse_all
from cogmodels.errors import UserError
from cogmodels.jobs import Workers, one_thread
from cogmodels.runtime import derive_seed
from cogmodels.storage import fingerprint, load_arrays, save_arrays
from omniglot import Drawing, image_hashes

WAYS, RIVALS = 20, 3  # classes in a run, and the wrong ones that each image is refitted to in full
OTHERS = 0.08  # the share of the remaining pairs that stands for them all
GLANCE = 4  # steps of the refits that pick those rivals
RUNS, PASSES = 100, 4  # fresh runs in a round, and how often each is used
MUON_RATE, ADAM_RATE, WARM_UP, DECAY = 7e-3, 4e-3, 0.03, 0.1
HIDDEN_COLUMNS = 0.1  # the share of the evidence that is withheld in a step
CHECKPOINT: dict[str, Any] = {"kind": "bpl-likelihood checkpoint", "version": 1}

Sheet = dict[str, Outline]  # one drawer's characters of one alphabet
Lesson = tuple[Evidence, Tensor]  # and the log of how many pairs each stands for [ways, ways]


def sheet_pairs(
    drawings: Sequence[Drawing], outlines: Sequence[Outline]
) -> list[tuple[Sheet, Sheet]]:
    """Every two drawers' sheets of one alphabet that have characters in common."""
    sheets: dict[str, dict[int, Sheet]] = defaultdict(lambda: defaultdict(dict))
    for one, outline in zip(drawings, outlines, strict=True):
        sheets[one.alphabet][one.drawer][one.character] = outline
    return [
        (first, second)
        for alphabet in sheets.values()
        for drawer, first in alphabet.items()
        for other, second in alphabet.items()
        if drawer < other and len(first.keys() & second.keys()) > RIVALS
    ]


def lesson(first: Sheet, second: Sheet, generator: np.random.Generator) -> Lesson:
    """A run with its answers on the diagonal, cut down to the pairs that could be confused."""
    characters = generator.permutation(sorted(first.keys() & second.keys()))[:WAYS]
    rows, columns = ([sheet[name] for name in characters] for sheet in (first, second))
    nothing, right = np.empty((0, COLUMNS), np.float32), np.eye(len(rows), dtype=bool)
    costs = np.array([[refit(a, b, GLANCE, nothing) for b in columns] for a in rows]) @ PLAIN_COSTS
    costs[right] = -np.inf
    close = (costs.argsort(0).argsort(0) <= RIVALS) | (costs.argsort(1).argsort(1) <= RIVALS)
    # Without a sample of the rest, a very poor fit would be a sign of the right answer.
    kept = close | (generator.random(close.shape) < OTHERS)
    stands_for = torch.from_numpy(np.where(close, 1, kept / OTHERS)).float()
    evidence = gather([(rows[i], columns[j]) for i, j in np.argwhere(kept)], RefitSettings.steps)
    if torch.cpu._is_avx512_bf16_supported():  # half again as fast
        evidence = replace(evidence, local=evidence.local.bfloat16())
    return evidence, stands_for.log()


def loss(likelihood: Likelihood, run: Lesson, view: Tensor | None = None) -> Tensor:
    """Cross-entropy of the answers, with each drawer in turn as the one who is tested."""
    evidence, log_counts = run
    kept = log_counts.isfinite()
    scores = log_counts.masked_scatter(kept, log_counts[kept] + likelihood(evidence, view))
    return -(scores.log_softmax(0) + scores.log_softmax(1)).diag().mean() / 2


def _any_view(generator: np.random.Generator) -> Tensor:  # [COLUMNS, COLUMNS]
    """Turned, perhaps mirrored and partly hidden, so that no alphabet is learned by heart."""
    shown = (generator.random(COLUMNS) > HIDDEN_COLUMNS) / (1 - HIDDEN_COLUMNS)
    return turned(ortho_group.rvs(2, random_state=generator)) * torch.from_numpy(shown).float()


def _round(
    likelihood: Likelihood,
    optimizers: list[Optimizer],
    pairs: list[tuple[Sheet, Sheet]],
    progress: np.ndarray,  # [RUNS * PASSES] the share of all learning that is done at each step
    generator: np.random.Generator,
) -> None:
    sizes = np.array([len(first) for first, _ in pairs])
    chosen = generator.choice(len(pairs), RUNS, p=sizes / sizes.sum())
    runs = [lesson(first, second, generator) for first, second in (pairs[n] for n in chosen)]
    for done, n in zip(progress, generator.permutation(len(progress)) % RUNS, strict=True):
        likelihood.zero_grad()
        loss(likelihood, runs[n], _any_view(generator)).backward()
        torch.nn.utils.clip_grad_norm_(likelihood.parameters(), 1.0)
        for optimizer, rate in zip(optimizers, (MUON_RATE, ADAM_RATE), strict=True):
            optimizer.param_groups[0]["lr"] = rate * min(done / WARM_UP, 1 - done)
            optimizer.step()


def _optimizers(likelihood: Likelihood) -> tuple[list[Optimizer], dict[str, Tensor]]:
    """And all their state and the weights: copying into these tensors restores a checkpoint."""
    names = {parameter: name for name, parameter in likelihood.named_parameters()}
    matrices = {one: None for one in names if one.ndim == 2 and len(one) > 1}
    optimizers = [
        torch.optim.Muon(list(matrices), 0.0, weight_decay=DECAY),
        torch.optim.AdamW([one for one in names if one not in matrices], 0.0, weight_decay=DECAY),
    ]
    for parameter in names:
        parameter.grad = torch.zeros_like(parameter)
    state = dict(likelihood.state_dict())
    for optimizer in optimizers:
        optimizer.step()  # changes nothing, but makes the optimiser's state
        for parameter, name in names.items():
            own = optimizer.state.get(parameter, {})
            state |= {f"{name}.{key}": value for key, value in own.items()}
    return optimizers, state


def _train(
    pairs: list[tuple[Sheet, Sheet]], rounds: int, seed: int, checkpoint: Path | None, shown: bool
) -> Likelihood:
    likelihood, first = load_likelihood("plain"), 0
    optimizers, state = _optimizers(likelihood)
    if checkpoint:
        with suppress(UserError):  # missing or damaged, so begun again
            arrays, saved = load_arrays(checkpoint, **CHECKPOINT)
            for name, value in state.items():
                value.copy_(torch.tensor(arrays[name]).view_as(value))
            first = saved["rounds"]
    progress = np.linspace(0, 1, rounds * RUNS * PASSES).reshape(rounds, -1)
    left = range(first, rounds)
    for n in tqdm(left, "Learning", rounds, leave=False, initial=first, disable=not shown):
        generator = np.random.default_rng(derive_seed(seed, n))
        _round(likelihood, optimizers, pairs, progress[n], generator)
        if checkpoint:
            arrays = {name: value.numpy() for name, value in state.items()}
            save_arrays(checkpoint, arrays, metadata={"rounds": n + 1}, **CHECKPOINT)
    return likelihood


def learn_likelihood(
    drawings: Sequence[Drawing],
    *,
    rounds: int = LEARNING_ROUNDS,
    library: Library | None = None,
    seed: int = 0,
    workers: Workers = None,
    cache: Path | str | None = None,
    progress: bool = False,
) -> Likelihood:
    """Learn from `omniglot.load_drawings(...)`, in `rounds` of 100 runs. `cache` resumes."""
    if rounds < 1:
        raise UserError(f"Cannot learn in {rounds} rounds. Ask for at least 1.")
    library, execution = library or load_library(), Execution(workers, cache, progress)
    parses = parse_all(library, [(d.name, d.image) for d in drawings], ROUGH_PARSE, seed, execution)
    outlines = list(map(Outline.from_arrays, outline_all(library, parses, seed, execution)))
    if not (pairs := sheet_pairs(drawings, outlines)):
        raise UserError(
            f"No alphabet has {RIVALS + 1} characters drawn by the same two drawers. "
            "Give more drawings."
        )
    hashes = image_hashes([one.image for one in drawings])
    alphabets = sorted({one.alphabet for one in drawings})
    origin = {
        "source": f"learned from {len(drawings):,} images of {len(alphabets)} alphabets",
        "alphabets": alphabets,
        "data_fingerprint": fingerprint(
            hashes, [(d.alphabet, d.character, d.drawer) for d in drawings]
        ),
        "library_fingerprint": library.fingerprint,
        "rounds": rounds,
        "seed": seed,
    }
    name = f"{fingerprint(code_version(), origin)}.safetensors"
    checkpoint = None if cache is None else Path(cache) / "bpl-likelihoods" / name
    with one_thread(), torch.enable_grad():
        likelihood = _train(pairs, rounds, seed, checkpoint, progress)
    likelihood.origin, likelihood.seen = origin, np.sort(hashes)
    return likelihood
