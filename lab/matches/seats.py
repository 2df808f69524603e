"""From players to stored seats and back. A stored seat is data: it runs only if it is built in, sealed or supplied."""

import collections
import functools
import hashlib
import secrets
import sys
import weakref
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ...envs import Game, Opponent, SpecError, load_opponent
from ...envs.core.errors import shown, whole
from ...envs.core.opponent import OPPONENTS, identity_of_spec, is_sb3_model, is_trusted_spec, name_of
from ...envs.core.spec import Spec, parse_spec
from . import trust
from .draft import Draft
from .errors import SeatRefused
from .records import HUMAN, Record, Seat, encode

Players = Sequence[Any] | Mapping[int, Any]


class _Held:
    def __init__(self, player: Any) -> None:
        self.player, self.token = player, secrets.token_hex(8)


# An object has no spec to load it from, so the process finds it by its token (or its id). It is held by the Lab that
# seated it, and the latest few also here, for a later Lab in the same program.
_OBJECTS: "weakref.WeakValueDictionary[str | int, _Held]" = weakref.WeakValueDictionary()
_LATEST: collections.deque[_Held] = collections.deque(maxlen=32)


def by_seat(players: Players | None, count: int, *, every: bool = False) -> dict[int, Any]:
    """A list with a player or None for each seat, or a mapping from some seats, as a mapping."""
    if isinstance(players, list | tuple) and len(players) == count:
        players = dict(enumerate(players))
    if isinstance(players, Mapping) or players is None:
        given = {whole("A seat", s, 0, count - 1): each for s, each in (players or {}).items() if each is not None}
        if len(given) == count or not every:
            return given
    raise SpecError(f"This game needs a list of {count} seats, each 'human' or a player, not {shown(players)}.")


def label(player: Any) -> str:
    """Names a player in a request, alike in every process, without opening a file. Models and tables are hashed."""
    if isinstance(player, Opponent):
        return f"{player} {player.identity()}"
    if is_sb3_model(player):
        return str(OPPONENTS.get("sb3").weights_hash(player))
    if isinstance(player, Mapping):
        return f"{name_of(player)} {hashlib.sha256(_table_text(player).encode()).hexdigest()}"
    return player if isinstance(player, str) else name_of(player)


def _table_text(value: Any) -> str:
    """The same for equal tables, whatever their order. Arrays are written whole, which `repr` would not do."""
    if isinstance(value, Mapping):
        return "{" + ",".join(sorted(f"{key}:{_table_text(each)}" for key, each in value.items())) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_table_text, value)) + "]"
    return _table_text(value.tolist()) if isinstance(value, np.ndarray) else str(value)


def _import_spec(player: Any) -> str | None:
    """The spec of a function or class that another process could import. Each script has its own `__main__`."""
    module, name = getattr(player, "__module__", "__main__"), getattr(player, "__qualname__", "")
    if module == "__main__" or getattr(sys.modules.get(module), name, None) is not player:
        return None
    return str(Spec("python", {"target": f"{module}:{name}"}))


@functools.lru_cache(maxsize=256)
def needs_seal(seat: Seat) -> bool:
    try:
        return seat.kind == "object" or (seat.kind == "spec" and not is_trusted_spec(parse_spec(seat.name)))
    except SpecError:
        return True


