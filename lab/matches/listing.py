"""Lists of matches."""

from collections.abc import Iterator
from typing import Any, get_args

from ...envs import SpecError, is_game_registered, load_game, registered_games
from ...envs.core.errors import one_of, shown, unknown, whole
from .match import Match, Paged
from .reader import Reader
from .records import Birth, Checkpoint, Head, Limits, Record, Setup, Standing, Status
from .store import Filter

PAGE = 200


def _placeholder(match: int, error: Exception) -> Record:
    """What a list shows for a damaged match: the error, and nothing of the game."""
    nothing = Checkpoint([], "", [], [], False)
    setup, birth = Setup("", "", 0, (), Limits(0, 0, 0), False, False), Birth(0, 0, "damaged", {}, [], nothing, 0)
    return Record(match, setup, birth, Head(Standing(0, "failed", str(error), 0), nothing, 0))


class Matches(Paged[Match]):
    """Newest first. The count and the first page are read at once, and later pages as they are reached."""

    def __init__(self, reader: Reader, game: Any, status: Any, player: Any, origin: Any, limit: Any) -> None:
        if player is not None and not (isinstance(player, str) and player.isprintable()):
            raise SpecError(f"The filter player is text, not {shown(player)}.")
        one_of("status", status, [None, *get_args(Status)])
        one_of("origin", origin, [None, "created", "branch", "recorded", "fixture", "imported"])
        most = 2**62 if limit is None else whole("limit", limit, 0, 2**62)
        exact = None if game is None or (isinstance(game, str) and game.isidentifier()) else load_game(game)
        name, identity = (exact.game_type.short_name, exact.identity) if exact else (game, None)
        interrupted = reader.interrupted() if status in ("running", "paused") else []
        self._reader, wanted = reader, Filter(name, identity, player, origin, status, interrupted)
        with reader.store.reading() as queries:
            self._length, self._filter = queries.survey(wanted, most)
            page = queries.page(self._filter, 2**62, 0, min(PAGE, most))
            if name and not page and not is_game_registered(name) and not queries.count(Filter(name), 1):
                raise unknown("game", name, registered_games())
        self._first_page = self._matches(page)

    def _matches(self, page: list[Any]) -> list[Match]:
        records = (self._reader.current(each) if isinstance(each, Record) else _placeholder(*each) for each in page)
        return [Match(self._reader, record) for record in records]

    def __len__(self) -> int:
        return self._length

    def _stretch(self, first: int, stop: int) -> Iterator[Match]:
        page = self._first_page
        yield from page[first:stop]
        skip, left = max(0, first - len(page)), stop - max(first, len(page))
        while left > 0 and page:
            with self._reader.store.reading() as queries:
                rows = queries.page(self._filter, int(page[-1].id), skip, min(PAGE, left))
            page, skip, left = self._matches(rows), 0, left - len(rows)
            yield from page
