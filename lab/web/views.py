"""Matches and games as the API gives them. All that is secret comes from a `Match` that a seat has already narrowed."""

import contextlib
from typing import Any

import chess

from ...envs import Dynamics, Game, Information
from ...envs.core.spec import Spec
from ...envs.core.types import RULES_FAULT, move_text
from ...envs.games.matrix.game import MatrixGame
from ..matches.match import Match, Played
from . import analyses
from .errors import BadRequest
from .service import Access

MAX_TABLE = 10_000  # payoffs


def plain(value: Any) -> Any:
    """A parameter's value as JSON."""
    return str(value) if isinstance(value, Spec) else [*map(plain, value)] if isinstance(value, list) else value


def rules(access: Access, game: Game) -> dict[str, Any]:
    kind, box = game.game_type, game.action_box
    table = game.table if isinstance(game, MatrixGame) and game.table.payoffs.size <= MAX_TABLE else None
    return {
        "name": kind.short_name,
        "title": kind.long_name,
        "spec": str(game),
        "parameters": {key: plain(value) for key, value in game.parameters.items()},
        "seats": game.num_players(),
        "simultaneous": kind.dynamics == Dynamics.SIMULTANEOUS,
        "hidden": kind.information == Information.IMPERFECT_INFORMATION,
        "returns": [game.min_utility(), game.max_utility()],
        "analyses": analyses.offered(access, game),
        "table": table and {"moves": table.moves, "payoffs": table.payoffs.tolist()},
        "box": box and {"low": box.low.tolist(), "high": box.high.tolist()},
    }


def _reason(match: Match) -> str | None:
    """A fault in the rules may quote their state."""
    is_fault = match.seat is not None and (match.reason or "").startswith(RULES_FAULT)
    return RULES_FAULT if is_fault else match.reason


def summary(access: Access, match: Match) -> dict[str, Any]:
    same = "id revision run_revision status outcome game version humans limits created origin at actors returns"
    names = [access.admission.label(seat, match.game, to_a_guest=access.guest) for seat in match.seats]
    return {name: getattr(match, name) for name in same.split()} | {
        "reason": _reason(match),
        "name": match.game.partition("(")[0],
        "seats": names if access.guest else match.seats,
        "names": names,
    }


def _text(decision: Played) -> str | None:
    if isinstance(decision.action, list):
        return " ".join(f"{value:.3g}" for value in decision.action)
    return decision.action and move_text(decision.action, decision.amount)


def _in_san(stretch: list[Played]) -> list[str]:
    board = chess.Board(stretch[0].observation["fen"])
    return [board.san_and_push(chess.Move.from_uci(str(decision.action))) for decision in stretch]


def decisions(access: Access, whole: Match, first: int, stop: int) -> list[dict[str, Any]]:
    """`whole` is the researcher's match."""
    match = whole.seen_by(access.seat)
    stretch = match.decisions[first:stop]
    texts = [*map(_text, stretch)]
    if stretch and match.game.startswith("chess("):  # in which nothing about a position is secret
        with contextlib.suppress(ValueError, LookupError, TypeError, AssertionError):  # the record is unverified
            texts = [*_in_san(stretch if access.seat is None else whole.decisions[first:stop])]
    rows = zip(stretch, texts, match.returns_after(first, stop), strict=False)
    return [vars(decision) | {"text": text, "returns": returns} for decision, text, returns in rows]


def checkpoint(head: Match, at: int | None) -> Match:
    if at is not None and at > head.at:
        raise BadRequest(f"There is no checkpoint {at:,}: the match has {head.at:,} decisions.")
    return head.revisit(at)


def snapshot(access: Access, head: Match, at: int | None = None) -> dict[str, Any]:
    """`head` is the researcher's match."""
    whole = checkpoint(head, at)
    match, latest = whole.seen_by(access.seat), head.seen_by(access.seat)
    name = access.admission.game_name(match.game)
    last = decisions(access, whole, match.at - 1, match.at) if match.at else []
    return summary(access, match) | {
        "seat": match.seat,
        "seed": None if match.seed is None else str(match.seed),
        "position": match.position,
        "verified": match.verified,
        "view": match.view,
        "diagram": match.diagram(),
        "legal_moves": [move._asdict() for move in match.legal_moves],
        "last": last[0] if last else None,
        "analyses": analyses.offered(access, match.get_game(), whole) if match.verified else [],
        "renderer": f"/renderers/{name}.js" if name in access.admission.renderers else None,
        "latest": {"at": latest.at, "status": latest.status, "reason": _reason(latest)},
    }
