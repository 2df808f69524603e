"""OpenSpiel's serialized text: a game and the actions of one state."""

import json
from collections.abc import Iterator

import msgspec

from ...envs import CHANCE, SpecError, serialize_game_and_state
from ...envs.core.opponent import Choice
from ...envs.core.registry import load_stored_game
from ...envs.core.serialization import read_serialized
from ..matches.reader import Reader
from ..matches.records import Outcome, Record
from .entry import MAX_GAME, Entry, Lines, Source, claims_in, closed, replayed

_OURS = "# gamelab match: "  # OpenSpiel skips comments


class _About(msgspec.Struct):
    """What the text has no place for."""

    id: int | None = None
    seats: list[str] = []
    outcome: Outcome | None = None


def split(lines: Lines) -> Iterator[tuple[int, list[str]]]:
    """Texts may follow one another."""
    first, text, size = 0, list[str](), 0
    for number, line in lines:
        if (line := line.strip()) == "[Meta]":
            if first:
                yield first, text
            first, text, size = number, [], 0
        if line and size <= MAX_GAME:
            text += map(str.strip, line.splitlines())
            size += len(line)
    if text:
        yield first or 1, text


def read(lines: list[str], reader: Reader) -> Entry:
    if sum(map(len, lines)) > MAX_GAME:
        raise SpecError(f"It is longer than the limit of {MAX_GAME:,} characters.")
    game, state = read_serialized("\n".join(lines), load_stored_game)
    ours = next((line.removeprefix(_OURS) for line in lines if line.startswith(_OURS)), "{}")
    about, seats = msgspec.json.decode(ours, type=_About), range(game.num_players())
    names = about.seats or [f"player {seat}" for seat in seats]
    if len(names) != len(seats) or (about.outcome and len(about.outcome.returns) != len(seats)):
        raise SpecError(f"Its comment does not fit a game of {len(seats)} seats.")
    draft = replayed(game, names, state.turns(), Source("openspiel"))
    for seat, action in state.pending_actions().items():  # those that were submitted out of seat order
        if seat in draft.head.latest.actors:
            draft.add(draft.playout.play(seat, Choice(action)))
    deals = [action for player, action in state.full_history() if player == CHANCE]
    return closed(draft, about.outcome, claims_in(about.id), deals)


def write(reader: Reader, record: Record, number: int) -> Iterator[str]:
    playout = reader.playout(record, record.head.standing.decisions)
    about = _About(record.id, [seat.name for seat in record.setup.seats], record.head.standing.outcome)
    text = serialize_game_and_state(playout.game, playout.state)
    yield text.replace("[Game]\n", f"{_OURS}{json.dumps(msgspec.to_builtins(about))}\n[Game]\n", 1)
