"""The ink kernel as a differentiable torch function and as a Pyro distribution."""

from typing import Any

import numba
import numpy as np
import torch
from pyro.distributions import TorchDistribution, constraints
from torch import Tensor

from bpl.ink import kernel
from bpl.ink.constants import CANVAS
from bpl.ink.pen import basis_table
from bpl.splines import CONTROL_POINTS


def _run(
    controls: Tensor,
    counts: Tensor,
    blur: Tensor,
    noise: Tensor,
    images: Tensor | None,
    differentiate: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Score `images`, or draw if there are none: the kernel's scores, gradient and canvases."""
    batch = len(counts)
    bounds = np.concatenate([[0], counts.numpy().cumsum()])
    # The kernel does not check its indices.
    if (
        controls.shape != (bounds[-1], CONTROL_POINTS, 2)
        or not blur.shape == noise.shape == (batch,)
        or (np.diff(bounds) < 0).any()
        or (images is not None and images.shape != (batch, CANVAS, CANVAS))
    ):
        raise ValueError(
            "expected controls [sum(counts), 5, 2], blur and pixel noise [len(counts)] "
            f"and images [len(counts), {CANVAS}, {CANVAS}]"
        )
    canvases = np.zeros((batch if images is None else 0, CANVAS, CANVAS), np.float32)
    if images is None:
        images = torch.empty(0, CANVAS, CANVAS)
    pixels = images.bool().contiguous().numpy().view(np.uint8)
    scores = np.zeros((3, batch))
    by_controls = np.zeros((len(controls) if differentiate else 0, CONTROL_POINTS, 2))
    points, blurs, noises = (
        x.detach().double().contiguous().numpy() for x in (controls, blur, noise)
    )
    threads = max(min(numba.get_num_threads(), batch), 1)
    arrays = basis_table(), points, bounds, blurs, noises, pixels, scores, by_controls, canvases
    if threads == 1:  # as in all parsing, which then need not wait for the threads' code to compile
        kernel.run_share(0, 1, *arrays)
    else:
        kernel.run(threads, *arrays)
    return torch.from_numpy(scores), torch.from_numpy(by_controls), torch.from_numpy(canvases)


class _LogLikelihood(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, controls: Tensor, counts: Tensor, blur: Tensor, noise: Tensor, images: Tensor
    ) -> Tensor:
        wanted = any(ctx.needs_input_grad)
        scores, by_controls, _ = _run(controls, counts, blur, noise, images, wanted)
        ctx.save_for_backward(by_controls, counts, scores[1], scores[2])
        return scores[0].to(controls.dtype, copy=True)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        by_controls, counts, by_blur, by_noise = ctx.saved_tensors
        by_controls = by_controls * upstream.repeat_interleave(counts)[:, None, None]
        return by_controls, None, by_blur * upstream, by_noise * upstream, None


class Ink(TorchDistribution):
    """Binary images of a batch of characters, each pixel on or off independently.

    `controls` [sub-strokes, 5, 2] holds every character's splines in turn, and `counts`
    [characters] says how many each has. `log_prob` is differentiable in `controls`, `blur` and
    `pixel_noise` [characters].
    """

    arg_constraints: dict[str, Any] = {}  # noqa: RUF012
    support = constraints.independent(constraints.boolean, 2)

    def __init__(self, controls: Tensor, counts: Tensor, blur: Tensor, pixel_noise: Tensor) -> None:
        self.inputs = (controls, counts, blur, pixel_noise)
        super().__init__(counts.shape, torch.Size([CANVAS, CANVAS]), validate_args=False)

    @property
    def probs(self) -> Tensor:  # [characters, 105, 105]
        """Each pixel's probability of ink."""
        noise = self.inputs[-1].detach().float()[:, None, None]
        return _run(*self.inputs, None)[2].mul_(1 - 2 * noise).add_(noise)

    def sample(self, sample_shape: Any = ()) -> Tensor:
        return torch.rand(self.shape(sample_shape)) < self.probs

    def log_prob(self, value: Tensor) -> Tensor:  # [characters, 105, 105] -> [characters]
        return _LogLikelihood.apply(*self.inputs, value)
