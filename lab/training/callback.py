"""Paired evaluation while a Stable-Baselines3 model learns."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from ...envs import Game, SpecError, load_game, load_opponent
from ...envs.core.errors import whole
from ...envs.core.files import write_file
from ...envs.core.seeds import checked_seed
from ...wrappers.extra import require_train
from ..evaluation.pairs import evaluate
from ..evaluation.result import Evaluation
from ..evaluation.schedule import MAX_PAIRS

require_train()

from stable_baselines3.common.callbacks import BaseCallback  # noqa: E402


class Strength(NamedTuple):
    steps: int
    opponent: str  # as it was named
    result: Evaluation


def log_strength(model: Any, number: int, strength: Strength) -> None:
    """SB3's loggers cut long keys short and split them at commas, so a key starts with its opponent's number."""
    name, result = re.sub(r"\W+", "_", f"{number + 1} {strength.opponent}")[:60].strip("_"), strength.result
    for group, value in {"strength": result.mean, "strength_low": result.low, "strength_high": result.high}.items():
        if value is not None:
            model.logger.record(f"{group}/{name}", value)


class EvaluationCallback(BaseCallback):
    """Runs `evaluate` against each of `opponents`, after each `every` steps and when learning ends.

    Results go to `history` and to the model's logger. All use one seed, so a change in them is the model's and not the
    cards'. Learning is as it would be without the callback.
    """

    def __init__(
        self,
        game: Game | str,
        opponents: Any = "random",
        *,
        every: int = 100_000,
        pairs: int = 1000,
        seed: int | None = None,
        opening: int | None = None,
        max_steps: int | None = None,
    ) -> None:
        super().__init__()
        self.game, self.every = load_game(game), whole("every", every, 1, 2**62)
        players = opponents if isinstance(opponents, list | tuple) else [opponents]
        if not players:
            raise SpecError("opponents must be a player or a list of at least one.")
        self.opponents = [load_opponent(player, self.game) for player in players]
        names = [each if isinstance(each, str) else str(self.opponents[at]) for at, each in enumerate(players)]
        self._names = [f"{name} {at}" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]
        self.history: list[Strength] = []
        self._options: dict[str, Any] = {"seed": checked_seed(seed), "opening": opening, "max_steps": max_steps}
        evaluate(self.game, "random", pairs=1, **self._options)  # refuses bad options before any learning
        self._options["pairs"] = whole("pairs", pairs, 1, MAX_PAIRS)
        self._seen = self._earlier = 0

    def _on_training_start(self) -> None:
        self._seen, self._earlier = self.model.num_timesteps, len(self.history)

    def _on_step(self) -> bool:
        if self.num_timesteps // self.every > self._seen // self.every:
            self._measure()
        self._seen = self.num_timesteps
        return True

    def _on_training_end(self) -> None:
        # A measurement in the last rollout may have this step count, but it came before the last update.
        own = self.history[self._earlier :]
        self.history[self._earlier :] = [each for each in own if each.steps != self.model.num_timesteps]
        self._measure()

    def _measure(self) -> None:
        for number, opponent in enumerate(self.opponents):
            result = evaluate(self.game, self.model, opponent, **self._options)
            self.history.append(Strength(self.model.num_timesteps, self._names[number], result))
            log_strength(self.model, number, self.history[-1])
        self.logger.dump(self.model.num_timesteps)

    def plot(self, path: str | Path) -> None:
        """Draw `history` as a PNG file."""
        from .plot import picture

        write_file(path, picture(self.history))