class Roster:
    """Seats players for one Lab, and finds them again."""

    def __init__(self, principal: str) -> None:
        self._principal = principal
        self._held: set[_Held] = set()
        self._supplied: dict[tuple[int, int], Any] = {}  # by match and seat
        self._loaded: dict[tuple[str, Seat], Opponent] = {}

    def seat(self, player: Any, game: Game, loaded: Opponent | None = None) -> Seat:
        if isinstance(player, str) and player.strip() == HUMAN:
            return Seat(HUMAN, "external")
        opponent = loaded or load_opponent(player, game)
        if spec := str(opponent) if opponent.has_spec() else _import_spec(player):
            seat = Seat(spec, "spec", opponent.identity())
        else:
            if (held := _OBJECTS.get(id(player))) is None:
                _LATEST.append(held := _Held(player))
                _OBJECTS[id(player)] = _OBJECTS[held.token] = held
            self._held.add(held)
            seat = Seat(str(opponent), "object", opponent.identity(), held.token)
        self._keep(game, seat, opponent)
        return seat

    def _keep(self, game: Game, seat: Seat, opponent: Opponent) -> None:
        if len(self._loaded) >= 64:
            self._loaded.clear()
        self._loaded[game.identity, seat] = opponent

    def close(self) -> None:
        for opponent in self._loaded.values():
            opponent.close()

    # A seal says that this user put this seat in this match, and that its memories are what it returned.

    def _message(self, record: Record, seat: int, chains: Mapping[int, bytes]) -> bytes:
        setup, birth = record.setup, record.birth
        match = self._principal, setup.game, setup.limits, birth.seed, birth.episode, birth.created
        return encode([match, seat, setup.seats[seat], birth.since[seat], chains.get(seat)])

    def own_seats(self, record: Record, chains: Mapping[int, bytes]) -> list[int]:
        """The seats that carry this user's seal, given the hashes of their memories at the record's head."""
        seals = enumerate(record.head.seals[: len(record.setup.seats)])
        return [s for s, seal in seals if seal and trust.is_sealed(self._message(record, s, chains), seal)]

    def adopt(self, draft: Draft, seats: Collection[int]) -> None:
        """Have every commit of a draft seal those of these seats that need it."""
        lineup = draft.base.setup.seats
        if own := [seat for seat in seats if needs_seal(lineup[seat])]:
            draft.signer = functools.partial(self.seals, own)

    def seals(self, own: Collection[int], record: Record, chains: Mapping[int, bytes]) -> tuple[str | None, ...]:
        """The record's seals, with those of the seats in `own` made afresh."""
        old, seats = dict(enumerate(record.head.seals)), range(len(record.setup.seats))
        return tuple(trust.seal(self._message(record, s, chains)) if s in own else old.get(s) for s in seats)

    def players(self, draft: Draft, supplied: Players | None) -> list[Opponent | None]:
        """Each seat's player; None for a seat whose moves come through `act`."""
        record, game = draft.base, draft.playout.game
        seats, own = record.setup.seats, self.own_seats(record, draft.playout.chains) if record.head.seals else []
        given = by_seat(supplied, len(seats)) if supplied is not None else {}
        players = [
            self.player(
                f"Seat {index}", seat, game, index in own, given.get(index, self._supplied.get((record.id, index)))
            )
            for index, seat in enumerate(seats)
        ]
        for index, player in given.items():
            self._supplied[record.id, index] = player
        self.adopt(draft, own)
        return players

    def player(self, title: str, seat: Seat, game: Game, sealed: bool, supplied: Any) -> Opponent | None:
        try:
            if seat.kind != "external":
                return self._stored(seat, game, sealed) if supplied is None else _same(seat, supplied, game)
            if supplied not in (None, HUMAN):
                raise SeatRefused("has no player to supply. Branch the match to change it")
            return None
        except (SeatRefused, SpecError) as error:
            raise SeatRefused(f"{title}, {shown(seat.name)}: {str(error).rstrip('.')}.") from error

    def _stored(self, seat: Seat, game: Game, sealed: bool) -> Opponent:
        opponent = self._loaded.get((game.identity, seat))
        if opponent is not None and not needs_seal(seat):
            return opponent
        if needs_seal(seat) and not sealed:
            raise SeatRefused(
                "it runs code or opens a file, and another user chose it or has changed its record. "
                "To run it, supply the seat again"
            )
        player: Any = seat.name
        if seat.kind == "spec":
            _require_identity(seat, identity_of_spec(parse_spec(seat.name)))  # before any unpickling
        elif held := _OBJECTS.get(seat.token or ""):
            player = held.player
        else:
            raise SeatRefused("it is a Python object that this process does not hold. Supply the seat again")
        opponent = opponent or load_opponent(player, game)
        _require_identity(seat, opponent.identity())
        self._keep(game, seat, opponent)
        return opponent


def _require_identity(seat: Seat, identity: str | None) -> None:
    if identity != seat.identity:
        hashes = f"hash {str(identity)[:12]}, recorded {str(seat.identity)[:12]}"
        raise SeatRefused(f"its model has changed ({hashes}). Restore it, or branch the match with the new one")


def _same(seat: Seat, player: Any, game: Game) -> Opponent:
    """A supplied player, if it is the recorded one. A model may have moved, and a function changed its module."""
    opponent, held = load_opponent(player, game), _OBJECTS.get(seat.token or "")
    _require_identity(seat, opponent.identity())
    differs = _own_name(str(opponent)) != _own_name(seat.name) or (held is not None and held.player != player)
    if seat.identity is None and differs:
        raise SeatRefused(f"the supplied player is another, {shown(str(opponent))}. Branch the match to change a seat")
    return opponent


def _own_name(name: str) -> str:
    return name.removesuffix('")').rpartition(":")[2]
