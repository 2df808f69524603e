"""OpenSpiel's serialized text: a game and the actions of one state."""

import itertools
import json
from collections.abc import Iterator

import msgspec

from ...envs import CHANCE, SpecError, deserialize_game_and_state, is_game_registered, serialize_game_and_state
from ...envs.core.opponent import Choice
from ...envs.core.serialization import _OUR_SPEC, _SECTIONS, _unquoted
from ..matches.reader import Reader
from ..matches.records import Outcome, Record
from .entry import MAX_GAME, Entry, Lines, Source, claims_in, closed, replayed, require_self_contained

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


def _require_no_files(lines: list[str]) -> None:
    """The bridge to OpenSpiel's own games refuses files by itself."""
    for line in lines:
        if line.startswith(_OUR_SPEC):
            require_self_contained(_unquoted(line.removeprefix(_OUR_SPEC)))
    rest = lines[lines.index("[Game]") + 1 :] if "[Game]" in lines else []
    section = itertools.takewhile(lambda line: line not in _SECTIONS, rest)
    spec = "\n".join(line for line in section if not line.startswith("#"))
    if is_game_registered(spec.partition("(")[0].strip()):
        require_self_contained(spec)


def read(lines: list[str], reader: Reader) -> Entry:
    if sum(map(len, lines)) > MAX_GAME:
        raise SpecError(f"It is longer than the limit of {MAX_GAME:,} characters.")
    _require_no_files(lines)
    game, state = deserialize_game_and_state("\n".join(lines))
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
