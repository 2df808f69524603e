"""Measuring a learner against its game's ladder, in a small share of the time."""

import time
from typing import Any

from ...envs import Dynamics, Game, GamelabError, Information, Opponent, load_opponent
from ...envs.opponents.ladders import LADDERS
from ..evaluation.pairs import evaluate
from ..evaluation.result import Evaluation
from ..evaluation.units import unit_of
from .callback import Strength, log_strength

POINTS = 20  # the most in one run
SHARE = 0.06  # of the time
LEAST_PAIRS, MOST_PAIRS = 32, 4096
LEAST_DEALS = 500  # card games are short, and their luck drowns a few pairs
LONGEST = 2.0  # seconds that a rung may take for the sake of those least numbers


class Climb:
    """Rungs differ in cost a thousandfold, so each gets an equal slice of time, and as many pairs as fit in it."""

    def __init__(self, game: Game, seed: int) -> None:
        self._game, self._seed = game, seed
        self._specs = LADDERS.get(game.game_type.short_name, ["random"]) if game.num_players() > 1 else ["random"]
        kind = game.game_type
        has_cards = kind.information == Information.IMPERFECT_INFORMATION and kind.dynamics == Dynamics.SEQUENTIAL
        self._least = LEAST_DEALS if has_cards else LEAST_PAIRS
        self._rungs: dict[str, Opponent | None] = {}
        self._rates: dict[str, float] = {}  # pairs per second
        self.history: list[Strength] = []
        self._spent = 0.0
        self._last_share = self._last_seconds = 0.0

    def _rung(self, spec: str) -> Opponent | None:
        """None for a player that does not play the game with these parameters."""
        if spec not in self._rungs:
            try:
                self._rungs[spec] = load_opponent(spec, self._game)
            except GamelabError:
                self._rungs[spec] = None
        return self._rungs[spec]

    def _is_routed(self, result: Evaluation) -> bool:
        """Whether the learner gets under a quarter of the points, so that costlier rungs would tell nothing."""
        return self._game.utility_sum() == 0 and result.mean is not None and result.mean < self._game.min_utility() / 2

    def is_due(self, share: float, seconds: float) -> bool:
        return int(share * POINTS) > int(self._last_share * POINTS) and self._spent <= SHARE * seconds

    def _timed(self, model: Any, rung: Opponent, pairs: int) -> tuple[Evaluation, float]:
        start = time.perf_counter()
        return evaluate(self._game, model, rung, pairs=pairs, seed=self._seed), time.perf_counter() - start

    def _first_rate(self, model: Any, rung: Opponent) -> float:
        """Pairs a second, or fewer. A slow first pair may have been compiling, which is not held against the share."""
        _, took = self._timed(model, rung, 1)
        return 1 / (took if took * self._least < LONGEST else self._timed(model, rung, 1)[1])

    def measure(self, model: Any, share: float, seconds: float) -> None:
        allowance = SHARE * max(seconds - self._last_seconds, seconds / POINTS) / len(self._specs)
        for number, spec in enumerate(self._specs):
            if rung := self._rung(spec):
                rate = self._rates.get(spec) or self._first_rate(model, rung)
                pairs = int(min(max(rate * allowance, min(self._least, rate * LONGEST), 2), MOST_PAIRS))
                result, took = self._timed(model, rung, pairs)
                self._rates[spec], self._spent = pairs / took, self._spent + took
                self.history.append(Strength(model.num_timesteps, spec, result))
                log_strength(model, number, self.history[-1])
                if self._is_routed(result):
                    break
        model.logger.dump(model.num_timesteps)
        self._last_share, self._last_seconds = share, seconds

    def state(self) -> dict[str, Any]:
        history = [(steps, name, vars(result) | {"unit": None}) for steps, name, result in self.history]
        return {"history": history, "clock": (self._spent, self._last_share, self._last_seconds)}

    def restore(self, state: dict[str, Any], share: float) -> None:
        """`share` may be less than it was, in a run that has been made longer."""
        unit = unit_of(self._game)
        self.history = [Strength(at, name, Evaluation(**each | {"unit": unit})) for at, name, each in state["history"]]
        self._spent, last_share, self._last_seconds = state["clock"]
        self._last_share = min(last_share, share)
