"""Adding a tournament's pairs up, in schedule order."""

import copy
from collections.abc import Container, Sequence
from typing import Self

import msgspec

from ...envs import Game, SpecError
from ..evaluation.intervals import Bounds
from ..evaluation.schedule import Pairing, seatings
from ..evaluation.units import unit_of
from ..process.usage import Usage, summed
from .counts import WHOLE, Counts, Entrant, Meeting, Turnout
from .measures import Played
from .results import Results
from .sprt import Sprt, Verdict

REMEMBERED = 4096  # fingerprints, shared among the pairings
MAX_REASONS, REASON_LENGTH, OTHER = 100, 300, "other reasons"
Seated = list[tuple[Played, tuple[int, ...]]]  # each game of a pair, with the side in each seat


class Tally:
    def __init__(
        self, game: Game, names: Sequence[str], sprt: Sprt | None = None, *, gauntlet: bool = False, period: int = 0
    ) -> None:
        unit, size = unit_of(game), len(names)
        if sprt and size != 2:
            raise SpecError(f"An SPRT compares two competitors, not {size}.")
        if sprt and not unit.is_elo:
            raise SpecError(f"An SPRT tests Elo, so it needs a two-player game of wins, draws and losses, not {game}.")
        bounds = float(game.min_utility()), float(game.max_utility())
        entrants, turnouts = [Entrant() for _ in names], [Turnout() for _ in names]
        sums, products = [0.0] * size, [[0.0] * size for _ in names]
        fields = str(game), [*names], game.num_players(), bounds, unit, sprt, entrants, turnouts, sums, products
        self._adopt(Counts(*fields, gauntlet=gauntlet, period=period))

    def _adopt(self, counts: Counts) -> None:
        self._counts, self._seatings = counts, seatings(counts.seats)
        size = len(counts.names)
        self._remembered = max(8, 2 * REMEMBERED // max(2, size * (size - 1)))

    def encode(self) -> bytes:
        return msgspec.json.encode(self._counts, order="deterministic")

    @classmethod
    def decode(cls, data: bytes) -> Self:
        tally = cls.__new__(cls)
        tally._adopt(msgspec.json.decode(data, type=Counts))
        return tally

    def verdict(self) -> Verdict | None:
        """The hypothesis that the SPRT has accepted, if it has stopped."""
        return self._counts.verdict

    def results(self) -> Results:
        from .summary import summarize  # only now, as it imports SciPy's solvers

        counts = self._counts
        if counts.in_round and counts.in_round == len(counts.meetings):
            counts = copy.copy(counts)  # the meetings, which are most of it, do not change
            for name in "entrants", "point_sums", "point_products":
                setattr(counts, name, copy.deepcopy(getattr(counts, name)))
            _close_round(counts)
        return summarize(counts)

    def add(self, pairing: Pairing, games: Sequence[Played]) -> None:
        """Count the next pair of the schedule. Its games are in the order of `seatings`."""
        counts, key = self._counts, f"{pairing[0]}-{pairing[1]}"
        seated = list(zip(games, self._seatings, strict=True))
        meeting = counts.meetings.get(key) or counts.meetings.setdefault(key, Meeting((pairing[0], pairing[1])))
        if meeting.lead.count + meeting.dropped > counts.rounds:
            _close_round(counts)
        counts.in_round += 1
        for number, (game, sides) in enumerate(seated):
            _count_game(counts, game, [pairing[side] for side in sides])
            if game.status == "completed":
                self._count_repeat(meeting, game.fingerprint + number)
        complete = all(game.status == "completed" for game in games)
        fewest, most = (self._add_complete if complete else self._add_unfinished)(meeting, seated)
        meeting.points = meeting.points[0] + fewest, meeting.points[1] + most
        counts.turnouts[pairing[0]].points += (fewest + most) / 2
        counts.turnouts[pairing[1]].points += 1 - (fewest + most) / 2
        if counts.unit.is_elo:
            meeting.bins[round(WHOLE * fewest)] += complete
            meeting.worst[round(WHOLE * fewest)] += 1
            meeting.best[round(WHOLE * most)] += 1
        # One pair of games, however often it is repeated, is no evidence. Nor is a book that is played again.
        if counts.sprt and not (counts.verdict or meeting.replays) and (meeting.varied or meeting.dropped):
            counts.verdict = counts.sprt.verdict(meeting.worst, meeting.best)

    def spend(self, competitor: int, usage: Usage) -> None:
        """Count what was used in a pair that has not ended."""
        entrant = self._counts.entrants[competitor]
        entrant.usage = summed([entrant.usage, usage])

    def _count_repeat(self, meeting: Meeting, fingerprint: int) -> None:
        rounds, period = self._counts.rounds, self._counts.period
        if 0 < period <= rounds and (rounds % period + 1) * len(self._seatings) <= self._remembered:
            meeting.replays = meeting.replays is not False and fingerprint in meeting.seen
        if fingerprint in meeting.seen:
            meeting.repeated += 1
        elif len(meeting.seen) < self._remembered:
            meeting.seen.add(fingerprint)

    def _add_complete(self, meeting: Meeting, seated: Seated) -> tuple[float, float]:
        """Return side 0's share of the pair's point, twice."""
        counts, fingerprints = self._counts, [game.fingerprint for game, _ in seated]
        raw = _means([(game.returns, sides) for game, sides in seated])
        adjusted = _means([(game.adjusted, sides) for game, sides in seated]) if seated[0][0].adjusted else None
        for side, index in enumerate(meeting.pairing):
            counts.entrants[index].ranked.add(raw[side])
            for scores in meeting.sides[side], counts.turnouts[index].scores:
                scores.raw.add(raw[side])
                if adjusted:
                    scores.adjusted.add(adjusted[side])
        meeting.lead.add(raw[0] - raw[1])
        meeting.first = meeting.first or fingerprints
        meeting.varied |= fingerprints != meeting.first
        return (_share(raw, counts.bounds),) * 2

    def _add_unfinished(self, meeting: Meeting, seated: Seated) -> tuple[float, float]:
        """Return the least and the most that side 0 may have earned of the pair's point."""
        bounds = self._counts.bounds

        def forfeited(otherwise: Container[int]) -> tuple[float, float]:
            """The means if whoever is to blame for a game loses all that it can; with nobody, the sides `otherwise`."""
            games = []
            for game, sides in seated:
                losers = otherwise if game.blame is None else [sides[game.blame]]
                games.append((game.returns or [bounds[side not in losers] for side in sides], sides))
            return _means(games)

        meeting.dropped += 1
        for index, mean in zip(meeting.pairing, forfeited([0, 1]), strict=True):
            self._counts.entrants[index].ranked.add(mean)
        return _share(forfeited([0]), bounds), _share(forfeited([1]), bounds)


def _means(games: list[tuple[list[float], tuple[int, ...]]]) -> tuple[float, float]:
    """Each side's mean over the seats that it held, which are half of them."""
    totals, held = [0.0, 0.0], len(games) * len(games[0][1]) // 2
    for returns, sides in games:
        for value, side in zip(returns, sides, strict=True):
            totals[side] += value
    return totals[0] / held, totals[1] / held


def _share(means: tuple[float, float], bounds: Bounds) -> float:
    """Side 0's part of a pair's point: from 0 to 1, in step with its lead. In chess it is the usual score."""
    return 0.5 + (means[0] - means[1]) / (2 * (bounds[1] - bounds[0]) or 1)


def _bump(counter: dict[str, int], key: str) -> None:
    key = key if key in counter or len(counter) < MAX_REASONS else OTHER
    counter[key] = counter.get(key, 0) + 1


def _count_game(counts: Counts, game: Played, players: list[int]) -> None:
    """Everything but its result. `players` has the competitor in each seat."""
    reason, entrants = game.reason[:REASON_LENGTH], [counts.entrants[index] for index in players]
    holders: list[Counts | Entrant] = [counts, *(counts.entrants[index] for index in set(players))]
    for holder in holders:
        _bump(holder.games, game.status)
        if game.status == "completed":
            _bump(holder.endings, reason)
    if game.status != "completed":
        _count_trouble(counts, game.status, reason, None if game.blame is None else players[game.blame])
    for entrant, seconds in zip(entrants, game.seconds, strict=False):
        entrant.seconds += seconds
    for entrant, decisions in zip(entrants, game.decisions, strict=False):
        entrant.decisions += decisions
    for entrant, measures in zip(entrants, game.measures, strict=False):
        for name, (times, chances) in measures.items():
            before = entrant.measures.get(name, (0, 0))
            entrant.measures[name] = before[0] + times, before[1] + chances
    for entrant, usage in zip(entrants, game.usage, strict=False):
        entrant.usage = summed([entrant.usage, usage])


def _count_trouble(counts: Counts, status: str, reason: str, culprit: int | None) -> None:
    if culprit is not None:
        counts.entrants[culprit].faults += 1
    known = [trouble[:3] for trouble in counts.troubles]
    if (status, reason, culprit) not in known and len(known) >= MAX_REASONS:
        reason = OTHER
    if (status, reason, culprit) in known:
        at = known.index((status, reason, culprit))
        counts.troubles[at] = status, reason, culprit, counts.troubles[at][3] + 1
    else:
        counts.troubles.append((status, reason, culprit, 1))


def _close_round(counts: Counts) -> None:
    points = [turnout.points for turnout in counts.turnouts]
    for index, (entrant, turnout) in enumerate(zip(counts.entrants, counts.turnouts, strict=True)):
        scores = turnout.scores
        for sample, mean in (entrant.rounds.raw, scores.raw.mean), (entrant.rounds.adjusted, scores.adjusted.mean):
            if mean is not None:
                sample.add(mean)
        counts.point_sums[index] += turnout.points
        products = zip(counts.point_products[index], points, strict=True)
        counts.point_products[index] = [before + turnout.points * other for before, other in products]
    counts.turnouts = [Turnout() for _ in points]
    counts.rounds, counts.in_round = counts.rounds + 1, 0
