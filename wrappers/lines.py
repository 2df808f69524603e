"""A Connect Four policy that scores every column with one network, so that what one column teaches holds for all.

Saved models name `LinesPolicy` by its module, so it must stay importable from here.
"""

import itertools
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from ..envs import SpecError

WIDTH = 32
REACH = 3  # a column is judged by its lowest empty cells, this many
DIRECTIONS = (0, 1), (1, 0), (1, 1), (1, -1)
PLACE_FACTS = 3  # of a column: its height, whether that is odd, and the observer's seat


def _incidence(rows: int, columns: int, length: int) -> Tensor:
    """[cells, lines] 1 where a line passes through a cell."""
    cells = list(itertools.product(range(rows), range(columns)))
    lines = [
        [(row + down * step) * columns + column + right * step for step in range(length)]
        for (row, column), (down, right) in itertools.product(cells, DIRECTIONS)
        if row + down * (length - 1) < rows and 0 <= column + right * (length - 1) < columns
    ]
    return torch.zeros(len(cells), len(lines)).scatter_(0, torch.tensor(lines).long().view(-1, length).T, 1.0)


class OpenLines(BaseFeaturesExtractor):
    """For each column's next cells: how many lines through it each side could still fill, by the stones they hold."""

    incidence: Tensor

    def __init__(self, space: Any, length: int) -> None:
        _, self.rows, self.columns = space.shape
        self.length = length
        super().__init__(space, self.columns * (2 * length * REACH + PLACE_FACTS))
        self.register_buffer("incidence", _incidence(self.rows, self.columns, length), persistent=False)

    def forward(self, boards: Tensor) -> Tensor:
        count, stones = len(boards), boards[:, :2].flip(2)  # bottom row first
        held = stones.flatten(2) @ self.incidence  # [n, sides, lines]
        held = held + self.length * held.flip(1)  # a line with the other side's stone matches no number below
        numbers = torch.arange(self.length, dtype=held.dtype, device=held.device)[:, None]
        matches = (held[:, :, None] - numbers).abs_().neg_().add_(1).relu_()  # ==, without a slow pass through bool
        through = (matches @ self.incidence.T).view(count, -1, self.rows, self.columns)
        heights = stones.sum((1, 2))[:, None]
        rows = heights.long()[:, None] + torch.arange(REACH, device=held.device)[:, None]
        near = through.gather(2, rows.clamp(max=self.rows - 1).expand(-1, 2 * self.length, -1, -1)) * (rows < self.rows)
        place = heights / self.rows, heights % 2, boards[:, 2, :1] - 1
        return torch.cat([near.flatten(1, 2).sqrt(), *place], 1).transpose(1, 2).flatten(1)


class LinesPolicy(MaskableActorCriticPolicy):
    """`length` is the game's `x_in_row`."""

    def __init__(self, *arguments: Any, length: int, **options: Any) -> None:
        ours: dict[str, Any] = {
            "net_arch": {"pi": [], "vf": [2 * WIDTH]},
            "activation_fn": nn.ReLU,
            "features_extractor_class": OpenLines,
            "features_extractor_kwargs": {"length": length},
        }
        super().__init__(*arguments, **(ours | options))

    def _build(self, lr_schedule: Any) -> None:
        self._build_mlp_extractor()
        if len(self.mlp_extractor.policy_net):
            raise SpecError('The policy "lines" has no hidden layers to set. For your own net_arch, use "dense".')
        columns: Any = self.features_extractor.columns
        self.action_net = nn.Sequential(
            nn.Unflatten(1, (columns, -1)),
            nn.Linear(self.features_dim // columns, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, 1, bias=False),
            nn.Flatten(),
        )
        self.value_net = nn.Linear(self.mlp_extractor.latent_dim_vf, 1)
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]
