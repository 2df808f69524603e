"""`Lab`'s methods for tournaments. They import the statistics when they run, so that matches start without them."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...envs import Game, load_game
from ...envs.core.errors import whole
from ..matches import ledger, making, transitions
from ..matches.errors import Damaged, NotFound
from ..matches.ledger import Ledger, Request
from ..matches.reader import match_number
from ..matches.seats import Roster, label

if TYPE_CHECKING:
    from .desk import Desk
    from .tournament import Tournament


def _request(key: str | None, command: str, id: str, *inputs: Any) -> tuple[Request, int]:
    number = match_number(id, "tournament")
    return Request.of(ledger.attempt_key(key), f"{command} tournament", number, *inputs), number


class TournamentCommands:
    _ledger: Ledger
    _roster: Roster

    @cached_property
    def _desk(self) -> "Desk":
        from .desk import Desk

        return Desk(self._ledger)

    def tournament(
        self,
        game: Game | str,
        competitors: Sequence[Any] | Mapping[str, Any],
        *,
        pairs: int = 100,
        seed: int | None = None,
        gauntlet: bool = False,
        opening: int | None = None,
        book: str | os.PathLike[str] | Sequence[str] | None = None,
        sprt: Any = None,
        analyses: Sequence[str] | None = None,
        attempt_key: str | None = None,
        **limits: Any,
    ) -> "Tournament":
        """A new tournament, in which every two competitors play `pairs` seat-swapped pairs of games.

        In a `gauntlet` only the first meets the others. A pair opens with a line of the chess `book`, and then
        `opening` random decisions. `sprt=(elo0, elo1)` stops at a verdict. The limits are each fixture's.
        """
        from . import plan, pools

        pools.require_outside_worker()
        game, given = load_game(game), plan.entrants(competitors)
        named = [(name, label(player)) for name, player in given]
        lines = os.fspath(book) if isinstance(book, os.PathLike) else book
        asked = game.identity, named, pairs, seed, gauntlet, opening, lines, repr(plan.sprt_of(sprt)), analyses
        request = Request.of(ledger.attempt_key(attempt_key), "tournament", *asked, making.given(limits))
        if receipt := self._desk.earlier(request):
            return receipt
        settings: dict[str, Any] = {"gauntlet": gauntlet, "opening": opening, "book": book, "sprt": sprt}
        made = plan.new_plan(self._roster, game, given, limits, pairs=pairs, seed=seed, analyses=analyses, **settings)
        self._ledger.reader.know(game)
        return self._desk.create(request, made, game)

    def run_tournament(
        self,
        id: str,
        *,
        revision: int,
        seconds: float | None = None,
        until_done: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        competitors: Sequence[Any] | Mapping[Any, Any] | None = None,
        progress: "Callable[[Tournament], None] | None" = None,
        attempt_key: str | None = None,
    ) -> "Tournament":
        """Play a ready or paused tournament for a burst of 60 `seconds`, or `until_done`.

        Fixtures go to local `workers` (by default one a core, once that pays), or to the Dask `scheduler` at an
        address. `competitors` supplies again those that the record alone may not run.
        """
        from . import pools, runner
        from .store import Entry

        pools.require_outside_worker()
        options = runner.Options.of(seconds, until_done, workers, scheduler)
        request, number = _request(attempt_key, "run", id, revision, options.seconds)
        if not isinstance(entry := self._desk.look_up(request, number), Entry):
            return entry
        transitions.require(entry.head.standing, "run", revision, "ready", "paused", what="tournament")
        return runner.Run(self._desk, self._roster, request, entry, competitors).run(options, progress)

    def pause_tournament(
        self, id: str, *, revision: int | None = None, run_revision: int | None = None, attempt_key: str | None = None
    ) -> "Tournament":
        """Pause it. With `run_revision`, that run's later fixtures do not make this stale."""
        return self._desk.halt(
            *_request(attempt_key, "pause", id, revision, run_revision), "pause", revision, run_revision
        )

    def stop_tournament(
        self, id: str, *, revision: int | None = None, run_revision: int | None = None, attempt_key: str | None = None
    ) -> "Tournament":
        """End it for good. Its results so far are kept."""
        return self._desk.halt(
            *_request(attempt_key, "stop", id, revision, run_revision), "stop", revision, run_revision
        )

    def delete_tournament(self, id: str, *, revision: int, attempt_key: str | None = None) -> None:
        """Remove one that is not running, with its fixtures. Their branches stay whole."""
        self._desk.delete(*_request(attempt_key, "delete", id, revision), revision)

    def inspect_tournament(self, id: str) -> "Tournament":
        from .tournament import Tournament

        return Tournament(self._ledger.reader, self._desk.entry(match_number(id, "tournament")))

    def tournaments(self, *, limit: int | None = None) -> "list[Tournament]":
        """This principal's tournaments, newest first. A damaged one is left out, with a warning."""
        found = []
        for number in self._desk.newest()[: None if limit is None else whole("limit", limit, 0, 2**62)]:
            try:
                found.append(self.inspect_tournament(str(number)))
            except Damaged as error:
                warnings.warn(str(error), RuntimeWarning, stacklevel=2)
            except NotFound:  # deleted meanwhile
                pass
        return found
