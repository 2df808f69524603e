"""Measuring a list of players, weakest first."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from ...envs import Game, SpecError, load_game, load_opponent
from ...envs.opponents.ladders import LADDERS
from .pairs import evaluate
from .result import Evaluation


def rungs_of(game: Game) -> list[str]:
    name = game.game_type.short_name
    if name not in LADDERS:
        raise SpecError(f"{name} has no ladder of its own, so name at least two players.")
    return LADDERS[name]


def ladder(game: Game | str, players: Sequence[Any] = (), **options: Any) -> Iterator[Evaluation]:
    """In a constant-sum game, each player against the one before it. In any other, each against the whole field."""
    game = load_game(game)
    rungs = [load_opponent(player, game) for player in players or rungs_of(game)]
    if len(rungs) < 2:
        raise SpecError("A ladder needs at least two players.")
    if game.utility_sum() is None:
        field = load_opponent("mixture", game, players=rungs)
        return (evaluate(game, rung, field, **options) for rung in rungs)
    return (evaluate(game, rung, below, **options) for below, rung in itertools.pairwise(rungs))
