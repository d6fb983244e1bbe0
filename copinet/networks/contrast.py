"""The paper's two levels of contrast (its section 3.1), for any set of candidates."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from copinet.networks.layers import Convolution

# Normalisation cancels this factor; it only makes the first updates small beside the identity.
_GAIN = 30


class ContrastModule(nn.Module):
    """Equation 2: takes from each candidate what all of them have in common."""

    def __init__(self, channels: int, rule_channels: int = 0) -> None:
        super().__init__()
        self.common = Convolution(channels + rule_channels, channels)

    def forward(
        self,
        features: Tensor,  # [options, problems, height, width, channels]
        rules: Tensor | None = None,  # [problems, rule_channels]
    ) -> Tensor:  # as `features`
        total = features.sum(0)
        if rules is not None:
            total = torch.cat([total, rules[:, None, None].expand(*total.shape[:-1], -1)], -1)
        return features - self.common(total)

    @torch.no_grad()
    def start_as_mean(self, features: Tensor) -> None:  # as in `forward`
        """Set the module to subtract the candidates' mean, for features like these.

        From random weights, what the candidates share drowns their differences for a long time.
        """
        mean = features.float().mean(0).flatten(0, 2)
        nn.init.dirac_(self.common.conv.weight).mul_(_GAIN)
        self.common.norm.weight.copy_(mean.std(0, correction=0))
        self.common.norm.bias.copy_(mean.mean(0))


def contrast_loss(
    scores: Tensor,  # [problems, options]
    answers: Tensor,  # [problems]
    baseline: float = 0.0,
) -> Tensor:
    """Equation 8, negated and averaged over problems and options."""
    right = answers[:, None] == torch.arange(scores.shape[1], device=scores.device)
    return binary_cross_entropy_with_logits(scores - baseline, right.to(scores.dtype))
