"""The layout of a flattened tree, and the compiled passes over it.

A *sequence* is an information state with one of its legal actions; sequence 0 stands for "has not acted yet". A
*policy* holds each sequence's probability, and a *plan* the product of its seat's probabilities on the way to it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.book import KEY, LENGTH, NUMBER, STEPS, TURN
from ..kernels.jit import kernel, rule
from ..kernels.row import CHANCE
from ..kernels.streams import seat_key, unit

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
LABEL = "the solvers"
TIE = 1e-12  # values closer than this, relative to their size, are equal


class Nodes(NamedTuple):
    """Histories, level by level. The children of node n are `first[n]` to `first[n + 1]`, in the order of actions."""

    first: Ints
    mover: Ints  # a seat, CHANCE or TERMINAL
    infoset: Ints  # where a seat moves
    action: Ints  # what led here
    odds: Floats  # that action's probability, if chance took it
    luck: Floats  # the product of the odds from the root
    last: Ints  # [node, seat] the seat's latest sequence
    returns: Floats  # [seat, node] zero except at leaves
    inner: Ints  # the nodes that have children
    leaves: Ints


class Infosets(NamedTuple):
    """Information states, each after those that lead to it. The sequences of i are `start[i]` to `start[i + 1]`."""

    start: Ints
    seat: Ints
    before: Ints  # the seat's sequence that leads here
    action: Ints  # by sequence


@rule
def _realise(infosets: Infosets, policy: Floats, plan: Floats) -> None:
    plan[0] = 1.0
    for infoset in range(len(infosets.seat)):
        for sequence in range(infosets.start[infoset], infosets.start[infoset + 1]):
            plan[sequence] = plan[infosets.before[infoset]] * policy[sequence]


@rule
def _reach_of_others(nodes: Nodes, plan: Floats, node: int, seat: int) -> float:
    reach = 1.0
    for other in range(nodes.last.shape[1]):
        if other != seat:
            reach *= plan[nodes.last[node, other]]
    return float(reach * nodes.luck[node])


def _gather(nodes: Nodes, plan: Floats, seat: int, worth: Floats) -> None:
    """Add each leaf's return, weighted by how often the others play to it, to the seat's last sequence on the way."""
    for leaf in nodes.leaves:
        worth[nodes.last[leaf, seat]] += _reach_of_others(nodes, plan, leaf, seat) * nodes.returns[seat, leaf]


def _respond(infosets: Infosets, seat: int, worth: Floats, policy: Floats) -> None:
    """From gathered worths, write the seat's first best actions into `policy`. Their value ends up in `worth[0]`."""
    for infoset in range(len(infosets.seat) - 1, -1, -1):
        if infosets.seat[infoset] == seat:
            best = infosets.start[infoset]
            for sequence in range(infosets.start[infoset], infosets.start[infoset + 1]):
                policy[sequence] = 0.0
                if worth[sequence] > worth[best]:
                    best = sequence
            policy[best] = 1.0
            worth[infosets.before[infoset]] += worth[best]


@rule
def _mean(nodes: Nodes, policy: Floats, values: Floats, node: int) -> float:
    """A node's value, from its children's."""
    mover, total = nodes.mover[node], 0.0
    for child in range(nodes.first[node], nodes.first[node + 1]):
        total += (nodes.odds[child] if mover == CHANCE else policy[nodes.last[child, mover]]) * values[child]
    return total


def _induct(nodes: Nodes, policy: Floats, values: Floats) -> None:
    """Backward induction, mixing evenly among the best actions. `values` starts as a copy of the returns."""
    for node in nodes.inner[::-1]:
        mover, first, stop = nodes.mover[node], nodes.first[node], nodes.first[node + 1]
        if mover != CHANCE:
            best, ties = values[mover, first], 0
            for child in range(first, stop):
                best = max(best, values[mover, child])
            enough = best - TIE * abs(best)
            for child in range(first, stop):
                ties += values[mover, child] >= enough
            for child in range(first, stop):
                policy[nodes.last[child, mover]] = (values[mover, child] >= enough) / ties
        for seat in range(len(values)):
            values[seat, node] = _mean(nodes, policy, values[seat], node)


