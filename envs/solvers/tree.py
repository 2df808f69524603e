"""A game's whole tree in flat arrays. A simultaneous round becomes one node for each seat, in seat order."""

import functools
import math
import random
from array import array
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..core.errors import SpecError, Unsupported, shown
from ..core.game import Game
from ..core.registry import load_game
from ..core.state import State
from ..core.types import INVALID_ACTION, ChanceMode
from ..kernels.row import CHANCE, SIMULTANEOUS, TERMINAL
from . import passes
from .passes import Floats, Infosets, Nodes

MAX_NODES, MAX_DEPTH = 2_000_000, 500
PROBES = 200  # states kept at each level while estimating a tree's size


def _too_large(game: Game, how: str = f"has more than {MAX_NODES:,} nodes") -> Unsupported:
    return Unsupported(f"{shown(str(game))} is too large for the exact solvers: its tree {how}.")


def _too_deep(game: Game) -> Unsupported:
    return _too_large(game, f"is more than {MAX_DEPTH} actions deep")


def require_solvable(game: Game) -> None:
    """Refuse a game without building its tree: a random sample of each level stands for the whole level."""
    game.num_distinct_actions()  # refuses a continuous game
    if game.game_type.chance_mode == ChanceMode.SAMPLED_STOCHASTIC:
        raise Unsupported(f"{shown(str(game))} has sampled chance, and the solvers need every outcome's probability.")
    rng, level = random.Random(0), [game.new_initial_state()]
    width = nodes = 1.0
    for _ in range(MAX_DEPTH + 1):
        options = [state.legal_actions(next(iter(state.actors()), None)) for state in level]
        counts = [len(actions) for actions in options]
        if not any(counts):
            return
        width *= sum(counts) / len(level)
        if (nodes := nodes + width) > MAX_NODES:
            raise _too_large(game)
        edges = [(state, action) for state, actions in zip(level, options, strict=True) for action in actions]
        level = []
        for state, action in rng.sample(edges, min(PROBES, len(edges))):
            level.append(state.clone())
            level[-1].submit(action)
    raise _too_deep(game)


class _Walk:
    """Visits every history, depth first, and lists what it meets."""

    def __init__(self, game: Game) -> None:
        self.game, self.seats = game, game.num_players()
        self.last = [0] * self.seats
        # For each node: its parent, depth, action, mover and information state, then `last`; its odds and luck.
        self.cells, self.chances = array("q"), array("d")
        self.returns = array("d")
        self.count = 0
        self.index: list[dict[str, int]] = [{} for _ in range(self.seats)]
        self.infosets: list[tuple[int, int, int, int]] = []  # start, seat, before, a node
        self.texts: list[str] = []
        self.actions = [INVALID_ACTION]
        self.legal: list[list[int]] = []
        self.visit(game.new_initial_state(), (), -1, 0, INVALID_ACTION, 1.0, 1.0)

    def visit(
        self, state: State, joint: tuple[int, ...], parent: int, depth: int, action: int, odds: float, luck: float
    ) -> None:
        """`joint` is what the seats have submitted to a simultaneous round; `state` is from before that round."""
        node, mover = self.count, state.current_player()
        if node == MAX_NODES or depth > MAX_DEPTH:
            raise _too_large(self.game) if node == MAX_NODES else _too_deep(self.game)
        self.count += 1
        if together := mover == SIMULTANEOUS:
            joint = self._skip_absent(state, joint)
            mover = len(joint)
        infoset = self._infoset(state, mover, node) if mover >= 0 else -1
        self.cells.extend((parent, depth, action, mover, infoset, *self.last))
        self.chances.extend((odds, luck))
        if mover == TERMINAL:
            self.returns.extend(state.returns())
        elif mover == CHANCE:
            for outcome, chance in self._outcomes(state):
                self.visit(state.child(outcome), (), node, depth + 1, outcome, chance, luck * chance)
        else:
            start, _, before, _ = self.infosets[infoset]
            for sequence, move in enumerate(self.legal[infoset], start):
                self.last[mover] = sequence
                child, submitted = self._submit(state, (*joint, move)) if together else (state.child(move), ())
                self.visit(child, submitted, node, depth + 1, move, 1.0, luck)
            self.last[mover] = before

    def _skip_absent(self, state: State, joint: tuple[int, ...]) -> tuple[int, ...]:
        while len(joint) < self.seats and not state._legal_actions(len(joint)):
            joint = (*joint, INVALID_ACTION)
        return joint

    def _submit(self, state: State, joint: tuple[int, ...]) -> tuple[State, tuple[int, ...]]:
        if len(joint := self._skip_absent(state, joint)) < self.seats:
            return state, joint
        child = state.clone()
        child._play_round(list(joint))
        return child, ()

    def _outcomes(self, state: State) -> list[tuple[int, float]]:
        outcomes = state.chance_outcomes()
        if not all(p >= 0 for _, p in outcomes) or not math.isclose(sum(p for _, p in outcomes), 1, abs_tol=1e-6):
            raise SpecError(f"The chance outcomes after [{state.history_str()}] do not sum to 1: {shown(outcomes)}.")
        return outcomes

    def _infoset(self, state: State, seat: int, node: int) -> int:
        text, legal = state._information_state_string(seat), list(state._legal_actions(seat))
        infoset = self.index[seat].setdefault(text, len(self.texts))
        if infoset == len(self.texts):
            if not legal:
                raise SpecError(f"Seat {seat} must act after [{state.history_str()}], but has no legal action.")
            self.infosets.append((len(self.actions), seat, self.last[seat], node))
            self.texts.append(text)
            self.legal.append(legal)
            self.actions += legal
        elif self.infosets[infoset][2] != self.last[seat] or self.legal[infoset] != legal:
            raise Unsupported(
                f"The solvers need perfect recall, but in {shown(str(self.game))} seat {seat} has the information "
                f"state {shown(text)} after different decisions of its own, or with different legal actions."
            )
        return infoset


