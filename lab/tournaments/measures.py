"""What a tournament keeps of one fixture: its result, and each seat's style."""

import hashlib
from collections.abc import Sequence
from typing import Literal

import msgspec

from ...envs import State
from ...envs.games.holdem.equity import BOARD_SIZES, all_in_equities
from ...envs.games.holdem.game import CARD_NAMES, HoldemState
from ...envs.games.holdem.rules import FLOP, PREFLOP, RIVER, SHOWING
from ...envs.games.matrix.game import MatrixGame
from ...envs.opponents.matrix.cooperation import named_cooperation
from ..process.usage import Usage

Status = Literal["completed", "incomplete", "failed"]
Measures = dict[str, tuple[int, int]]  # a ratio's two counts, which are summed apart


class Played(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """Each list has an entry for every seat, or is empty. Records are stored by position: only append fields."""

    status: Status
    reason: str
    returns: list[float] = []  # of a completed game
    blame: int | None = None  # the seat that failed, or ran out its own limit
    seconds: list[float] = []
    decisions: list[int] = []
    measures: list[Measures] = []
    fingerprint: int = 0  # of the moves and the chance outcomes
    adjusted: list[float] = []  # in hold'em, the returns with an all-in pot shared by equity
    usage: list[Usage] = []


def played(
    state: State,
    status: Status = "completed",
    reason: str | None = None,
    *,
    blame: int | None = None,
    seconds: Sequence[float] = (),
    decisions: Sequence[int] = (),
    usage: Sequence[Usage] = (),
) -> Played:
    """The record of a fixture that ended in `state`. The reason is by default the rules' own."""
    returns: list[float] = []
    measures: list[Measures] = []
    adjusted: list[float] = []
    history, game = state.history(), state.get_game()
    if status == "completed":
        returns = [float(each) for each in state.returns()]
        if isinstance(state, HoldemState):
            measures, adjusted = _holdem(state)
        elif isinstance(game, MatrixGame):
            measures = [_cooperation(game, history, seat) for seat in range(len(returns))]
    fingerprint = int.from_bytes(hashlib.blake2b(repr(history).encode(), digest_size=6).digest())
    reason = reason or state.terminal_reason() or status
    return Played(status, reason, returns, blame, [*seconds], [*decisions], measures, fingerprint, adjusted, [*usage])


def _cooperation(game: MatrixGame, history: list[int], seat: int) -> Measures:
    move, own = named_cooperation(game.table.moves[seat]), history[seat :: game.num_players()]
    return {} if move is None else {"cooperation": (own.count(move), len(own))}


def _holdem(state: HoldemState) -> tuple[list[Measures], list[float]]:
    view = state.view(None)
    streets, (small, big) = view["history"][:SHOWING], view["blinds"]
    # By seat: before the flop, and after it.
    turns, calls, raises = ([[0, 0], [0, 0]] for _ in range(3))
    for street, moves in enumerate(streets):
        facing, late = street == PREFLOP and small < big, street >= FLOP
        for seat, move, _ in moves:
            turns[seat][late] += 1
            calls[seat][late] += facing and move == "call"  # any other is a check
            facing = move == "raise"
            raises[seat][late] += facing
    measures = [
        {
            "vpip": (min(1, called[0] + raised[0]), min(1, had[0])),
            "pfr": (min(1, raised[0]), min(1, had[0])),
            "aggression": (raised[1], called[1]),
        }
        for had, called, raised in zip(turns, calls, raises, strict=True)
    ]
    # Only an all-in reaches the showdown with no turn on the river.
    last = max((street for street, moves in enumerate(streets) if moves), default=PREFLOP)
    if last == RIVER or state.terminal_reason() != "showdown":
        return measures, state.returns()
    cards = [CARD_NAMES.index(card) for card in (*view["shown"][0], *view["shown"][1], *view["board"])]
    share = float(all_in_equities([cards], [BOARD_SIZES[last]])[0])
    won = (share - 0.5) * view["pot"]
    return measures, [won, -won]
