"""Finding another history that a seat cannot tell from the real one."""

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.errors import PlayerError, Unsupported
from ..core.types import INVALID_ACTION
from ..kernels.row import CHANCE
from .errors import RulesError
from .rules import Position, Rules

SPARE_STEPS = 5000  # positions that the search may try, beyond the length of the history
FRESH_STARTS = 24  # tries that give up at their first dead end. They share half as many positions


class NoHistory(Unsupported, PlayerError):
    """The search gave up. To a match, that is the failure of the player that asked."""


def advance(rules: Rules, position: Position, step: Sequence[int]) -> Position:
    """The position after one step of a history: an outcome, an action, or a round with an action for each seat."""
    if position.player == CHANCE:
        return rules.after_chance(position, step[0])
    return rules.after_moves(position, dict(enumerate(step)) if rules.simultaneous else {position.player: step[0]})


class Resampler:
    """A depth-first search from the start, in random order, through the positions that fit what the seat recalls."""

    def __init__(self, rules: Rules, history: Sequence[int], seat: int, key: int) -> None:
        self._rules, self._seat, self._random = rules, seat, random.Random(key)
        self._length, self._budget = len(history), 0
        # The moves that the seat saw, by actor.
        self._seen: dict[int, list[Any]] = {s: [] for s in range(rules.seats) if s == seat or rules.public_moves}
        position, at = rules.start, 0
        self._recalled = {position.recall[seat]}
        while at < len(history):
            step = history[at : at + (rules.seats if rules.simultaneous and position.options else 1)]
            for actor in self._seen.keys() & position.options.keys():
                self._seen[actor].append(position.options[actor].move_of(step[actor if rules.simultaneous else 0]))
            position, at = advance(rules, position, step), at + len(step)
            self._recalled.add(position.recall[seat])
        self._goal = self._sight(position)

    def _sight(self, position: Position) -> Any:
        return position.recall[self._seat], position.player, list(position.options)

    def _steps(self, position: Position, made: Mapping[int, int]) -> Iterator[Sequence[int]]:
        """`made` counts each seat's moves so far."""
        if position.player == CHANCE:
            # Sorting by exponential clocks is drawing by weight without replacement.
            clocks = {outcome: self._random.expovariate(share) for outcome, (_, share) in position.outcomes.items()}
            return ([outcome] for outcome in sorted(clocks, key=clocks.__getitem__))
        seats = range(self._rules.seats) if self._rules.simultaneous else position.options
        choices = [self._choices(position, seat, made[seat]) for seat in seats]
        return itertools.product(*choices) if position.options else iter(())

    def _choices(self, position: Position, seat: int, made: int) -> list[int]:
        if (options := position.options.get(seat)) is None:
            return [INVALID_ACTION]
        if seat not in self._seen:
            return self._random.sample(list(options.actions), len(options.actions))
        actions = (options.action_of(*move) for move in self._seen[seat][made : made + 1])
        return [action for action in actions if action is not None]

    def search(self) -> list[tuple[Sequence[int], Position]]:
        """Each step of the new history with the position that it leads to, after an empty step to the start.

        Fresh starts come first: after a wrong early guess, such as a card that turns up later, backtracking would spend
        all its steps on what follows.
        """
        self._budget = SPARE_STEPS // 2 + self._length
        for _ in range(FRESH_STARTS):
            if path := self._try(backtracks=False):
                return path
        self._budget = SPARE_STEPS + self._length
        if path := self._try(backtracks=True):
            return path
        raise NoHistory(f"{self._rules.program.label} hides too much to redraw what seat {self._seat} cannot see.")

    def _try(self, *, backtracks: bool) -> list[tuple[Sequence[int], Position]] | None:
        start, made = self._rules.start, dict.fromkeys(range(self._rules.seats), 0)
        path: list[tuple[Sequence[int], Position]] = [((), start)]
        untried = [(self._steps(start, made), made)]
        while path and self._budget:
            position, (steps, made) = path[-1][1], untried[-1]
            if self._sight(position) == self._goal:
                return path
            if (step := next(steps, None)) is None:
                if not backtracks:
                    break
                del path[-1], untried[-1]
                continue
            self._budget -= 1
            try:
                child = advance(self._rules, position, step)
            except RulesError:
                continue  # play would have stopped there, so it is not what happened
            if child.recall[self._seat] in self._recalled:
                made = {seat: count + (seat in position.options) for seat, count in made.items()}
                path.append((step, child))
                untried.append((self._steps(child, made), made))
        return None