class Learner(NamedTuple):
    """What CFR keeps between iterations. All but `values` go by sequence."""

    policy: Floats
    plan: Floats
    regrets: Floats
    totals: Floats  # the sum of the plans so far
    values: Floats  # [seat, node], starting as a copy of the returns


@rule
def _add_regrets(nodes: Nodes, learner: Learner, seat: int) -> None:
    """CFR amplifies rounding, so this works history by history, in OpenSpiel's order, to get the same bits."""
    values = learner.values[seat]
    for node in nodes.inner[::-1]:
        values[node] = _mean(nodes, learner.policy, values, node)
    for node in nodes.inner:
        if nodes.mover[node] == seat:
            reach = _reach_of_others(nodes, learner.plan, node, seat)
            for child in range(nodes.first[node], nodes.first[node + 1]):
                learner.regrets[nodes.last[child, seat]] += reach * (values[child] - values[node])


@rule
def _match_regrets(learner: Learner, start: int, stop: int, plus: bool) -> None:
    total = 0.0
    for sequence in range(start, stop):
        positive = max(learner.regrets[sequence], 0.0)
        total += positive
        if plus:
            learner.regrets[sequence] = positive
    for sequence in range(start, stop):
        learner.policy[sequence] = max(learner.regrets[sequence], 0.0) / total if total > 0 else 1 / (stop - start)


def _iterate(nodes: Nodes, infosets: Infosets, learner: Learner, done: int, goal: int, plus: bool) -> None:
    """Run iterations `done + 1` to `goal`. In each, the seats update in turn."""
    for iteration in range(done + 1, goal + 1):
        for seat in range(len(learner.values)):
            _realise(infosets, learner.policy, learner.plan)
            _add_regrets(nodes, learner, seat)
            for infoset in range(len(infosets.seat)):
                if infosets.seat[infoset] == seat:
                    start, stop = infosets.start[infoset], infosets.start[infoset + 1]
                    for sequence in range(start, stop):
                        learner.totals[sequence] += (iteration if plus else 1) * learner.plan[sequence]
                    _match_regrets(learner, start, stop, plus)


@rule
def sample(policy: Any, start: int, stop: int, key: int) -> int:
    """The index from `start` to `stop` that 63 random bits select. It is never one of probability 0."""
    rest, chosen = unit(key), start
    for index in range(start, stop):
        if policy[index] > 0:
            chosen, rest = index, rest - policy[index]
            if rest < 0:
                break
    return chosen


@rule
def _child(nodes: Nodes, node: int, action: int) -> int:
    for child in range(nodes.first[node], nodes.first[node + 1]):
        if nodes.action[child] == action:
            return child
    return len(nodes.mover) - 1  # a leaf, where a walk that has left the tree stays


def _play(nodes: Nodes, infosets: Infosets, policy: Floats, books: Ints, logs: Any, which: Ints, actions: Ints) -> None:
    """Follow each table's log down the tree and sample the policy there. A table where no seat moves gets -1."""
    for at in range(len(which)):
        book, node = books[which[at]], 0
        for step in range(book[LENGTH]):
            node = _child(nodes, node, logs[which[at], book[NUMBER] & 1, step])
        actions[at] = -1
        if nodes.mover[node] >= 0:
            infoset, key = nodes.infoset[node], seat_key(book[KEY], book[TURN], book[STEPS])
            actions[at] = infosets.action[sample(policy, infosets.start[infoset], infosets.start[infoset + 1], key)]


def _play_stage(start: Ints, policy: Floats, books: Ints, which: Ints, actions: Ints) -> None:
    """Sample a mixed strategy at each table. Seat s has its probabilities from `start[s]` to `start[s + 1]`."""
    for at in range(len(which)):
        book = books[which[at]]
        seat, actions[at] = book[TURN], -1
        if seat >= 0:
            key = seat_key(book[KEY], seat, book[STEPS])
            actions[at] = sample(policy, start[seat], start[seat + 1], key) - start[seat]


realise, gather, respond = kernel(_realise, LABEL), kernel(_gather, LABEL), kernel(_respond, LABEL)
induct, iterate = kernel(_induct, LABEL), kernel(_iterate, LABEL)
play, play_stage = kernel(_play, LABEL), kernel(_play_stage, LABEL)
