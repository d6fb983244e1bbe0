"""Three networks that choose a character's class from one example of each."""

from abc import abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, one_hot

from copinet.networks.contrast import ContrastModule, contrast_loss
from copinet.networks.layers import Convolution, mlp
from copinet.networks.network import Network
from copinet.networks.settings import ONE_SHOT, ConvnetSettings, OneShotName, OneShotSettings
from copinet.networks.views import ORIENTATIONS, compositions

CELLS = 4  # the height and width of the last maps
FEATURES = 128


@dataclass(frozen=True)
class Episodes:
    """A training batch. Each episode is two drawings of each of its characters."""

    panels: Tensor  # [episodes, 2, ways, 32, 32]: the classes, then the tests
    answers: Tensor  # [episodes * ways]: each test's place among its classes
    labels: Tensor  # [episodes, 2, ways]: 8 * character + orientation


def trunk(channels: int) -> nn.Sequential:
    """Six convolutions, from [..., 32, 32, 1] to [..., 4, 4, channels]."""
    layers = [
        Convolution(1, 32, size=5, stride=2),
        Convolution(32, 48),
        Convolution(48, 64, stride=2),
        Convolution(64, 64),
        Convolution(64, 96, stride=2),
    ]
    activated = (each for layer in layers for each in (layer, nn.ReLU()))
    return nn.Sequential(*activated, Convolution(96, channels))


class OneShotNetwork(Network):
    """Embeds each image alone, and then compares a test's embedding with the classes'."""

    kind = ONE_SHOT

    @abstractmethod
    def embed(self, views: Tensor) -> Tensor:
        """[..., 32, 32] to [..., *embedding]."""

    @abstractmethod
    def compare(
        self,
        tests: Tensor,  # [episodes, tests, *embedding]
        classes: Tensor,  # [episodes, classes, *embedding]
    ) -> Tensor: ...  # [episodes, tests, classes]

    def forward(self, panels: Tensor) -> Tensor:
        classes, tests = self.embed(panels).unbind(1)
        return self.compare(tests, classes).flatten(0, 1)


class Direction(nn.Module):
    """An image as a unit vector."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.trunk = trunk(channels)
        self.project = nn.Linear(CELLS**2 * channels, FEATURES, bias=False)
        self.norm = nn.BatchNorm1d(FEATURES)

    def forward(self, views: Tensor) -> Tensor:  # [..., 32, 32] -> [..., 128]
        maps = self.trunk(views.flatten(0, -3)[..., None]).relu()
        features = self.norm(self.project(maps.flatten(1))).float()
        return normalize(features).unflatten(0, views.shape[:-2])


class Convnet(OneShotNetwork):
    """Learns to classify the training characters, and then compares features by their cosine."""

    SCALE, MARGIN = 16, 0.1  # of cosines

    def __init__(self, settings: ConvnetSettings) -> None:
        super().__init__(settings)
        self.direction = Direction(settings.channels)
        self.characters = nn.Parameter(0.02 * torch.randn(settings.characters, FEATURES))
        self.shuffles: Tensor
        self.register_buffer("shuffles", compositions(), persistent=False)

    def embed(self, views: Tensor) -> Tensor:
        return self.direction(views)

    def compare(self, tests: Tensor, classes: Tensor) -> Tensor:
        with torch.autocast(tests.device.type, enabled=False):  # bfloat16 scores would often tie
            return self.SCALE * tests @ classes.mT

    def forward(self, panels: Tensor) -> Tensor:
        """Each image's cosine with each class, [images, characters * 8]."""
        # A character's eight orientations are classes that share one vector, in eight blocks.
        blocks = self.embed(panels).view(-1, ORIENTATIONS, FEATURES // ORIENTATIONS)
        return (normalize(self.characters) @ blocks[:, self.shuffles].flatten(2).mT).flatten(1)

    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        return cross_entropy(scores, answers)

    def objective(self, outputs: Tensor, batch: Episodes) -> tuple[Tensor, Tensor]:
        labels = batch.labels.flatten()
        cosines = outputs.float() - self.MARGIN * one_hot(labels, outputs.shape[1])
        return self.loss(self.SCALE * cosines, labels), outputs.argmax(1) == labels


class Siamese(OneShotNetwork):
    """Koch et al. (2015): the log-odds that two images match fall with a weighted L1 distance."""

    # So that weights of 1, which the optimiser moves by little, are about right.
    ODDS, SLOPE = 8, 16 / FEATURES**0.5

    def __init__(self, settings: OneShotSettings) -> None:
        super().__init__(settings)
        self.direction = Direction(settings.channels)
        self.weights = nn.Parameter(torch.ones(FEATURES))
        self.bias = nn.Parameter(torch.tensor(1.0))

    def embed(self, views: Tensor) -> Tensor:
        return self.direction(views)

    def compare(self, tests: Tensor, classes: Tensor) -> Tensor:
        distances = ((tests[:, :, None] - classes[:, None]).abs() * self.weights).sum(3)
        return self.ODDS * self.bias - self.SLOPE * distances

    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        return contrast_loss(scores, answers)  # each pair's cross-entropy, same or different


class Contrast(OneShotNetwork):
    """Judges each candidate's match with the test image, less what all the matches share."""

    BASELINE = 3.0  # about the log-odds against one of 20 candidates

    def __init__(self, settings: OneShotSettings) -> None:
        super().__init__(settings)
        channels = settings.channels
        self.trunk = trunk(channels)
        self.contrast = ContrastModule(channels)
        self.reduce = Convolution(channels, channels, stride=2)
        self.potential = mlp((CELLS // 2) ** 2 * channels, 64, 1)

    def embed(self, views: Tensor) -> Tensor:
        return self.trunk(views[..., None])

    def compare(self, tests: Tensor, classes: Tensor) -> Tensor:
        matches = _matches(tests, classes)
        # The module sums over candidates. Given shares, it sees the mean of any number of them.
        shares = matches / len(matches)
        maps = self.reduce(matches - shares + self.contrast(shares)).relu()
        with torch.autocast(tests.device.type, enabled=False):  # bfloat16 scores would often tie
            scores = self.potential(maps.flatten(2).float()).squeeze(2)
        return scores.T.unflatten(0, tests.shape[:2])

    @torch.no_grad()
    def initialise(self, panels: Tensor) -> None:
        classes, tests = self.train().embed(panels).unbind(1)
        self.contrast.start_as_mean(_matches(tests, classes))

    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        return contrast_loss(scores, answers, self.BASELINE)


def new_network(name: OneShotName, characters: int) -> OneShotNetwork:
    """An untrained network of the shipped size, for a training set of this many characters."""
    if name == "convnet":
        return Convnet(ConvnetSettings(64, characters))
    return Siamese(OneShotSettings(64)) if name == "siamese" else Contrast(OneShotSettings(32))


def _matches(tests: Tensor, classes: Tensor) -> Tensor:
    """Each pair's product, [classes, episodes * tests, 4, 4, channels]."""
    return (classes.transpose(0, 1)[:, :, None] * tests).flatten(1, 2)
