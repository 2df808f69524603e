"""Matches and games as the API gives them. All that is secret comes from a `Match` that a seat has already narrowed."""

from typing import Any

from ...envs import Dynamics, Game, Information
from ...envs.core.spec import Spec
from ...envs.core.types import RULES_FAULT
from ...envs.formula import shortened
from ...envs.games.matrix.game import MatrixGame
from ..matches.match import Match
from ..process.report import UNSETTLED
from ..process.workflow import UNKNOWN
from . import analyses, notation
from .errors import BadRequest
from .service import Access

MAX_TABLE = 10_000  # payoffs
MAX_DEPTH = 100  # of a value from an imported record. An answer cannot nest much deeper.


def plain(value: Any) -> Any:
    """A parameter's value as JSON."""
    return str(value) if isinstance(value, Spec) else [*map(plain, value)] if isinstance(value, list) else value


def _shallow(value: Any, depth: int = MAX_DEPTH) -> Any:
    if not isinstance(value, list | dict):
        return value
    if not depth:
        return "..."
    if isinstance(value, list):
        return [_shallow(each, depth - 1) for each in value]
    return {key: _shallow(each, depth - 1) for key, each in value.items()}


def game_names(access: Access, identity: str) -> dict[str, str]:
    """Its registered name, and what a list calls it. Neither loads the game."""
    label = access.admission.game_name(identity)
    return {"name": identity.partition("(")[0], "label": shortened(identity)[:200] if label == "formula" else label}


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
    same = "id revision run_revision status outcome game version humans limits created at actors returns"
    names = [access.admission.label(seat, match.game, to_a_guest=access.guest) for seat in match.seats]
    return {name: getattr(match, name) for name in same.split()} | {
        "reason": _reason(match),
        **game_names(access, match.game),
        "origin": _shallow(match.origin),
        "seats": names if access.guest else match.seats,
        "names": names,
    }


def decisions(access: Access, whole: Match, first: int, stop: int) -> list[dict[str, Any]]:
    """`whole` is the researcher's match."""
    match = whole.seen_by(access.seat)
    stretch = match.decisions[first:stop]
    rows = zip(stretch, notation.texts(whole, stretch), match.returns_after(first, stop), strict=False)
    return [vars(decision) | {"text": text, "returns": returns} for decision, text, returns in rows]


def checkpoint(head: Match, at: int | None) -> Match:
    if at is not None and at > head.at:
        raise BadRequest(f"There is no checkpoint {at:,}: the match has {head.at:,} decisions.")
    return head.revisit(at)


def tournament_of(whole: Match) -> str | None:
    """The id of the tournament that controls the researcher's match."""
    origin = whole.origin or {}
    return origin.get("tournament") if origin.get("kind") == "fixture" else None


def is_reconciled(access: Access, match: Match) -> bool:
    """It paused for an unknown Process, and that has been settled since, which does not change its reason."""
    if access.guest or match.status != "paused" or not (match.reason or "").startswith(UNKNOWN):
        return False
    return not any(each.status in UNSETTLED for each in access.lab.processes(match.id))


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
        "view": match.view if match.verified else _shallow(match.view),
        "diagram": match.diagram(),
        "legal_moves": [move._asdict() for move in match.legal_moves],
        "last": last[0] if last else None,
        "analyses": analyses.offered(access, match.get_game(), whole) if match.verified else [],
        "renderer": f"/renderers/{name}.js" if name in access.admission.renderers else None,
        "latest": {"at": latest.at, "status": latest.status, "reason": _reason(latest)},
        "fixture": tournament_of(head) is not None,
        "tournament": None if access.guest else tournament_of(head),
        "reconciled": is_reconciled(access, head),
    }
