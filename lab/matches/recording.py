"""Storing environments' episodes as matches."""

import warnings
from collections.abc import Iterable
from typing import Any

import gymnasium

from ...envs import SpecError
from ...envs.core.errors import shown, whole
from ...envs.kernels import book
from ...envs.kernels.streams import below, draw
from ...envs.tables import STOP_REASONS, Tables
from . import transitions
from .draft import Draft, default_limits, new_setup
from .ledger import Ledger, Request, attempt_key
from .records import Outcome, Seat, Setup
from .seats import Roster

AGENT = Seat("agent", "external")


def innermost(env: Any) -> Any:
    """The gamelab environment inside other libraries' wrappers."""
    inner = getattr(env, "unwrapped", env)
    if not isinstance(getattr(inner, "tables", None), Tables):
        raise SpecError(f"This needs one of gamelab's environments, not {shown(env)}.")
    return inner


def warn_of_time_limit(env: Any) -> None:
    """The game goes on underneath Gymnasium's `TimeLimit`, and the next reset abandons it."""
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, gymnasium.wrappers.TimeLimit):
            message = "Episodes that TimeLimit cuts off are not recorded. Give the environment max_steps instead."
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        env = env.env


class Recorder:
    """An environment calls it with the tables whose episodes have just ended. They are durable before it returns."""

    def __init__(self, ledger: Ledger, roster: Roster, env: Any, every: int) -> None:
        self._ledger, self._every, self._seen = ledger, whole("every", every, 1, 2**30), 0
        self._tables: Tables = env.tables
        self._versus, game = getattr(env, "versus", None), self._tables.game
        players = zip(self._versus.players, self._versus.opponents, strict=True) if self._versus else ()
        self._opponents = [roster.seat(player, game, loaded) for player, loaded in players]
        self._setups: dict[tuple[int, int], Setup] = {}
        self._roster = roster
        self._unstored: list[tuple[Request, Draft]] = []
        ledger.reader.know(game)

    def _wanted(self) -> bool:
        """One episode of each `every`, at a place that varies, so that the choice does not follow the seat rotation."""
        block, place = divmod(self._seen, self._every)
        if place == 0:
            self._chosen = below(draw(0, block), self._every) if block and self._every > 1 else 0
        self._seen += 1
        return place == self._chosen

    def _setup(self, index: int) -> Setup:
        versus, game = self._versus, self._tables.game
        lineup = (int(versus.seats[index]), int(versus.opponent_at(index))) if versus else (0, 0)
        if lineup not in self._setups:
            seats = (
                self._opponents[lineup[1]] if versus and s != lineup[0] else AGENT for s in range(game.num_players())
            )
            limits = default_limits(game)
            most = (
                max(limits.decisions, int(self._tables.setup[book.MAX_STEPS])) + 1
            )  # the environment does the cutting
            self._setups[lineup] = new_setup(game, seats, limits.but(decisions=most))
        return self._setups[lineup]

    def _draft(self, index: int, previous: bool) -> Draft:
        tables, episode = self._tables, self._tables.episode(index, previous=previous)
        draft = Draft.new(
            tables.game,
            self._setup(index),
            tables.seed,
            episode.actions,
            episode=episode.number,
            origin="recorded",
            source={"environment": index, "episode": episode.number % (1 << book.TABLE_SHIFT)},
            choices=tables.choices(index),
        )
        if episode.status in (book.TRUNCATED, book.LEFT) and draft.standing.status == "ready":
            draft.standing = transitions.become(draft.standing, "truncated", STOP_REASONS[episode.status])
        elif episode.status == book.FORFEITED:
            reason = STOP_REASONS[book.FORFEITED]
            failed = transitions.become(draft.standing, "failed", f"seat {episode.turn} failed: {reason}", episode.turn)
            draft.standing = failed.but(
                outcome=Outcome(reason, tables.forfeit_returns(draft.head.latest.returns, episode.turn))
            )
        self._roster.adopt(draft, range(tables.seats))
        return draft

    def __call__(self, ended: Iterable[int], previous: bool) -> None:
        """Episodes that a failed commit leaves behind go with the next one, under their own attempt keys."""
        drafts = [self._draft(index, previous) for index in ended if self._wanted()]
        self._unstored += ((Request.of(attempt_key(None), "record"), draft) for draft in drafts)
        self._ledger.commit(self._unstored)
        self._unstored = []
