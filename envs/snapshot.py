"""What `clone_state` returns, and putting tables back as a snapshot or a State had them."""

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .core.errors import SnapshotError, shown
from .core.opponent import Choice
from .core.seeds import checked_seed
from .core.state import State
from .kernels import book

if TYPE_CHECKING:
    from .tables import Indices, Note, Tables


@dataclass(frozen=True)
class Snapshot:
    """An environment's exact state. It holds actions, not rows: restoring replays them, and checks each one."""

    owner: dict[str, Any] = field(hash=False)
    seed: int = field(repr=False)
    books: bytes = field(repr=False)
    actions: bytes = field(repr=False)
    owed: bytes = field(repr=False)
    notes: str = field(repr=False)

    def require_owner(self, owner: dict[str, Any]) -> None:
        for key, ours in owner.items():
            theirs = self.owner.get(key) if isinstance(self.owner, dict) else None
            if theirs != ours:
                raise SnapshotError(
                    f"The snapshot's {key} is {shown(theirs)}, but this environment's is {shown(ours)}. "
                    "A snapshot fits only environments that were made like its own."
                )


def _owner(tables: "Tables", face: str) -> dict[str, Any]:
    kind = tables.game.game_type
    return {
        "game": tables.game.identity,
        "rules version": kind.version,
        "environment": face,
        "size": tables.count,
        "max_steps": tables.max_steps,
    }


def take(tables: "Tables", face: str, extra: Any = None) -> Snapshot:
    """`face` describes the environment; `extra` is its own state, as JSON values."""
    tables.require_episode()
    lengths = tables.books[:, book.LENGTH]
    longest = int(lengths.max())
    logs = tables.logs[tables.all, tables.books[:, book.NUMBER] & 1, :longest]
    played = logs[np.arange(longest) < lengths[:, None]]
    memories = [[*place, *kept] for place, kept in tables.memories.items()]
    choices = [
        [index, number, step, choice]
        for index, (number, notes) in tables.noted.items()
        for step, choice in notes.items()
        if isinstance(choice, Choice)
    ]
    return Snapshot(
        _owner(tables, face),
        tables.seed,
        tables.books[:, : book.LAST_LENGTH].tobytes(),
        json.dumps(played.tolist()).encode() if played.dtype.hasobject else played.tobytes(),
        tables.owed.tobytes(),
        json.dumps([memories, choices, extra]),
    )


def restore(
    tables: "Tables", snapshot: Any, face: str, seed: int | None, check_extra: Any = lambda extra: extra
) -> Any:
    """Become a snapshot, or raise and stay as before. Return its `extra`, after `check_extra` has seen it."""
    if not isinstance(snapshot, Snapshot):
        raise SnapshotError(f"restore_state needs what clone_state() returned, not {shown(snapshot)}.")
    seed = None if seed is None else checked_seed(seed)
    snapshot.require_owner(_owner(tables, face))
    try:
        books = np.frombuffer(snapshot.books, np.int64).reshape(tables.count, book.LAST_LENGTH)
        if tables.logs.dtype.hasobject:
            actions = np.array(json.loads(snapshot.actions), object)
        else:
            actions = np.frombuffer(snapshot.actions, tables.logs.dtype).astype(np.int64)
        owed = np.frombuffer(snapshot.owed).reshape(tables.count, tables.seats)
        memories, choices, extra = json.loads(snapshot.notes)
        kept = {(int(index), int(seat)): (int(number), str(memory)) for index, seat, number, memory in memories}
        noted: dict[int, tuple[int, dict[int, Note]]] = {}
        for index, number, step, choice in choices:
            noted.setdefault(index, (number, {}))[1][step] = Choice(*choice)
        extra = check_extra(extra)
        _rebuild(tables, books, actions, checked_seed(snapshot.seed) if seed is None else seed, kept)
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise SnapshotError(f"The snapshot is damaged: {error}") from error
    tables.owed[:], tables.noted = owed, noted
    return extra


def require_own(tables: "Tables", state: Any) -> None:
    if not isinstance(state, State) or state.get_game() != tables.game:
        raise SnapshotError(f"The option 'state' needs a State of {shown(str(tables.game))}, not {shown(state)}.")


def load(tables: "Tables", state: State) -> None:
    """Start every table's next episode from a State. Submissions made out of seat order are taken back."""
    actions = state.turns()
    books = np.zeros((tables.count, book.LAST_LENGTH), np.int64)
    books[:, book.NUMBER], books[:, book.LENGTH] = tables.books[:, book.NUMBER] + 1, len(actions)
    _rebuild(tables, books, np.tile(np.array(actions, tables.action_dtype), tables.count), tables.seed, {})
    over = tables.status != book.LIVE
    tables.status[over], tables.turn[over] = book.HELD, 0
    if not state.is_terminal():
        tables.owed[:] = 0


def _rebuild(tables: "Tables", books: "Indices", actions: "Indices", seed: int, memories: Any) -> None:
    lengths, status, turn = books[:, book.LENGTH].copy(), books[:, book.STATUS], books[:, book.TURN]
    if lengths.min() < 0 or lengths.max() > len(actions) or lengths.sum() != len(actions):
        raise ValueError("its lengths do not match its actions.")
    if ((status == book.HELD) | (status == book.FORFEITED))[(turn < 0) | (turn >= tables.seats)].any():
        raise ValueError("it names a seat that the game does not have.")
    arrays = tables.allocate(seed, int(lengths.max()))
    arrays[1][:, : book.LAST_LENGTH] = books
    if (index := tables.fast.rebuild(arrays, lengths, actions)) >= 0:
        raise ValueError(f"environment {index} holds an illegal action.")
    tables.adopt(arrays, seed, memories)
    tables.started = True
