"""What a tournament is given once, and the schedule that follows from it."""

import functools
import time
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec

from ...envs import Game, SpecError
from ...envs.core.errors import one_of, shown, unknown, whole
from ...envs.core.seeds import checked_seed
from ...envs.formula import shortened
from ..evaluation import schedule
from ..matches.draft import chosen_limits, default_limits, new_setup
from ..matches.ledger import checked_name
from ..matches.records import Setup, Stored
from ..matches.seats import Roster
from .analyses import chosen
from .books import Opening, read_book
from .sprt import Sprt
from .tally import Tally

MAX_COMPETITORS, MAX_FIXTURES, MAX_OPENING, NAME_LENGTH = 128, 10_000_000, 1000, 190


class Slot(NamedTuple):
    """A place in the schedule."""

    round: int
    pairing: int  # an index into the round's pairings
    lineup: tuple[int, ...]  # the competitor in each seat


@functools.lru_cache(maxsize=16)
def _round(competitors: int, gauntlet: bool, seats: int) -> tuple[list[schedule.Pairing], list[tuple[int, ...]]]:
    return schedule.pairings(competitors, gauntlet=gauntlet), schedule.seatings(seats)


class Plan(Stored, frozen=True):
    setup: Setup  # its seats are the competitors
    names: Annotated[tuple[str, ...], msgspec.Meta(min_length=2, max_length=MAX_COMPETITORS)]
    seats: Annotated[int, msgspec.Meta(ge=1, le=1000)]  # in a game
    seed: int
    pairs: Annotated[int, msgspec.Meta(ge=1, le=MAX_FIXTURES)]  # for each pairing
    gauntlet: bool
    opening: Annotated[int, msgspec.Meta(ge=0, le=MAX_OPENING)]  # random decisions, after the book's
    book: tuple[Opening, ...]  # rounds take them in turn
    sprt: Sprt | None
    analyses: tuple[str, ...]
    title: str  # the game's spec, with only the parameters that were given
    created: int  # Unix time

    @property
    def pairings(self) -> list[schedule.Pairing]:
        return _round(len(self.names), self.gauntlet, self.seats)[0]

    @property
    def pair_size(self) -> int:
        return len(_round(len(self.names), self.gauntlet, self.seats)[1])

    @property
    def total(self) -> int:
        """The number of fixtures."""
        return self.pairs * len(self.pairings) * self.pair_size

    def slot(self, number: int) -> Slot:
        pairings, seatings = _round(len(self.names), self.gauntlet, self.seats)
        pair, game = divmod(number, len(seatings))
        round_number, index = divmod(pair, len(pairings))
        return Slot(round_number, index, tuple([pairings[index][side] for side in seatings[game]]))

    def count_before(self, number: int, pairings: Sequence[int] | None) -> int:
        """How many of the first `number` fixtures belong to these pairings, by default to any."""
        if pairings is None:
            return number
        size = self.pair_size
        rounds, rest = divmod(number, len(self.pairings) * size)
        return sum(rounds * size + min(size, max(0, rest - pairing * size)) for pairing in pairings)

    def empty_tally(self, game: Game) -> Tally:
        return Tally(game, self.names, self.sprt, gauntlet=self.gauntlet, period=0 if self.opening else len(self.book))

    def line(self, round_number: int) -> Opening | None:
        return self.book[round_number % len(self.book)] if self.book else None


def entrants(competitors: Any) -> list[tuple[str | None, Any]]:
    """Each competitor with the name that it was given, if any."""
    if not isinstance(competitors, list | tuple | Mapping) or not 2 <= len(competitors) <= MAX_COMPETITORS:
        raise SpecError(
            f"competitors must be 2 to {MAX_COMPETITORS} players, in a list or by name, not {shown(competitors)}."
        )
    if isinstance(competitors, Mapping):
        return [(checked_name("A competitor's name", name), player) for name, player in competitors.items()]
    return [(None, player) for player in competitors]


def _names(given: list[tuple[str | None, Any]], setup: Setup) -> tuple[str, ...]:
    """An unnamed competitor goes by its spec as it was typed, or by its function's name. A second one gets a number."""
    names: list[str] = []
    for (name, player), seat in zip(given, setup.seats, strict=True):
        text = player if isinstance(player, str) else str(getattr(player, "__name__", seat.name))
        stem = name = name or " ".join(shortened(text).split())[:NAME_LENGTH]
        count = 1
        while name in names:
            name = f"{stem} #{(count := count + 1)}"
        names.append(name)
    return tuple(names)


def sprt_of(given: Any) -> Sprt | None:
    if given is None or isinstance(given, Sprt):
        return given
    if isinstance(given, list | tuple) and len(given) in (2, 4):
        return Sprt(*given)
    if not isinstance(given, Mapping):
        raise SpecError(f"sprt is (elo0, elo1), (elo0, elo1, alpha, beta), or a dict of them, not {shown(given)}.")
    for key in given.keys() - Sprt.__struct_fields__:
        raise unknown("sprt setting", key, Sprt.__struct_fields__)
    return Sprt(**given)


def new_plan(
    roster: Roster,
    game: Game,
    given: list[tuple[str | None, Any]],
    limits: Mapping[str, Any],
    *,
    pairs: int,
    seed: int | None,
    gauntlet: bool,
    opening: int | None,
    book: Any,
    sprt: Any,
    analyses: Sequence[str] | None,
) -> Plan:
    """The size is checked before any player is loaded or any book is read."""
    seed, gauntlet = checked_seed(seed), bool(one_of("gauntlet", gauntlet, [False, True]))
    pairs, seats = whole("pairs", pairs, 1, MAX_FIXTURES), game.num_players()
    pairings, seatings = _round(len(given), gauntlet, seats)
    if (total := pairs * len(pairings) * len(seatings)) > MAX_FIXTURES:
        raise SpecError(f"This schedule has {total:,} games, and the limit is {MAX_FIXTURES:,}. Ask for fewer pairs.")
    usual = game.opening_length() if book is None else 0
    opening = usual if opening is None else whole("opening", opening, 0, MAX_OPENING)
    shows = chosen(analyses)
    test, bounds = sprt_of(sprt), chosen_limits(default_limits(game), limits)
    setup = new_setup(game, (roster.seat(player, game) for _, player in given), bounds)
    lines = () if book is None else read_book(book, game, seed, pairs)
    return Plan(
        setup,
        _names(given, setup),
        seats,
        seed,
        pairs,
        gauntlet,
        opening,
        lines,
        test,
        shows,
        str(game),
        int(time.time()),
    )
