"""What can be worked out about a position, from no more than its viewer may see, at a bounded cost."""

import functools
from typing import Any

from ...envs import Dynamics, Game, Information, load_opponent
from ...envs.core.errors import unknown
from ...envs.core.types import move_text
from ...envs.formula import Formula
from ...envs.games.holdem.equity import equity
from ..matches.match import Match
from .admission import BUILT_IN_ANALYSES
from .service import Access

SAMPLES = 200_000  # before the flop against an unseen hand. All else is counted exactly.
SEARCH = "alphabeta(nodes=300000,seconds=1)"


def _formulas(access: Access, whole: Match | None) -> dict[str, Formula]:
    """The admitted ones, and in a fixture those of its tournament's spec."""
    origin = (whole and whole.origin) or {}
    own = access.lab.inspect_tournament(origin["tournament"]).analyses if origin.get("kind") == "fixture" else {}
    return access.admission.analyses | {name: formula for name, formula in own.items() if formula}


def offered(access: Access, game: Game, whole: Match | None = None) -> list[str]:
    """None for a guest, who is there to play."""
    if access.guest:
        return []
    kind = game.game_type
    in_turns = kind.dynamics == Dynamics.SEQUENTIAL and not game.action_box and game.num_players() == 2
    open_book = kind.information == Information.PERFECT_INFORMATION
    fits = {"equity": kind.short_name == "holdem", "search": in_turns and open_book}
    return [*(name for name in BUILT_IN_ANALYSES if fits[name]), *_formulas(access, whole)]


def title(name: str) -> str:
    return BUILT_IN_ANALYSES.get(name, name)


def _is_known(cards: list[str] | None) -> bool:
    return cards is not None and not any("?" in card for card in cards)  # an imported hand may have unknown cards


def _equity(view: dict[str, Any]) -> list[dict[str, Any]] | None:
    hands = [view["hole"] if seat == view["seat"] else view["shown"][seat] for seat in (0, 1)]
    found = []
    for seat in (0, 1):
        if _is_known(hands[seat]) and _is_known(view["board"]):
            against = hands[1 - seat] if _is_known(hands[1 - seat]) else "random"
            share = equity(hands[seat], view["board"], against, samples=SAMPLES, seed=0)
            numbers = {name: getattr(share, name) for name in ("equity", "win", "tie", "exact")}
            found.append({"seat": seat, "against": against, **numbers})
    return found or None


@functools.lru_cache(maxsize=8)
def _searcher(game: Game) -> Any:
    return load_opponent(SEARCH, game)


def _search(whole: Match) -> dict[str, Any] | None:
    """Every seat sees such a game's state, and the search draws chance afresh."""
    state = whole.game_state()
    if not state.is_player_node():
        return None
    found, seat, line, moves = _searcher(state.get_game()).analyse(state), state.current_player(), [], []
    for action in found.line:
        if not state.is_player_node():
            break
        moves.append(move_text(*state.action_to_move(action)))
        line.append(state.action_to_string(action) if whole.game.startswith("chess(") else moves[-1])
        state.apply_action(action)
    return {**found._asdict(), "seat": seat, "line": line, "moves": moves}


def analyse(access: Access, whole: Match, name: str) -> Any:
    """`whole` is the researcher's match."""
    match = whole.seen_by(access.seat)
    if name not in (names := offered(access, match.get_game(), whole)):
        raise unknown("analysis of this game", name, names)
    if name == "search":
        return _search(whole)
    return _equity(match.view) if name == "equity" else _formulas(access, whole)[name](match.view)
