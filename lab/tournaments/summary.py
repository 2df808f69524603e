"""From a tournament's running sums to its results."""

import dataclasses
import math
from collections.abc import Iterable

import numpy as np
from scipy import optimize
from scipy.sparse import csgraph

from ..evaluation.intervals import Interval, Sample, interval
from ..evaluation.units import Estimate
from ..process.usage import with_rates
from .counts import WHOLE, Counts, Meeting
from .ratings import ratings
from .results import Cell, Results, SprtResult, Standing, Trouble

UNRATED = Estimate(None, None, None)


def summarize(counts: Counts) -> Results:
    names, meetings = counts.names, sorted(counts.meetings.values(), key=lambda meeting: meeting.pairing)
    rated = _ratings(counts, meetings)
    order = _order(counts, meetings)
    standings = [_standing(counts, meetings, index, rank, rated[index]) for rank, index in enumerate(order, 1)]
    cells = {each.pairing[:: 1 - 2 * side]: _cell(counts, each, side) for each in meetings for side in (0, 1)}
    troubles = [
        Trouble(status, reason, None if culprit is None else names[culprit], games)
        for status, reason, culprit, games in sorted(counts.troubles, key=lambda trouble: -trouble[3])
    ]
    results = Results(
        counts.game,
        counts.unit,
        standings,
        [cells[row, column] for row in order for column in order if (row, column) in cells],
        _sprt(counts, meetings),
        sum(meeting.lead.count for meeting in meetings),
        *_by_status(counts.games),
        repeated=sum(meeting.repeated for meeting in meetings),
        endings=_commonest_first(counts.endings),
        troubles=troubles,
        notes=[],
    )
    return dataclasses.replace(results, notes=_notes(counts, results))


def _order(counts: Counts, meetings: list[Meeting]) -> list[int]:
    """Best first. A gauntlet's runner has other opponents than the rest, so it goes below those that outscored it."""
    merit = [entrant.ranked.mean for entrant in counts.entrants]
    order = sorted(range(len(merit)), key=lambda index: (merit[index] is None, -(merit[index] or 0)))
    if counts.gauntlet and len(order) > 2:
        order.remove(0)
        above = [each.pairing[1] for each in meetings if 2 * each.points[0] < each.lead.count + each.dropped]
        order.insert(max(map(order.index, above), default=-1) + 1, 0)
    return order


def _fresh_rounds(counts: Counts, meetings: Iterable[Meeting]) -> float:
    """The most that are evidence. Once a book starts over, players without randomness only repeat their games."""
    return counts.period if any(meeting.replays for meeting in meetings) else math.inf


def _by_status(games: dict[str, int]) -> tuple[int, int, int]:
    return games.get("completed", 0), games.get("incomplete", 0), games.get("failed", 0)


def _commonest_first(counter: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counter.items(), key=lambda item: (-item[1], item[0])))


def _standing(counts: Counts, meetings: list[Meeting], index: int, rank: int, rating: Estimate) -> Standing:
    entrant, own = counts.entrants[index], [meeting for meeting in meetings if index in meeting.pairing]
    raw, adjusted = Sample(), Sample()
    for meeting in own:
        scores = meeting.sides[meeting.pairing.index(index)]
        raw.merge(scores.raw)
        adjusted.merge(scores.adjusted)

    def reach(rounds: Sample, pairs: Sample) -> Interval:
        varied, dropped = any(meeting.varied for meeting in own), sum(meeting.dropped for meeting in own)
        fresh = rounds.at_most(_fresh_rounds(counts, own))
        return interval(fresh, counts.bounds, varied=varied, dropped=dropped, pooled=pairs)

    low, high, note = reach(entrant.rounds.raw, raw)
    by_equity = counts.unit.estimate(adjusted.mean, *reach(entrant.rounds.adjusted, adjusted)[:2])
    return Standing(
        rank,
        counts.names[index],
        raw.mean,
        low,
        high,
        counts.unit.estimate(raw.mean, low, high),
        by_equity if adjusted.count else None,
        rating,
        entrant.ranked.mean,
        raw.count,
        *_by_status(entrant.games),
        faults=entrant.faults,
        style={name: part / whole if whole else None for name, (part, whole) in sorted(entrant.measures.items())},
        endings=_commonest_first(entrant.endings),
        usage=dict(sorted(with_rates(entrant.usage).items())),
        decisions=entrant.decisions,
        seconds_per_decision=entrant.seconds / entrant.decisions if entrant.decisions else None,
        note=note,
    )


