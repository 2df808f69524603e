"""From players to stored seats and back. A stored seat is data: it runs only if it is built in, sealed or supplied."""

import secrets
import sys
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from ...envs import Game, Opponent, SpecError, load_opponent
from ...envs.core.errors import shown, whole
from ...envs.core.opponent import OPPONENTS
from ...envs.core.spec import Spec, parse_spec
from . import trust
from .errors import SeatRefused
from .records import HUMAN, Record, Seat, encode

Players = Sequence[Any] | Mapping[int, Any]


class _Held:
    def __init__(self, player: Any) -> None:
        self.player = player


# Objects have no spec to load them from. Any Lab in this process finds one while the Lab that seated it is alive.
_OBJECTS: "weakref.WeakValueDictionary[str, _Held]" = weakref.WeakValueDictionary()


def by_seat(players: Players | None, count: int, *, every: bool = False) -> dict[int, Any]:
    """A list with a player or None for each seat, or a mapping from some seats, as a mapping."""
    if isinstance(players, list | tuple) and len(players) == count:
        players = dict(enumerate(players))
    if isinstance(players, Mapping) or players is None:
        given = {
            whole("A seat", s, 0, count - 1): player for s, player in (players or {}).items() if player is not None
        }
        if len(given) == count or not every:
            return given
    raise SpecError(f"This game needs a list of {count} seats, each 'human' or a player, not {shown(players)}.")


def label(player: Any) -> str:
    """Names a player in a request without loading it."""
    if isinstance(player, str | Opponent):
        return str(player)
    named = player if hasattr(player, "__qualname__") else type(player)
    return f"{named.__module__}:{named.__qualname__}"


def _import_spec(player: Any) -> str | None:
    """The spec of a function or class that another process could import. Each script has its own `__main__`."""
    module, name = getattr(player, "__module__", "__main__"), getattr(player, "__qualname__", "")
    if module == "__main__" or getattr(sys.modules.get(module), name, None) is not player:
        return None
    return str(Spec("python", {"target": f"{module}:{name}"}))


class Roster:
    """Seats players for one Lab, and finds them again."""

    def __init__(self, principal: str) -> None:
        self._principal = principal
        self._held: dict[int, tuple[str, _Held]] = {}  # by id() of the player
        self._supplied: dict[tuple[int, int], Any] = {}  # by match and seat
        self._loaded: dict[tuple[str, Seat], Opponent] = {}

    def _message(self, game: Game, seat: Seat) -> bytes:
        return encode([self._principal, game.identity, seat.but(seal=None)])

    def seat(self, player: Any, game: Game, loaded: Opponent | None = None) -> Seat:
        if isinstance(player, str) and player.strip() == HUMAN:
            return Seat(HUMAN, "external")
        opponent = loaded or load_opponent(player, game)
        spec = str(opponent) if opponent.has_spec() else _import_spec(player)
        if spec is None:
            token, held = self._held.setdefault(id(player), (secrets.token_hex(8), _Held(player)))
            _OBJECTS[token] = held
            seat = Seat(str(opponent), "object", opponent.identity(), token)
        else:
            seat = Seat(spec, "spec", opponent.identity())
        if not (seat.kind == "spec" and opponent.trusted):
            seat = seat.but(seal=trust.seal(self._message(game, seat)))
        self._keep(game, seat, opponent)
        return seat

    def _keep(self, game: Game, seat: Seat, opponent: Opponent) -> None:
        if len(self._loaded) >= 64:
            self._loaded.clear()
        self._loaded[game.identity, seat] = opponent

    def players(self, record: Record, game: Game, supplied: Players | None) -> list[Opponent | None]:
        """Each seat's player; None for a seat whose moves come through `act`."""
        seats = record.setup.seats
        given = by_seat(supplied, len(seats)) if supplied is not None else {}
        players: list[Opponent | None] = []
        for index, seat in enumerate(seats):
            player = given.get(index, self._supplied.get((record.id, index)))
            try:
                if seat.kind == "external" and player not in (None, HUMAN):
                    raise SeatRefused("has no player to supply. Branch the match to change it")
                if seat.kind == "external":
                    players.append(None)
                else:
                    players.append(self._stored(seat, game) if player is None else _same(seat, player, game))
            except (SeatRefused, SpecError) as error:
                raise SeatRefused(f"Seat {index}, {shown(seat.name)}: {str(error).rstrip('.')}.") from error
        self._supplied.update({(record.id, index): player for index, player in given.items()})
        return players

    def _stored(self, seat: Seat, game: Game) -> Opponent:
        opponent = self._loaded.get((game.identity, seat))
        if opponent is not None and seat.seal is None:
            return opponent
        spec = parse_spec(seat.name) if seat.kind == "spec" else None
        kind = OPPONENTS.get(spec.name) if spec else None
        if not (kind and kind.trusted) and not trust.is_sealed(self._message(game, seat), seat.seal):
            raise SeatRefused(
                "it runs code or opens a file, and another user chose it. To run it, supply the seat again"
            )
        if spec and kind:
            _require_identity(seat, kind.identity_of(spec.parameters))  # before the file is unpickled
        elif (held := _OBJECTS.get(seat.token or "")) is None:
            raise SeatRefused("it is a Python object that this process does not hold. Supply the seat again")
        opponent = opponent or load_opponent(seat.name if spec or held is None else held.player, game)
        _require_identity(seat, opponent.identity())
        if seat.seal is not None or opponent.trusted:
            self._keep(game, seat, opponent)
        return opponent


def _require_identity(seat: Seat, identity: str | None) -> None:
    if identity != seat.identity:
        hashes = f"hash {str(identity)[:12]}, recorded {str(seat.identity)[:12]}"
        raise SeatRefused(f"its model has changed ({hashes}). Restore it, or branch the match with the new one")


def _same(seat: Seat, player: Any, game: Game) -> Opponent:
    """A supplied player, if it is the recorded one. A model may have moved, and a function changed its module."""
    opponent = load_opponent(player, game)
    _require_identity(seat, opponent.identity())
    if seat.identity is None and _own_name(str(opponent)) != _own_name(seat.name):
        raise SeatRefused(f"the supplied player is {shown(str(opponent))}. Branch the match to change a seat")
    return opponent


def _own_name(name: str) -> str:
    return name.removesuffix('")').rpartition(":")[2]
