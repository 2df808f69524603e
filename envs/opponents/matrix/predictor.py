"""The `predictor` opponent.

Each *context* forecasts the other seat's move from the earlier rounds that had the same run-up as this one. The
forecasts are mixed by how well each has done lately. A set of rounds is one word, in which bit n is the round n + 1
rounds ago. So the player looks back 64 rounds, and counting them takes one instruction.
"""

from typing import Any

from ...games.matrix import rules
from ...kernels.bits import as_float, as_word, popcount
from ...kernels.jit import rule
from ...kernels.row import COUNT, PLAYER, Row, fill
from .learning import BestResponder, best_response

# How many of its own latest moves, and of the other seat's, each context compares.
CONTEXTS = (0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (2, 2), (0, 4), (4, 4), (0, 8), (0, 16)
LONGEST = max(map(max, CONTEXTS))
PRIOR = 0.5  # a forecast counts this many rounds of uniform play along with the real ones
SHARE = 0.002  # trust that every context keeps, so that it can take over when the other seat changes its ways

# The summary: for each context, its trust as float bits; then a part for its own moves, and one for the other seat's.
TRUST, OWN = 0, len(CONTEXTS)
# In a part: for each length, the rounds whose run-up of that length was like this one's; for each action, its rounds.
ALIKE, PLAYED = 0, LONGEST + 1


@rule
def _theirs(params: Row) -> int:
    """Where the other seat's part starts."""
    return OWN + PLAYED + params[rules.WIDEST]


@rule
def _precedents(summary: Row, params: Row, context: int) -> int:
    own, theirs = CONTEXTS[context]
    return summary[OWN + ALIKE + own] & summary[_theirs(params) + ALIKE + theirs]


@rule
def _vote(summary: Row, context: int, precedents: int) -> float:
    """What each of a context's precedents adds to the mixed forecast."""
    return (as_float(summary[TRUST + context]) + SHARE) / (popcount(precedents) + PRIOR)


@rule
def _record(part: Row, actions: int, played: int) -> None:
    for length in range(LONGEST, 0, -1):
        part[ALIKE + length] = part[ALIKE + length - 1] & part[PLAYED + played]
    part[ALIKE] = part[ALIKE] << 1 | 1
    for action in range(actions):
        part[PLAYED + action] = part[PLAYED + action] << 1 | (action == played)


@rule
def learn_patterns(summary: Any, params: Row, settings: Any, seat: int, step: Row) -> None:
    """Trust each context by the chance that it gave to the other seat's move (Bayes' rule), and record the round."""
    theirs, actions, total = _theirs(params), params[rules.SIZES + 1 - seat], 0.0
    for context in range(len(CONTEXTS)):
        precedents = _precedents(summary, params, context)
        hits = popcount(precedents & summary[theirs + PLAYED + step[1 - seat]])
        trust = _vote(summary, context, precedents) * (hits + PRIOR / actions)
        summary[TRUST + context] = as_word(trust)
        total += trust
    for context in range(len(CONTEXTS)):
        summary[TRUST + context] = as_word(as_float(summary[TRUST + context]) / total)
    _record(summary[OWN:], params[rules.SIZES + seat], step[seat])
    _record(summary[theirs:], actions, step[1 - seat])


@rule
def _forecast(summary: Row, params: Row, rounds: int) -> float:
    """The weight that the mixed forecast gives to the move of these rounds."""
    weight = 0.0
    for context in range(len(CONTEXTS)):
        precedents = _precedents(summary, params, context)
        weight += _vote(summary, context, precedents) * popcount(precedents & rounds)
    return weight


@rule
def answer_forecast(row: Row, params: Row, settings: Any, scratch: Any, key: int) -> tuple[int, float]:
    seat, played = row[PLAYER], _theirs(params) + PLAYED
    values = scratch[played + params[rules.WIDEST] :]  # what follows the summary
    fill(values, 0, row[COUNT], 0)
    for reply in range(params[rules.SIZES + 1 - seat]):
        if scratch[played + reply]:
            weight = _forecast(scratch, params, scratch[played + reply])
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
        return OWN + 2 * (PLAYED + self.game.num_distinct_actions())