def _cell(counts: Counts, meeting: Meeting, side: int) -> Cell:
    def reach(sample: Sample) -> Interval:
        fresh = sample.at_most(_fresh_rounds(counts, [meeting]))
        return interval(fresh, counts.bounds, varied=meeting.varied, dropped=meeting.dropped, pooled=sample)

    raw, adjusted, los = meeting.sides[side].raw, meeting.sides[side].adjusted, _superiority(counts, meeting)
    low, high, note = reach(raw)
    return Cell(
        name=counts.names[meeting.pairing[side]],
        opponent=counts.names[meeting.pairing[1 - side]],
        mean=raw.mean,
        low=low,
        high=high,
        score=counts.unit.estimate(raw.mean, low, high),
        adjusted=counts.unit.estimate(adjusted.mean, *reach(adjusted)[:2]) if adjusted.count else None,
        pairs=raw.count,
        unfinished=meeting.dropped,
        bins=meeting.bins[:: 1 - 2 * side] if counts.unit.is_elo else None,
        los=1 - los if side and los is not None else los,
        repeated=meeting.repeated,
        note=note,
    )


def _superiority(counts: Counts, meeting: Meeting) -> float | None:
    """The confidence at which the interval of side 0's lead just reaches zero, so that the two never disagree.

    With many pairs, all complete, it is the testers' normal probability of the lead over its standard error.
    """
    lead, span = meeting.lead.at_most(_fresh_rounds(counts, [meeting])), counts.bounds[1] - counts.bounds[0]
    if lead.count < 2 or not meeting.varied:
        return None

    def clearance(tail: float) -> float:
        low, high, _ = interval(
            lead, (-span, span), varied=True, dropped=meeting.dropped, pooled=meeting.lead, tail=tail
        )
        return (low or 0.0) if lead.total > 0 else -(high or 0.0)

    least, most = 1e-9, 0.5
    if clearance(most) <= 0:
        return 0.5
    tail = least if clearance(least) >= 0 else float(optimize.brentq(clearance, least, most))
    return 1 - tail if lead.total > 0 else tail


def _ratings(counts: Counts, meetings: list[Meeting]) -> list[Estimate]:
    size, rounds = len(counts.names), counts.rounds
    points, undecided = np.zeros((size, size)), np.zeros((size, size))
    for meeting in meetings:
        (first, second), (fewest, most) = meeting.pairing, meeting.points
        points[first, second], points[second, first] = fewest, meeting.lead.count + meeting.dropped - most
        undecided[first, second] = undecided[second, first] = most - fewest
    # Those without a decided game have no rating, and nobody has one until the rest are linked.
    known = np.flatnonzero((points + points.T).any(axis=1))
    among = np.ix_(known, known)
    if not len(known) or csgraph.connected_components(points[among], directed=False)[0] > 1:
        return [UNRATED] * size
    covariance, fresh = None, int(min(rounds, _fresh_rounds(counts, meetings)))
    if fresh > 1 and any(meeting.varied for meeting in meetings):
        scatter = np.array(counts.point_products) - np.outer(counts.point_sums, counts.point_sums) / rounds
        covariance = scatter[among] / (fresh - 1) * (rounds + counts.in_round / len(meetings))
    found = dict(zip(known.tolist(), ratings(points[among], undecided[among], covariance, fresh), strict=True))
    return [found.get(index, UNRATED) for index in range(size)]


def _sprt(counts: Counts, meetings: list[Meeting]) -> SprtResult | None:
    if not (test := counts.sprt):
        return None
    llr, (name, opponent) = test.llr(meetings[0].worst) if meetings else 0.0, counts.names
    return SprtResult(name, opponent, test.elo0, test.elo1, test.alpha, test.beta, llr, *test.bounds(), counts.verdict)


def _notes(counts: Counts, results: Results) -> list[str]:
    notes = []
    if results.incomplete or results.failed:
        notes.append(
            "Means leave out unfinished pairs, and their intervals allow for any result of those. "
            "Ranks count an unfinished game as forfeited by whoever caused it, or else as the worst result for both."
        )
    for standing in results.standings:
        if standing.faults:
            notes.append(
                f"{standing.name} left {standing.faults:,} of its games unfinished, and is ranked as losing them."
            )
    if undecided := sum(trouble.games for trouble in results.troubles if trouble.name is None):
        notes.append(
            f"Nobody is to blame for {undecided:,} of the unfinished games. A player may stall when it is losing, "
            "so trust a rank or a rating only as far as its interval goes."
        )
    if results.repeated:
        notes.append(f"At least {results.repeated:,} of the games repeated an earlier one, move for move.")
    if any(meeting.replays for meeting in counts.meetings.values()):
        notes.append(
            f"Games were replayed when the book started over, so intervals count {counts.period:,} rounds, and an SPRT "
            "gives no verdict from then on. Use a longer book, or an opening."
        )
    if counts.gauntlet and len(counts.names) > 2:
        notes.append(
            f"{counts.names[0]} met other opponents than the rest, so its mean cannot be compared with theirs. "
            "It is ranked below those that outscored it."
        )
    parts: list[Standing | Cell] = [*results.standings, *results.cross_table]
    notes += dict.fromkeys(part.note for part in parts if part.note and "unfinished" not in part.note)
    if any(cell.bins and cell.pairs and cell.bins[WHOLE] == cell.pairs for cell in results.cross_table):
        notes.append(
            "A perfect score has no finite Elo. Ratings add one tied pair to each pairing, so may understate it."
        )
    return notes
