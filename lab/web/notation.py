"""Moves as the players of each game write them."""

import contextlib
from collections.abc import Callable

import chess

from ...envs.core.types import move_text
from ..matches.match import Match, Played


def _plain(decision: Played) -> str | None:
    if isinstance(decision.action, list):
        return " ".join(f"{value:.3g}" for value in decision.action)
    return decision.action and move_text(decision.action, decision.amount)


def _chess(stretch: list[Played]) -> list[str]:
    board = chess.Board(stretch[0].observation["fen"])
    return [board.san_and_push(chess.Move.from_uci(str(decision.action))) for decision in stretch]


def _betting(words: Callable[[Played], dict[str, str]]) -> Callable[[list[Played]], list[str]]:
    """`words` gives the moves that go by another name where a decision was made."""
    return lambda stretch: [move_text(words(d).get(str(d.action), str(d.action)), d.amount) for d in stretch]


def _holdem(decision: Played) -> dict[str, str]:
    view = decision.observation
    return {} if view["to_call"] else {"call": "check", "raise": "raise" if any(view["bets"]) else "bet"}


def _leduc(decision: Played) -> dict[str, str]:
    return {} if decision.observation["to_call"] else {"call": "check", "raise": "bet"}


def _kuhn(decision: Played) -> dict[str, str]:
    return {"pass": "fold", "bet": "call"} if "bet" in decision.observation["history"] else {"pass": "check"}


# Each reads the mover's view, so it must use only what every seat can see, in a game whose moves are all public.
_NOTATIONS = {
    "chess": _chess,
    "holdem": _betting(_holdem),
    "leduc_poker": _betting(_leduc),
    "kuhn_poker": _betting(_kuhn),
}


def texts(whole: Match, stretch: list[Played]) -> list[str] | list[str | None]:
    """For consecutive decisions as one viewer sees them. `whole` is the researcher's match."""
    if stretch and (notation := _NOTATIONS.get(whole.game.partition("(")[0])):
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, AssertionError):  # if unverified
            has_views = all(decision.observation for decision in stretch)
            return notation(stretch if has_views else whole.decisions[stretch[0].number - 1 : stretch[-1].number])
    return [*map(_plain, stretch)]
