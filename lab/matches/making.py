"""New matches: from a game or a state, and as branches."""

import time
from collections.abc import Mapping
from typing import Any

from ...envs import SpecError, State, load_game
from ...envs.core.errors import whole
from ...envs.core.opponent import Choice
from ...envs.core.seeds import checked_seed
from . import transitions
from .draft import LIMITS, Draft, chosen_limits, default_limits, new_setup
from .ledger import GROUP, Ledger, Request
from .match import Match
from .recording import innermost
from .records import Birth, Record
from .seats import Players, Roster, by_seat, label
from .unknown import with_known_cards


def checkpoint(record: Record, at: int | None) -> int:
    count = record.head.standing.decisions
    return count if at is None else whole("The checkpoint", at, 0, count)


def labels(seats: Any) -> list[tuple[str, str]]:
    """The seats as a request names them."""
    named = seats.items() if isinstance(seats, Mapping) else enumerate(seats) if isinstance(seats, list | tuple) else ()
    return sorted((str(seat), label(player)) for seat, player in named if player is not None)


def _require_whole_prefix(draft: Draft, decisions: int) -> None:
    if draft.standing.decisions < decisions:
        raise SpecError(f"The first {decisions} decisions do not fit the new match's {draft.base.setup.limits}.")


def create(
    ledger: Ledger,
    roster: Roster,
    key: str | None,
    start: Any,
    seats: Players,
    seeds: list[Any],
    limits: dict[str, Any],
) -> list[Match]:
    start = innermost(start).game_state() if hasattr(start, "reset") and not hasattr(start, "num_envs") else start
    state = start if isinstance(start, State) else load_game(start).new_match_state()
    game, script, pending = state.get_game(), state.turns(), state.pending_actions()
    players, bounds = by_seat(seats, game.num_players(), every=True), chosen_limits(default_limits(game), limits)
    prefix = len(pending) + sum(player >= 0 and action >= 0 for player, action in state.full_history())
    drawn = [checked_seed(seed) for seed in seeds]
    asked = game.identity, script, sorted(pending.items()), labels(players), given(limits)
    requests = Request.many(key, "create", asked, seeds)
    ledger.reader.know(game)
    setup, matches = None, list[Match]()
    for first in range(0, len(requests), GROUP):
        group = requests[first : first + GROUP]
        found, changes = ledger.look_up(group), []
        for request, seed, earlier in zip(group, drawn[first : first + GROUP], found, strict=True):
            if earlier is None:
                setup = setup or new_setup(game, (roster.seat(players[s], game) for s in sorted(players)), bounds)
                draft = Draft.new(game, setup, seed, script)
                for seat, action in pending.items():  # those that were submitted out of seat order
                    if seat in draft.head.latest.actors and draft.standing.status == "ready":
                        draft.add(draft.playout.play(seat, Choice(action)))
                _require_whole_prefix(draft, prefix)
                roster.adopt(draft, players)
                changes.append((request, draft))
        receipts = iter(ledger.commit(changes))
        matches += (earlier or next(receipts) for earlier in found)
    return matches


def given(limits: dict[str, Any]) -> list[Any]:
    """The limits as a request names them."""
    return [limits.get(name) for name in LIMITS]


def branch(
    ledger: Ledger,
    roster: Roster,
    parent: Record,
    at: int | None,
    seats: Players | None,
    seed: int | None,
    resample: int | None,
    limits: dict[str, Any],
) -> Draft:
    reader, at = ledger.reader, checkpoint(parent, at)
    parent, steps = with_known_cards(reader, parent, at, resample)
    birth, playout = parent.birth, reader.start(parent)
    lineup, since = list(parent.setup.seats), [min(first, at) for first in birth.since]
    replaced = by_seat(seats, len(lineup))
    for seat, player in replaced.items():
        old, lineup[seat] = lineup[seat], roster.seat(player, playout.game)
        since[seat] = since[seat] if old == lineup[seat] else at
    streams = (birth.seed, birth.episode) if seed is None else (checked_seed(seed), 0)
    playout.foretold = deals = birth.deals if seed is None else ()
    record = Record(
        0,
        parent.setup.but(seats=tuple(lineup), limits=chosen_limits(parent.setup.limits, limits)),
        Birth(*streams, "branch", {"match": str(parent.id), "at": at}, since, birth.start, int(time.time()), deals),
        transitions.born(birth.start, playout.state.terminal_reason()),
    )
    draft = Draft(record, playout)
    for step in reader.advance(parent, playout, at, steps):
        if draft.standing.status == "ready":
            draft.add(step)
    _require_whole_prefix(draft, at)
    inherited = []
    if any(parent.head.seals):  # a seal covers a seat's memories up to the head, so the parent's is checked there
        later = reader.steps(parent.id, at, parent.head.standing.decisions)
        inherited = roster.own_seats(parent, playout.chains_after(parent, later))
    playout.reseed(*streams)
    playout.forget([seat for seat, first in enumerate(since) if first >= at])
    draft.chains = playout.chains
    roster.adopt(draft, {*replaced, *inherited})
    return draft