class Tree:
    """Get one from `flatten`."""

    def __init__(self, game: Game) -> None:
        walk = _Walk(game)
        self.game, self.seats = game, walk.seats
        self.texts, self.index, self.legal = walk.texts, walk.index, walk.legal

        cells = np.frombuffer(walk.cells, np.int64).reshape(walk.count, -1)
        parent, depth, action, mover, infoset = cells[:, :5].T
        returns = np.zeros((self.seats, walk.count))
        returns[:, mover == TERMINAL] = np.reshape(walk.returns, (-1, self.seats)).T
        if not np.isfinite(returns).all():
            raise SpecError(f"{shown(str(game))} has returns that are not finite.")
        order = np.argsort(depth, kind="stable")  # level by level, which puts siblings side by side
        place = np.argsort(order)
        self.parent = np.append(-1, place[parent[order[1:]]])
        odds, luck = np.reshape(walk.chances, (-1, 2)).T
        self.nodes = Nodes(
            first=np.searchsorted(self.parent, np.arange(walk.count + 1)),
            mover=mover[order],
            infoset=infoset[order],
            action=action[order],
            odds=odds[order],
            luck=luck[order],
            last=np.ascontiguousarray(cells[order, 5:]),
            returns=np.ascontiguousarray(returns[:, order]),
            inner=np.flatnonzero(mover[order] != TERMINAL),
            leaves=np.flatnonzero(mover[order] == TERMINAL),
        )

        start, seat, before, node = np.array(walk.infosets, np.int64).reshape(-1, 4).T.copy()
        self.infosets = Infosets(np.append(start, len(walk.actions)), seat, before, np.array(walk.actions, np.int64))
        self.example = place[node]  # a node of each information state
        self.owner = np.repeat(np.arange(len(start)), np.diff(self.infosets.start))  # of the sequences from 1 on

    @functools.cached_property
    def marked_texts(self) -> list[str]:
        """Each information state's string, with its seat in front."""
        seats = self.infosets.seat.tolist()
        return [f"Observing player: {seat}. {text}" for seat, text in zip(seats, self.texts, strict=True)]

    @functools.cached_property
    def keys(self) -> dict[str, int]:
        """Information states by their name in a table: the string, marked with the seat if several seats have it."""
        shared = Counter(self.texts)
        return {
            self.marked_texts[infoset] if shared[text] > 1 else text: infoset for infoset, text in enumerate(self.texts)
        }

    def of(self, seats: Sequence[int]) -> list[int]:
        """These seats' information states, each after those that lead to it."""
        return [infoset for seat in seats for infoset in self.index[seat].values()]

    def span(self, infoset: int) -> slice:
        """An information state's sequences."""
        return slice(self.infosets.start.item(infoset), self.infosets.start.item(infoset + 1))

    def state(self, infoset: int) -> State:
        """A state in which the information state's seat is to act."""
        node, path, state = self.example.item(infoset), [], self.game.new_initial_state()
        while node:
            path.append(self.nodes.action.item(node))
            node = self.parent.item(node)
        for action in reversed(path):
            state.submit(action)
        return state

    def where(self, infoset: int) -> str:
        return f"seat {self.infosets.seat[infoset]}'s information state {shown(self.texts[infoset])}"

    def zeros(self) -> Floats:
        return np.zeros(len(self.infosets.action))

    def sums(self, weights: Floats) -> Floats:
        """Weights by sequence, added up by information state."""
        return np.asarray(np.bincount(self.owner, weights[1:]), np.float64)

    def normalised(self, weights: Floats) -> Floats:
        """The policy in proportion to weights by sequence, such as a plan's. It is uniform where they are all 0."""
        totals, uniform = self.sums(weights)[self.owner], 1 / np.diff(self.infosets.start)[self.owner]
        return np.append(1.0, np.divide(weights[1:], totals, out=uniform, where=totals > 0))

    def plan(self, policy: Floats) -> Floats:
        passes.realise(self.infosets, policy, plan := self.zeros())
        return plan


def make_of(game: Game) -> Hashable:
    """For caches, what tells equal games apart: a class that was defined again, or arguments that no spec holds."""
    return id(game) if game.undeclared else type(game)


@functools.lru_cache(maxsize=8)
def _flatten(game: Game, make: Hashable) -> Tree:
    require_solvable(game)
    return Tree(game)


def flatten(game: Any) -> Tree:
    loaded = load_game(game)
    return _flatten(loaded, make_of(loaded))
