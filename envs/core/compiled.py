"""`Game` and `State` over a module of compiled rules."""

import functools
from array import array
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..kernels import tree
from ..kernels.jit import Kernels, Pinned, pinned
from ..kernels.row import CHANCE, COUNT, FIRST, INVALID, PLAYER, REASON, SIMULTANEOUS, TERMINAL, pick
from .errors import Unsupported
from .game import Game
from .seeds import Randomness, as_key
from .state import State
from .types import INVALID_ACTION

MAX_TENSOR = 10_000_000
_DEALT = array("q", bytes(8 * 16))


@functools.cache
def _tree_kernels(rules: Any, label: str) -> Kernels:
    return Kernels(tree, label, rules=rules)


@functools.cache
def _pinned_tree(kernels: Kernels, observation_dtype: Any) -> Pinned:
    return Pinned(kernels)


def _rebuild(kind: type[Game], parameters: dict[str, Any]) -> Game:
    return kind(**parameters)


class CompiledGame(Game):
    """A game whose rules are compiled. A subclass's `__init__` checks its parameters, then calls `_configure`."""

    rules: Any  # a module that fits `Rules`
    state_class: type["CompiledState"]
    label: str  # what a first compile says that it is compiling
    log_dtype: type[np.signedinteger[Any]] = np.int64  # holds every action id and chance outcome
    observation_bounds = (0.0, 1.0)
    left_cell = 0  # if `players_leave`: the cell of the row that has a bit for each seat that has left

    def _configure(self, row_size: int, params: Sequence[int] | NDArray[np.int64]) -> None:
        self.row_size = row_size
        self._params = array("q", np.asarray(params, np.int64).tobytes())
        self._seats = self.num_players()
        self._kernels = _tree_kernels(self.rules, self.label)
        self._fast = _pinned_tree(self._kernels, np.dtype(self.observation_dtype))
        self._initial = array("q")
        self._apply: Any = None

    @property
    def params(self) -> NDArray[np.int64]:
        """A copy of the array that the rules read their parameters from."""
        return np.array(self._params, np.int64)

    def _boot(self) -> "array[int]":
        """Load the kernels and lay out the first row, once a state is needed. Environments never need one."""
        cells = array("q", bytes(8 * (self.row_size + self._seats)))
        self._kernels.start(cells, self._params)
        self._apply = pinned(self._kernels.apply, cells, self._params, 0, 0)
        self._initial = cells
        return cells

    def new_initial_state(self) -> "CompiledState":
        return self.state_class(self)

    def information_state_tensor_shape(self) -> list[int]:
        return [self.observation_tensor_size() + self.max_game_length() * self.decisions_per_step()]

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), dict(self.spec.parameters))


