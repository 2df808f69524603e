"""Template: Monte Carlo tree search, with UCT and random playouts.

A node is what the seat to act knows, found by its hash. Where nothing is hidden that is the path from the root.
Elsewhere it is the seat's own observations and actions, so that no seat in the tree profits from what it could not see.
Each node has an edge for each of its listed actions.
"""

import math
from typing import Any, NamedTuple

from ..kernels.bits import as_word, u64
from ..kernels.jit import UNBOUND
from ..kernels.row import CHANCE, COUNT, FIRST, PLAYER, TERMINAL, Row, Rules, fill, pick
from ..kernels.streams import below, draw, unit

rules: Rules = UNBOUND
rows: Any = UNBOUND

HASH, EDGES, PASSES, NODE_SIZE = range(4)  # a node: its hash, its first edge, its simulations; EDGES is 0 if it is free
VISITS, TOTAL, EDGE_SIZE = range(3)
USED, LOWEST, HIGHEST, TALLY_SIZE = range(4)  # edges in use, and the range of the returns so far
FIRST_EDGE = 1  # where the root's edges start


class Tree(NamedTuple):
    nodes: Any  # [a power of two above the simulations, NODE_SIZE]
    edges: Any  # [capacity, EDGE_SIZE]
    tally: Any
    trail: Any  # [horizon, 2] the edges that a simulation took, and whose they are
    returns: Any  # [seats]
    known: Any  # [seats] hashes
    sight: Any  # room for an observation; empty if the game hides nothing
    row: Row


def _play(tree: Tree, params: Row, action: int) -> None:
    rules.apply(tree.row, params, action)
    for seat in range(len(tree.returns)):
        tree.returns[seat] += rules.reward(tree.row, params, seat)


def _look(tree: Tree, params: Row, seat: int) -> int:
    """Add the seat's observation to what it knows."""
    known = int(tree.known[seat])
    fill(tree.sight, 0, len(tree.sight), 0)
    rules.observe(tree.row, params, seat, tree.sight)
    for index in range(len(tree.sight)):
        if tree.sight[index]:
            known = draw(known ^ as_word(tree.sight[index]), index)
    return known


def _node(tree: Tree, known: int, count: int) -> int:
    """Find or add a node. Return -1 if there is no room."""
    known ^= count  # so that a node's edges always fit its actions
    last = len(tree.nodes) - 1
    slot = known >> 32 & last
    while tree.nodes[slot, EDGES] and tree.nodes[slot, HASH] != known:
        slot = slot + 1 & last
    if not tree.nodes[slot, EDGES]:
        first = int(tree.tally[USED])
        if first + count > len(tree.edges):
            return -1
        tree.nodes[slot, HASH], tree.nodes[slot, EDGES], tree.nodes[slot, PASSES] = known, first, 0
        tree.tally[USED] += count
        for edge in range(first, first + count):
            tree.edges[u64(edge), VISITS] = tree.edges[u64(edge), TOTAL] = 0
    return slot


def _select(tree: Tree, node: int, count: int, exploration: float, key: int) -> int:
    """An untried action, or else the one with the highest bound. The search starts at a random one, to break ties."""
    first, passes = int(tree.nodes[node, EDGES]), tree.nodes[node, PASSES]
    tree.nodes[node, PASSES] += 1
    bonus = exploration * (tree.tally[HIGHEST] - tree.tally[LOWEST] or 1.0) * math.sqrt(math.log(passes + 1))
    index = choice = below(key, count)
    best = -math.inf
    for _ in range(count):
        visits = tree.edges[u64(first + index), VISITS]
        if not visits:
            return index
        # Seats that move at once would explore in lockstep, and each take the other's doing for its own.
        jitter = 3 * unit(draw(key, index)) - 1 if len(tree.sight) else 1.0
        bound = (tree.edges[u64(first + index), TOTAL] + jitter * bonus * math.sqrt(visits)) / visits
        if bound > best:
            best, choice = bound, index
        index = index + 1 if index + 1 < count else 0
    return choice


def _descend(tree: Tree, params: Row, exploration: float, key: int) -> int:
    """Follow the tree up to and along the first untried edge. Return the length of the trail."""
    row, hides = tree.row, len(tree.sight) > 0
    path = length = step = 0
    while row[PLAYER] != TERMINAL and length < len(tree.trail):
        seat, count, bits, step = row[PLAYER], row[COUNT], draw(key, step), step + 1
        if seat == CHANCE:
            action = rules.deal(row, params, bits)
        else:
            known = draw(_look(tree, params, seat), seat) if hides and length else path
            node = _node(tree, known, count)
            if node < 0:
                break
            index = _select(tree, node, count, exploration, bits)
            action, edge = row[row[FIRST] + index], int(tree.nodes[node, EDGES]) + index
            tree.trail[length, 0], tree.trail[length, 1], length = edge, seat, length + 1
            tree.known[seat] = draw(known, action)
        _play(tree, params, action)
        path = draw(path + 1, action)
        if seat != CHANCE and not tree.edges[tree.trail[length - 1, 0], VISITS]:
            break
    return length


def _play_out(tree: Tree, params: Row, decisions: int, key: int) -> None:
    row, step = tree.row, 0
    while row[PLAYER] != TERMINAL and decisions > 0:
        bits, step, is_chance = draw(key, step), step + 1, row[PLAYER] == CHANCE
        decisions -= not is_chance
        _play(tree, params, rules.deal(row, params, bits) if is_chance else pick(row, params, bits))


def _back_up(tree: Tree, length: int) -> None:
    for step in range(length):
        edge, value = tree.trail[step, 0], tree.returns[tree.trail[step, 1]]
        tree.edges[edge, VISITS] += 1
        tree.edges[edge, TOTAL] += value
        tree.tally[LOWEST], tree.tally[HIGHEST] = min(tree.tally[LOWEST], value), max(tree.tally[HIGHEST], value)


def simulate(arrays: Any, root: Row, params: Row, exploration: float, key: int, first: int, stop: int) -> int:
    """Run the simulations numbered from `first`. Return the index of the root's best action so far."""
    tree = Tree(*arrays)
    if first == 0:
        for slot in range(len(tree.nodes)):
            tree.nodes[slot, EDGES] = 0
        tree.tally[USED], tree.tally[LOWEST], tree.tally[HIGHEST] = FIRST_EDGE, 0.0, 0.0
    for number in range(first, stop):
        bits = draw(key, number)
        rows.copy(root, tree.row)
        if len(tree.sight):
            rules.resample(tree.row, params, root[PLAYER], draw(bits, 0))
        for seat in range(len(tree.returns)):
            tree.returns[seat] = tree.known[seat] = 0
        length = _descend(tree, params, exploration, draw(bits, 1))
        _play_out(tree, params, len(tree.trail) - length, draw(bits, 2))
        if number == 0:
            tree.tally[LOWEST] = tree.tally[HIGHEST] = tree.returns[root[PLAYER]]
        _back_up(tree, length)
    return _most_visited(tree, root[COUNT], draw(key, -1))


def _most_visited(tree: Tree, count: int, key: int) -> int:
    choice = start = below(key, count)
    for offset in range(count):
        index = (start + offset) % count
        edge, best = tree.edges[FIRST_EDGE + index], tree.edges[FIRST_EDGE + choice]
        if (edge[VISITS], edge[TOTAL]) > (best[VISITS], best[TOTAL]):
            choice = index
    return choice
