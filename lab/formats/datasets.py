"""Matches as arrays, for imitation and offline learning."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ...envs import Game, Parameter, SpecError
from ...envs.core.errors import listing, shown, whole
from ...envs.games.holdem.game import Holdem
from ...envs.games.holdem.rules import UNKNOWN
from ..matches import transitions
from ..matches.errors import Damaged
from ..matches.match import Match
from .datasets_arrays import Chosen, Dataset, fill

MAX_BYTES, BATCH_BYTES = 2**32, 2**26
ROW_BYTES, MATCH_BYTES = 128, 2048  # a row's small fields; a match's record, which is held until it is replayed


class _Selection:
    """The episodes to take from some matches."""

    def __init__(self, matches: Any, seat: int | None, player: str | None, unfinished: bool) -> None:
        if not isinstance(matches, Match | Iterable):
            raise SpecError(f"A dataset is made from matches, such as lab.matches(), not {shown(matches)}.")
        self.matches = [matches] if isinstance(matches, Match) else matches
        self.seat = None if seat is None else whole("seat", seat, 0, 2**20)
        self.player = None if player is None else Parameter(str).check("player", player)
        self.unfinished = Parameter(bool).check("unfinished", unfinished)
        self.left_out: Counter[str] = Counter()
        self._first: tuple[str, str] | None = None  # a match's id, and its encoding
        self._latest: Game | None = None

    def _seats(self, match: Match) -> dict[int, int]:
        """By seat, the checkpoint to start from. In a branch, a new player did not make the earlier decisions."""
        return {
            seat: 0 if self.player is None else match._record.birth.since[seat]
            for seat, name in enumerate(match.seats)
            if self.seat in (None, seat) and match.seat in (None, seat)
            if self.player in (None, name, name.partition("(")[0])
        }

    def _game(self, match: Match) -> Game:
        game = match._reader.game(match._record)
        if game is not self._latest:
            game.observation_tensor_shape()  # refuses a game that has none
            self._latest, self._first = game, self._first or (match.id, game.encoding())
            if game.encoding() != self._first[1]:
                raise SpecError(
                    f"A dataset has one encoding, but match {self._first[0]} has {shown(self._first[1])} and match "
                    f"{match.id} has {shown(game.encoding())}. Select one game, as in lab.matches(game=...)."
                )
        return game

    def _choose(self, match: Any) -> Chosen | None:
        if not isinstance(match, Match):
            raise SpecError(f"A dataset is made from matches, such as lab.matches(), not {shown(match)}.")
        if match._record.birth.origin == "damaged":
            raise Damaged(str(match.reason))
        if not (since := self._seats(match)):
            return None
        has_ended = match.status in ("completed", "truncated") or (match.outcome and match.status != "failed")
        is_fault = transitions.is_fault(match.reason)
        if is_fault or not (has_ended or self.unfinished):
            self.left_out["rules_fault" if is_fault else "unfinished"] += len(since)
            return None
        game = self._game(match)
        if isinstance(game, Holdem):  # the player saw cards that the record lacks
            cards = match._record.birth.start.chance
            for seat in [seat for seat in since if UNKNOWN in cards[2 * seat : 2 * seat + 2]]:
                self.left_out["unknown_cards"] += 1
                del since[seat]
        return Chosen(match, game, since) if since else None

    def __iter__(self) -> Iterator[tuple[Chosen, int]]:
        """Each with the most bytes that it needs."""
        for match in self.matches:
            if chosen := self._choose(match):
                game = chosen.game
                observation = game.observation_tensor_size() * np.dtype(game.observation_dtype).itemsize
                rows = match.at * (observation + game.mask_size + ROW_BYTES)
                yield chosen, rows + len(chosen.since) * observation + MATCH_BYTES

    def empty(self) -> SpecError:
        causes = listing(f"{count:,} {cause}" for cause, count in self.left_out.items())
        advice = " unfinished=True (--unfinished) takes matches without a result." * ("unfinished" in self.left_out)
        return SpecError(f"The selection has no decisions. Episodes left out: {causes}.{advice}")


def dataset(
    matches: Iterable[Match] | Match,
    *,
    seat: int | None = None,
    player: str | None = None,
    unfinished: bool = False,
    max_bytes: int = MAX_BYTES,
) -> Dataset:
    """The decisions of all seats, or of one `seat` or `player`. `unfinished` also takes matches without a result.

    A selection that could need more than `max_bytes` is refused before any of it is replayed.
    """
    selection, room = _Selection(matches, seat, player, unfinished), whole("max_bytes", max_bytes, 1, 2**62)
    group = []
    for chosen, size in selection:
        group.append(chosen)
        if (room := room - size) < 0:
            raise SpecError(
                f"The first {len(group):,} matches already need more than max_bytes, {max_bytes:,}. Select fewer, "
                "raise max_bytes, or use dataset_batches or save_minari, which hold one batch at a time."
            )
    if not group or not len(data := fill(group, selection.left_out)):
        raise selection.empty()
    return data


def dataset_batches(
    matches: Iterable[Match] | Match,
    *,
    seat: int | None = None,
    player: str | None = None,
    unfinished: bool = False,
    batch_bytes: int = BATCH_BYTES,
) -> Iterator[Dataset]:
    """`dataset` in parts of whole matches, each of about `batch_bytes`. A part's `left_out` counts up to its end."""
    selection, limit = _Selection(matches, seat, player, unfinished), whole("batch_bytes", batch_bytes, 1, 2**62)
    group: list[Chosen] = []
    used = rows = 0
    for chosen, size in selection:
        if size > max(limit, MAX_BYTES):
            raise SpecError(f"Match {chosen.match.id} alone needs {size:,} bytes. To take it, raise batch_bytes.")
        if group and used + size > limit:
            rows += len(batch := fill(group, selection.left_out))
            yield batch
            group, used = [], 0
        group.append(chosen)
        used += size
    if not group or not rows + len(batch := fill(group, selection.left_out)):
        raise selection.empty()
    yield batch
