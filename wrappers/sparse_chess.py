"""A chess policy that scores each legal move by what it does, so that what one move teaches carries over to others.

Saved models name `ChessPolicy` by its module, so it must stay importable from here.
"""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import Tensor, nn

from ..envs import SpecError, spaces
from ..envs.games.chess.actions import KINDS, KING, ORIGIN, TARGET, UNDERPROMOTIONS
from ..envs.games.chess.rules import SEE_FRAMES
from .sparse import SparsePolicy

WIDTH = 32
PIECES = 6
OFFSETS = 15 * 15  # from one square to another
# How many values each fact about a move has: what it captures, which underpromotion or castling it is, its origin
# and target, and where those two lie from the other side's king.
FACTS = 1 + PIECES, 1 + UNDERPROMOTIONS, 64, 64, OFFSETS, OFFSETS
_FIRST = np.cumsum((0, *FACTS[:-1]))
_WIDE = np.arange(64) // 8 * 15 + np.arange(64) % 8  # on a board 15 wide, a difference of squares names one offset


def facts_of(boards: Any, rows: Any, actions: Any) -> Any:
    """[moves, facts] Rows of the embedding table. Each kind of moving piece has a block of its own."""
    planes = boards.reshape(len(boards), -1, 64)[:, SEE_FRAMES : SEE_FRAMES + 2 * PIECES].reshape(-1, 2, PIECES, 64)
    ours, theirs = (np.arange(1, 1 + PIECES, dtype=np.float32) @ planes).astype(np.int64).swapaxes(0, 1)  # 0 if empty
    origin, target = ORIGIN[actions] & 63, TARGET[actions] & 63  # without a mask, there are ids off the board
    king = _WIDE[planes[:, 1, KING].argmax(1)][rows] - OFFSETS // 2
    captured, special = theirs[rows, target], np.minimum(actions % KINDS, UNDERPROMOTIONS)
    facts = captured, special, origin, target, _WIDE[origin] - king, _WIDE[target] - king
    mover = np.maximum(ours[rows, origin] - 1, 0)
    return np.stack(facts, axis=1) + _FIRST + mover[:, None] * sum(FACTS)


class MoveScorer(nn.Module):
    """One hidden layer for each move: the embeddings of its facts, plus a summary of the board."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.facts = nn.EmbeddingBag(PIECES * sum(FACTS), WIDTH, mode="sum")
        self.board = nn.Linear(inputs, WIDTH)
        self.out = nn.Linear(WIDTH, 1, bias=False)
        nn.init.normal_(self.facts.weight, std=0.02)
        nn.init.normal_(self.out.weight, std=0.5)

    def forward(self, boards: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
        facts = facts_of(*(each.cpu().numpy() for each in (boards, rows, actions)))
        hidden = self.facts(torch.as_tensor(facts, device=boards.device)) + self.board(boards).index_select(0, rows)
        logits: Tensor = self.out(hidden.relu())
        return logits[:, 0]


class ChessPolicy(SparsePolicy):
    """For gamelab's chess, with its planes as they come. `net_arch` lists the widths of the critic's layers."""

    def __init__(
        self, observation_space: Any, action_space: Any, lr_schedule: Any, net_arch: Any = (WIDTH,), **options: Any
    ) -> None:
        if not getattr(observation_space, spaces.ENCODING, "").startswith("chess("):
            raise SpecError("ChessPolicy needs an environment of gamelab's chess. SparsePolicy suits other games.")
        if options.get("features_extractor_class", FlattenExtractor) is not FlattenExtractor:
            raise SpecError("ChessPolicy reads the board itself, so it takes no features_extractor_class.")
        critic = net_arch["vf"] if isinstance(net_arch, dict) else list(net_arch)
        super().__init__(observation_space, action_space, lr_schedule, {"pi": [], "vf": critic}, **options)

    def _build(self, lr_schedule: Any) -> None:
        self._build_mlp_extractor()  # the actor's half has no layers, so its latent is the board
        self.action_net = MoveScorer(self.features_dim)
        self.value_net = nn.Linear(self.mlp_extractor.latent_dim_vf, 1)
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def score(self, latent: Tensor, rows: Tensor, actions: Tensor) -> Any:
        return self.action_net(latent, rows, actions)