class CompiledState(State):
    """A row plus its history. The methods that search loops call skip the base class's layers.

    Their tests with `is` pass for plain small integers; anything else takes the base class's checks.
    """

    _game: CompiledGame

    def __init__(self, game: CompiledGame) -> None:
        self._game = game
        self._history = []
        self._pending = {}
        self._row = row = (game._initial or game._boot())[:]
        self._player: int = row[PLAYER]

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == TERMINAL

    def is_chance_node(self) -> bool:
        return self._player == CHANCE

    def legal_actions(self, player: int | None = None) -> list[int]:
        if player is not None and player is not self._player:
            return super().legal_actions(player)
        row = self._row
        first = row[FIRST]
        return row[first : first + row[COUNT]].tolist()

    def apply_action(self, action: int) -> None:
        if type(action) is int:
            game = self._game
            apply = game._apply  # calling it as an attribute would first search the classes for a method
            try:
                player = apply(self._row, game._params, game._seats, action)
            except OverflowError:
                player = INVALID
            if player != INVALID:
                self._player = player
                self._history.append(action)
                return
        super().submit(action)

    def submit(self, action: int, seat: int | None = None) -> None:
        if seat is None or seat is self._player:
            self.apply_action(action)
        else:
            super().submit(action, seat)

    def is_legal(self, action: Any, seat: int | None = None) -> bool:
        if type(action) is int and 0 <= action < 2**63 and (seat is None or seat is self._player):
            return self._allows_outcome(action) if self._player == CHANCE else self._allows(self._player, action)
        return super().is_legal(action, seat)

    def actors(self) -> list[int]:
        return [self._player] if self._player >= 0 else []

    def sample_chance(self, rng: Randomness = None) -> None:
        game, row, history = self._game, self._row, self._history
        while self._player == CHANCE:
            outcomes, deal_all = _DEALT[:], game._fast.deal_all
            history += outcomes[
                : deal_all(row, game._params, game._seats, as_key(rng), len(history), outcomes)
            ].tolist()
            self._player = row[PLAYER]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Equally likely outcomes. A game whose `deal` rule is not `pick` overrides this."""
        if self._player != CHANCE:
            self._needs_chance()
        is_overridden = type(self).chance_outcomes is not CompiledState.chance_outcomes
        if not (self._game.rules.deal is pick or is_overridden or self._is_sampled()):
            raise Unsupported(f"{self._game} has a deal rule of its own, so its state must define chance_outcomes().")
        outcomes = _listed(self._row)
        pairs = _with_probability(self._game.max_chance_outcomes(), len(outcomes))
        return [pairs[outcome] for outcome in outcomes]

    def chance_outcome(self, key: int) -> int:
        self._needs_chance(key)
        return int(self._game._fast.deal(self._row, self._game._params, int(key)))

    def returns(self) -> list[float]:
        return array("d", self._row[self._game.row_size :].tobytes()).tolist()

    def rewards(self) -> list[float]:
        game = self._game
        return [game._fast.reward(self._row, game._params, seat) for seat in range(game._seats)]

    def terminal_reason(self) -> str | None:
        return self._game.game_type.terminal_reasons[self._row[REASON]] if self._player == TERMINAL else None

    def has_left(self, seat: int) -> bool:
        game = self._game
        return game.players_leave and bool(self._row[game.left_cell] >> self._seat(seat) & 1)

    def observation_array(self, player: int | None = None) -> NDArray[Any]:
        return self._observation_tensor(self._seat(player)).reshape(self._game.observation_tensor_shape())

    def _observation_tensor(self, seat: int) -> NDArray[Any]:
        game = self._game
        out = np.zeros(game.observation_tensor_size(), game.observation_dtype)
        game._fast.observe(self._row, game._params, seat, out)
        return out

    def _information_state_tensor(self, seat: int) -> Any:
        """The observation, then one number in (0, 1] for each decision so far."""
        size = self._game.information_state_tensor_size()
        if size > MAX_TENSOR:
            raise Unsupported(
                f"This game's information-state tensor has {size:,} numbers; the limit is {MAX_TENSOR:,}."
            )
        known = np.concatenate([self._observation_tensor(seat), self._decision_codes()])
        if len(known) > size:
            raise Unsupported("The game has run past max_game_length(), so its information-state tensor is full.")
        return np.pad(known, (0, size - len(known)))

    def _decision_codes(self) -> list[float]:
        actions = self.num_distinct_actions()
        return [(action + 1) / actions for player, action in self.full_history() if player != CHANCE]

    def _legal_actions(self, seat: int) -> list[int]:
        return _listed(self._row_for(seat))

    def _allows(self, seat: int, action: int) -> bool:
        game = self._game
        return bool(game._fast.allows(self._row_for(seat), game._params, action))

    def _allows_outcome(self, outcome: int) -> bool:
        return self._is_sampled() or self._allows(CHANCE, outcome)

    def _apply_action(self, action: int) -> None:
        game = self._game
        self._player = game._apply(self._row, game._params, game._seats, action)

    def _row_for(self, seat: int) -> "array[int]":
        """A row in which an acting seat is to move."""
        return self._row

    def _deals(self, row: "array[int]") -> Sequence[int]:
        """The chance outcomes that a row holds, in the order of their dealing. Games with secrets override this."""
        self._needs_no_secrets("_deals")
        return [action for player, action in self.full_history() if player == CHANCE]

    def _resample(self, seat: int, key: int) -> Self:
        if not self._has_secrets():
            return self.clone()
        row = self._row[:]
        self._game._kernels.resample(row, self._game._params, seat, key)
        deals, state = iter(self._deals(row)), type(self)(self._game)
        for action in self._history:
            state.submit(next(deals) if state.is_chance_node() else action)
        return state

    def _save(self) -> Any:
        return self._row[:]

    def _load(self, position: Any) -> None:
        self._row, self._player = position, position[PLAYER]


class CompiledSimultaneousState(CompiledState):
    """The rules take a round seat by seat, skipping those that have left. The tree API shows it as one node."""

    legal_actions, is_legal = State.legal_actions, State.is_legal
    apply_action, submit = State.apply_action, State.submit

    def current_player(self) -> int:
        return SIMULTANEOUS if self._player >= 0 else self._player

    def actors(self) -> list[int]:
        game = self._game
        gone, seats = self._row[game.left_cell] * game.players_leave, range(game._seats if self._player >= 0 else 0)
        return [seat for seat in seats if not gone >> seat & 1 and seat not in self._pending]

    def _legal_actions(self, seat: int) -> list[int]:
        return [] if self.has_left(seat) else super()._legal_actions(seat)

    def _apply_actions(self, actions: list[int]) -> None:
        for action in actions:
            if action != INVALID_ACTION:
                self._apply_action(action)

    def _row_for(self, seat: int) -> "array[int]":
        if seat <= self._player or seat < 0:
            return self._row
        game, row = self._game, self._row[:]
        for _ in range(self._player, seat):
            if row[PLAYER] != seat:
                game._apply(row, game._params, game._seats, row[row[FIRST]])  # a stand-in, never the real submission
        return row


@functools.lru_cache(maxsize=256)
def _with_probability(outcomes: int, count: int) -> list[tuple[int, float]]:
    return [(outcome, 1 / count) for outcome in range(outcomes)]


def _listed(row: "array[int]") -> list[int]:
    return row[row[FIRST] : row[FIRST] + row[COUNT]].tolist()
