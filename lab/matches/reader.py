"""Reading matches: their records, their steps, and their games rebuilt under the rules. Nothing here writes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from ...envs import Game, GamelabError, SpecError, State, is_game_registered
from ...envs.core.errors import is_integer, listing, shown
from ...envs.core.registry import GAMES, load_stored_game
from . import lease, transitions
from .bookmarks import Bookmarks
from .errors import Damaged, NotFound, RulesUnavailable
from .playout import Playout
from .records import Checkpoint, Record, Setup, Step, unpack
from .store import Queries, Store

KEPT_PLAYOUTS = 64


class Runnable(Protocol):
    """The record of a match or a tournament. Its head has a standing and a worker."""

    @property
    def id(self) -> int: ...
    @property
    def head(self) -> Any: ...
    def but(self, **changes: Any) -> Self: ...


R = TypeVar("R", bound=Runnable)


def match_number(match: Any, what: str = "match") -> int:
    """The row id behind a match's id."""
    text = getattr(match, "id", match)
    text = str(text) if not isinstance(text, str) and is_integer(text) and abs(text) < 10**18 else text
    if not (isinstance(text, str) and text.isascii() and text.isdecimal() and len(text) <= 18):
        raise NotFound(f"There is no {what} {shown(text)}. A {what}'s id is a number such as '12'.")
    return int(text)


class Reader:
    def __init__(self, path: Path, principal: str) -> None:
        self.path, self.principal, self.store = path, principal, Store(path, principal)
        self._unregistered: dict[str, Game] = {}
        self._playouts: OrderedDict[int, tuple[Any, Playout]] = OrderedDict()
        self._lock = threading.Lock()
        self.bookmarks = Bookmarks()

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.path, self.principal)

    def as_shown(self, record: R) -> R:
        """A running match whose worker is gone is paused. The answer holds only if the match has not since changed."""
        head = record.head
        if head.standing.status != "running" or (head.worker and lease.is_held(self.path, head.worker.lease)):
            return record
        return record.but(head=head.but(standing=transitions.interrupted(head.standing)))

    def current(self, record: R, read: Callable[[Queries, int], Any] = Queries.record) -> R:
        """`as_shown`, for a record read outside a write lock: a worker that has just finished did not die."""
        while (shown_record := self.as_shown(record)) is not record:
            with self.store.reading() as queries:
                again = read(queries, record.id)
            if again.head.standing == record.head.standing:
                return shown_record
            record = again
        return record

    def record(self, match: Any) -> Record:
        with self.store.reading() as queries:
            record = queries.record(match_number(match))
        return self.current(record)

    def steps(self, match: int, first: int, stop: int) -> Iterator[Step]:
        for chunk in self.store.chunks(match, first, stop):
            yield from unpack(match, chunk)[max(0, first - chunk.first) : stop - chunk.first]

    def checkpoint(self, record: Record, at: int) -> Checkpoint:
        return next(self.steps(record.id, at - 1, at)).after if at else record.birth.start

    # The rules.

    def know(self, game: Game) -> None:
        """Keep a game that its spec could not load, or whose errors are better than those of a loaded one."""
        name = game.game_type.short_name
        if game.undeclared:
            raise SpecError(
                f"A record holds a game's spec, which lacks {listing(game.undeclared)}. Declare that in the "
                f"parameter_specification of {type(game).__name__}, and pass it on to Game.__init__."
            )
        if game.names_its_file or not is_game_registered(name):
            self._unregistered[game.identity] = game
        elif type(game) is not GAMES.get(name):
            raise SpecError(
                f"A record names its game, and {name!r} is registered to another class than this "
                f"{type(game).__name__}. Give it a name of its own, or register it."
            )

    def game(self, record: Record) -> Game:
        return self.rules(record.setup, f"Match {record.id}")

    def rules(self, setup: Setup, title: str) -> Game:
        advice = "It can be shown, but not verified, continued or branched."
        try:
            game = self._unregistered.get(setup.game) or load_stored_game(setup.game)
        except GamelabError as error:
            raise RulesUnavailable(f"{title}'s game cannot be loaded. {error} {advice}") from error
        if game.game_type.version != setup.version:
            versions = f"version {setup.version} of {setup.name}, and version {game.game_type.version} is installed"
            raise RulesUnavailable(f"{title} was played under {versions}. {advice}")
        return game

    def start(self, record: Record) -> Playout:
        playout = Playout(self.game(record), record.birth.seed, record.birth.episode)
        playout.begin(record)
        return playout

    def advance(
        self, record: Record, playout: Playout, stop: int, steps: Iterable[Step] | None = None
    ) -> Iterator[Step]:
        """Follow the record up to decision `stop`, yielding each step once the rules have confirmed it.

        `steps` are those of a record that is not stored.
        """
        for step in self.steps(record.id, playout.decisions, stop) if steps is None else steps:
            playout.follow(record, step)
            yield step
        standing = record.head.standing
        if stop == standing.decisions:
            ending, completed = playout.state.terminal_reason(), standing.status == "completed"
            forfeited = standing.status == "failed" and standing.outcome  # as an environment can, after the rules' end
            agrees = standing.reason == ending is not None if completed else ending is None or forfeited
            if transitions.is_fault(ending):  # its words name a file only where the game was read from one
                agrees = standing.status == "stopped" and transitions.is_fault(standing.reason)
            if record.head.latest != playout.latest or not agrees:
                raise Damaged(f"Match {record.id} is damaged: its result is not what its decisions lead to.", stop)

    def playout(
        self, record: Record, at: int, resumed: Playout | None = None, steps: Iterable[Step] | None = None
    ) -> Playout:
        """The game after `at` decisions."""
        playout = resumed or self.start(record)
        for _ in self.advance(record, playout, at, steps):
            pass
        return playout

    # Steps are only ever added, so a game that was played up to some decision stays good.

    def borrow(self, record: Record) -> Playout:
        """The game at the record's head, which the caller may change."""
        with self._lock:
            birth, kept = self._playouts.pop(record.id, (None, None))
        count = record.head.standing.decisions
        usable = kept and birth == record.birth and kept.decisions <= count and kept.game is self.game(record)
        return self.playout(record, count, kept if usable else None)

    def kept_state(self, record: Record, at: int) -> State | None:
        """A copy of the game after `at` decisions, if it is at hand."""
        with self._lock:
            birth, kept = self._playouts.get(record.id, (None, None))
            return kept.state.clone() if kept and kept.decisions == at and birth == record.birth else None

    def give_back(self, record: Record, playout: Playout) -> None:
        """Keep a game whose every decision is stored, so that the next command need not replay it."""
        if playout.decisions == record.head.standing.decisions:
            with self._lock:
                self._playouts[record.id] = record.birth, playout
                if len(self._playouts) > KEPT_PLAYOUTS:
                    self._playouts.popitem(last=False)

    def interrupted(self) -> list[int]:
        with self.store.reading() as queries:
            records = [record for match in queries.running() if (record := _unless_damaged(queries, match))]
        return [record.id for record in records if self.current(record).head.standing.status == "paused"]


def _unless_damaged(queries: Queries, match: int) -> Record | None:
    try:
        return queries.record(match)
    except Damaged:
        return None
