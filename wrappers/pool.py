"""A pool of opponents for self-play, and what it knows of the learner's results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from ..envs import Game, Opponent, SpecError, load_game, load_opponent
from ..envs.core.errors import whole
from ..envs.core.opponent import is_sb3_model
from .pool_frozen import Frozen

MAX_SIZE = 1000
MEMORY = 1000  # a result counts for about this many later episodes against the same member
PRIOR = 10  # a new member starts as if it had played this many even episodes
FLOOR = 0.01  # so that a member that always loses is still met, and a learner that forgets how to beat it is found out


@dataclass
class Member:
    number: int  # in order of joining
    name: str
    player: Opponent
    episodes: int = 0
    mean: float = 0.0  # of the learner's recent gains
    square: float = 0.0  # the mean of their squares

    def tally(self, gains: NDArray[np.float64]) -> None:
        share = len(gains) / (min(self.episodes, MEMORY) + len(gains))
        self.mean += share * (float(gains.sum()) / len(gains) - self.mean)
        self.square += share * (float(gains @ gains) / len(gains) - self.square)
        self.episodes += len(gains)

    def score(self) -> float:
        """From 0 to 1, in any unit of reward. Where every game is won or lost, it tends to the learner's win rate."""
        edge = self.mean / math.sqrt(self.square) if self.square else 0.0
        return 0.5 + 0.5 * edge * self.episodes / (self.episodes + PRIOR)


class Standing(NamedTuple):
    name: str
    episodes: int
    score: float  # the learner's against this member, from 0 to 1
    probability: float  # of meeting it in the next episode


class Pool:
    """An `opponent` for `gym_env`, `vector_env` and `sb3_env`: each episode draws a member, the harder ones more often.

    `players` stay for good. Of those that `add` brings, the pool keeps `size`.
    """

    def __init__(self, game: Game | str, players: Sequence[Any] = ("random",), *, size: int = 16) -> None:
        self.game, self.size = load_game(game), whole("A pool's size", size, 1, MAX_SIZE)
        if self.game.num_players() == 1:
            raise SpecError(f"{self.game.game_type.short_name} has one player, so there is no seat for an opponent.")
        if not (isinstance(players, list | tuple) and 1 <= len(players) <= MAX_SIZE):
            raise SpecError(f"A pool starts with a list of 1 to {MAX_SIZE:,} players.")
        self.regulars = [self._load(player) for player in players]
        self.members = [Member(number, str(player), player) for number, player in enumerate(self.regulars)]

    def _load(self, player: Any) -> Opponent:
        return Frozen(self.game, player) if is_sb3_model(player) else load_opponent(player, self.game).standalone()

    def add(self, player: Any, name: str | None = None) -> None:
        """Add any player; of an SB3 model, a frozen copy. A full pool first drops its easiest added member."""
        loaded, number = self._load(player), self.members[-1].number + 1
        if len(added := self.members[len(self.regulars) :]) >= self.size:
            self.members.remove(max(added, key=Member.score))
        self.members.append(Member(number, str(loaded if name is None else name), loaded))

    def probabilities(self) -> NDArray[np.float64]:
        weights = np.array([(1 - member.score()) ** 2 + FLOOR for member in self.members])
        return np.asarray(weights / weights.sum())

    def standings(self) -> list[Standing]:
        """The members, oldest first."""
        pairs = zip(self.members, self.probabilities().tolist(), strict=True)
        return [Standing(member.name, member.episodes, member.score(), chance) for member, chance in pairs]

    def for_game(self, game: Game) -> NoReturn:
        """`load_opponent` calls this."""
        raise SpecError("A Pool follows a learner, so it can only be the one opponent of an environment.")
