"""The `predictor` opponent.

Each *context* picks earlier rounds as precedents, and forecasts that the other seat will move as it did in them. The
forecasts are mixed by how well each has done lately. A set of rounds is one word, in which bit n is the round n + 1
rounds ago. So the player looks back 64 rounds, and counting them takes one instruction.
"""

from typing import Any

import numpy as np

from ...games.matrix import rules
from ...kernels.bits import as_float, as_word, popcount
from ...kernels.jit import rule
from ...kernels.row import COUNT, PLAYER, Row, fill
from .learning import BestResponder, add_regrets, best_response

# Contexts whose precedents had the same run-up as this round: so many of its own moves, and of the other seat's.
RUN_UPS = (0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (2, 2), (0, 4), (4, 4), (0, 8), (0, 16)
LONGEST = max(map(max, RUN_UPS))
LEARNER = len(RUN_UPS)  # one more, which expects the other seat to play what would have paid it best so far
CONTEXTS = LEARNER + 1
PRIOR = 0.5  # a forecast counts this many rounds of uniform play along with its precedents
SHARE = 0.002  # trust that every context keeps, so that it can take over when the other seat changes its ways

# The summary: each context's trust, as float bits, and its precedents; then a part for itself and one for the other.
TRUST, PRECEDENTS, OWN = 0, CONTEXTS, 2 * CONTEXTS
# A part: for each length, the rounds whose run-up of that length was like this one's; for each action, its rounds.
# The other seat's goes on with its regrets.
ALIKE, PLAYED = 0, LONGEST + 1


@rule
def _their_part(params: Row) -> int:
    return OWN + PLAYED + params[rules.WIDEST]


@rule
def _vote(summary: Row, context: int) -> float:
    """What each of a context's precedents adds to the mixed forecast."""
    return (as_float(summary[TRUST + context]) + SHARE) / (popcount(summary[PRECEDENTS + context]) + PRIOR)


@rule
def _judge(summary: Row, rounds: int, actions: int) -> None:
    """Bayes' rule: trust each context by the chance that it gave to the move of these rounds."""
    total = 0.0
    for context in range(CONTEXTS):
        trust = _vote(summary, context) * (popcount(summary[PRECEDENTS + context] & rounds) + PRIOR / actions)
        summary[TRUST + context] = as_word(trust)
        total += trust
    for context in range(CONTEXTS):
        summary[TRUST + context] = as_word(as_float(summary[TRUST + context]) / total)


@rule
def _record(part: Row, actions: int, played: int) -> None:
    for length in range(LONGEST, 0, -1):
        part[ALIKE + length] = part[ALIKE + length - 1] & part[PLAYED + played]
    part[ALIKE] = part[ALIKE] << 1 | 1
    for action in range(actions):
        part[PLAYED + action] = part[PLAYED + action] << 1 | (action == played)


@rule
def _rounds_of_best(part: Row, regrets: Row, actions: int) -> int:
    best, rounds = -np.inf, 0
    for action in range(actions):
        if as_float(regrets[action]) > best:
            best, rounds = as_float(regrets[action]), 0
        if as_float(regrets[action]) == best:
            rounds |= part[PLAYED + action]
    return rounds


@rule
def learn_patterns(summary: Any, params: Row, settings: Any, seat: int, step: Row) -> None:
    own, theirs, replies = summary[OWN:], summary[_their_part(params) :], params[rules.SIZES + 1 - seat]
    regrets = theirs[PLAYED + params[rules.WIDEST] :]
    _judge(summary, theirs[PLAYED + step[1 - seat]], replies)
    _record(own, params[rules.SIZES + seat], step[seat])
    _record(theirs, replies, step[1 - seat])
    add_regrets(regrets, params, settings, 1 - seat, step)
    for context, (own_length, their_length) in enumerate(RUN_UPS):
        summary[PRECEDENTS + context] = own[ALIKE + own_length] & theirs[ALIKE + their_length]
    summary[PRECEDENTS + LEARNER] = _rounds_of_best(theirs, regrets, replies)


@rule
def _forecast(summary: Row, rounds: int) -> float:
    """The weight that the mixed forecast gives to the move of these rounds."""
    weight = 0.0
    for context in range(CONTEXTS):
        weight += _vote(summary, context) * popcount(summary[PRECEDENTS + context] & rounds)
    return weight


@rule
def answer_forecast(row: Row, params: Row, settings: Any, scratch: Any, key: int) -> tuple[int, float]:
    seat, theirs = row[PLAYER], scratch[_their_part(params) :]
    values = theirs[PLAYED + params[rules.WIDEST] :]  # over the regrets, which this copy of the summary can spare
    fill(values, 0, row[COUNT], 0)
    for reply in range(params[rules.SIZES + 1 - seat]):
        if theirs[PLAYED + reply]:
            weight = _forecast(scratch, theirs[PLAYED + reply])
            for action in range(row[COUNT]):
                cell = action * params[rules.STRIDES + seat] + reply * params[rules.STRIDES + 1 - seat]
                values[action] = as_word(as_float(values[action]) + weight * rules.payoff(params, cell, seat))
    for action in range(row[COUNT]):
        scratch[action] = values[action]
    return best_response(row, params, settings, scratch, key)


class Predictor(BestResponder):
    """Forecasts the other seat's move from patterns in the last 64 rounds, and plays a best response."""

    name, chooser, learner, needs_two_seats = "predictor", answer_forecast, learn_patterns, True

    def summary_size(self) -> int:
        return OWN + 2 * PLAYED + 3 * self.game.num_distinct_actions()
