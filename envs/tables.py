"""Many games in progress, in flat arrays. Every environment, and evaluation, is a face over `Tables`.

Methods here trust their callers to pass int64 arrays of real table indices and seats. Actions need no trust: the
kernels check each one.
"""

import functools
import itertools
import math
import os
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy import ascontiguousarray, empty  # by name, since `np.` costs a slow look-up in every step
from numpy.typing import NDArray

from . import snapshot as snapshots
from .core.compiled import CompiledGame
from .core.errors import (
    IllegalAction,
    PlayerError,
    ResetNeeded,
    SpecError,
    Unsupported,
    one_of,
    shown,
    whole,
)
from .core.game import Game
from .core.opponent import Choice
from .core.seeds import checked_seed, seed_words
from .core.state import State
from .core.types import ChanceMode
from .crew import Crew
from .kernels import book, loops
from .kernels.adapter import GONE, STATE, UNCOMPILED, Adapter
from .kernels.bits import as_word
from .kernels.jit import Kernels, Pinned
from .kernels.row import PLAYER, REASON, TERMINAL
from .kernels.streams import seat_key, unit
from .snapshot import Snapshot
from .spares import LARGE, Spares

Indices = NDArray[np.int64]
Note = Choice | Callable[[State, int], Choice]  # a choice, or what makes it from the state and the seat
MAX_TABLES = 2**24
MAX_BYTES = 2**34
MAX_CHANCE_RUN = 1024  # chance events between two decisions
SHARED_DRAW = 4096  # tables. For fewer, waking the threads takes longer than drawing random actions
MASK, WHOLE, _UNSIGNED = map(np.dtype, (np.int8, np.int64, np.uint64))
STOP_REASONS = {book.FORFEITED: "illegal_action", book.TRUNCATED: "step_limit", book.LEFT: "left_the_game"}


class Episode(NamedTuple):
    """What a table played: actions and chance outcomes in turn order, and how it stands."""

    number: int
    actions: list[int]
    status: int
    turn: int


@functools.cache
def _compiled_loops(rules: Any, label: str, seats: int) -> Kernels:
    return Kernels(loops, label, rules=rules, SEATS=seats)


@functools.cache
def _pinned_loops(kernels: Kernels, log_dtype: Any, observation_dtype: Any, dimensions: int) -> Pinned:
    """The arguments after the first are all in which the types of two games' arrays can differ."""
    return Pinned(kernels)


class Tables:
    def __init__(
        self, game: Game, count: int, *, seed: int | None, max_steps: int | None, on_illegal: str, threads: int = 1
    ) -> None:
        self.game, self.count = game, whole("The number of environments", count, 1, MAX_TABLES)
        self.on_illegal = one_of("on_illegal", on_illegal, ("terminate", "raise"))
        self.threads = min(whole("threads", threads, 1, 256), self.count)
        self.max_steps = game.max_game_length() if max_steps is None else whole("max_steps", max_steps, 1, 2**50)
        # The return of a forfeit. Under a step limit, legal play may fall short of a positive minimum.
        self.floor = game.min_utility() if self.max_steps >= game.max_game_length() else min(game.min_utility(), 0.0)
        self.seats, self.action_count = game.num_players(), game.mask_size
        self.box = game.action_box
        self.action_dtype = np.dtype(self.box.id_dtype if self.box else WHOLE)
        self.observation_shape = tuple(game.observation_tensor_shape()) if game.has_tensor else (0,)
        self.observation_size = math.prod(self.observation_shape)
        self._dtype = np.dtype(game.observation_dtype)
        if isinstance(game, CompiledGame):
            self.kernels, self.params = _compiled_loops(game.rules, game.label, self.seats), game.params
            self.fast: Any = _pinned_loops(
                self.kernels, np.dtype(game.log_dtype), self._dtype, len(self.observation_shape)
            )
            self._row: tuple[int, Any, Any] = game.row_size, np.int64, game.log_dtype
            self._left_cell, self._reasons = game.left_cell, game.game_type.terminal_reasons
            self._reserve = 1 + game.max_chance_nodes_in_history()
        else:
            adapter = Adapter(game)
            self.fast = self.kernels = Kernels(loops, "", compiled=False, rules=adapter, SEATS=self.seats, **UNCOMPILED)
            self.params = np.zeros(1, np.int64)
            self._row = adapter.row_size, object, self.action_dtype
            self._left_cell, self._reasons = GONE, ()
            self._reserve = 1 + MAX_CHANCE_RUN * (game.game_type.chance_mode != ChanceMode.DETERMINISTIC)
        self._output_size = (self.seats + 1) * self.observation_size * self._dtype.itemsize + self.action_count
        own_size = 8 * self._row[0] + 4 * self._reserve * np.dtype(self._row[2]).itemsize
        if (size := self.count * (own_size + self._output_size)) > MAX_BYTES:
            raise SpecError(f"{self.count:,} such environments need {size / 2**30:,.0f} GiB; the limit is 16 GiB.")
        # Copying these is the quickest way to one table's outputs.
        self.blank, self.blank_mask = np.zeros(self.observation_shape, self._dtype), np.zeros(self.action_count, MASK)
        self.all: Indices = np.arange(self.count, dtype=np.int64)
        self.started = False
        # Environments call this with the tables whose episodes they report as over, and whether those have restarted.
        self.on_end: Callable[[list[int], bool], None] | None = None
        self._crew: Crew | None = None
        self._spares = Spares()
        self._terms = self._fixed_setup()
        seed = checked_seed(seed)
        self.adopt(self.allocate(seed, 0), seed, {})
        self._number(0)

    def _fixed_setup(self) -> list[int]:
        """The setup after its seed."""
        game, kind = self.game, self.game.game_type
        most = min(self.max_steps * game.decisions_per_step(), 2**62)
        rounds = self.max_steps if game.players_leave and game.decisions_per_step() > 1 else 2**62  # they get shorter
        total = game.utility_sum()
        bounds = as_word(self.floor), as_word(math.nan if total is None else total)
        truncations = sum(1 << kind.terminal_reasons.index(reason) for reason in kind.truncations)
        return [most, game.idle_action, *bounds, truncations, min(rounds, 2**62)]

    def allocate(self, seed: int, longest: int) -> tuple[Any, ...]:
        row_size, row_dtype, log_dtype = self._row
        return (
            np.zeros((self.count, row_size), row_dtype),
            np.zeros((self.count, book.BOOK_SIZE), np.int64),
            np.zeros((self.count, self.seats)),
            np.zeros((self.count, self.seats)),
            np.zeros((self.count, 2, longest + 2 * self._reserve), log_dtype),
            self.params,
            np.array([*seed_words(seed), *self._terms], np.int64),
        )

    def adopt(self, arrays: tuple[Any, ...], seed: int, memories: dict[tuple[int, int], tuple[int, str]]) -> None:
        self.arrays, self.seed = arrays, seed
        self.rows, self.books, self.owed, self.earned, self.logs, _, self.setup = arrays
        self.status, self.turn = self.books[:, book.STATUS], self.books[:, book.TURN]
        self.room: int = self.logs.shape[2] - self._reserve
        self.memories = memories  # (table, seat): (episode number, JSON)
        self.noted: dict[int, tuple[int, dict[int, Note]]] = {}
        self._states: dict[int, tuple[int, int, State]] = {}  # table: (episode number, log length, state)
        self._summaries: dict[Hashable, Indices] = {}

    def _number(self, first: int) -> None:
        self.books[:, book.NUMBER] = (self.all << book.TABLE_SHIFT) + first - 1

    def grow_logs(self, longest: int) -> None:
        """Call this once a log is longer than `room`, so that the next step fits."""
        capacity = self.logs.shape[2]
        if longest > capacity:
            self.started = False
            raise Unsupported(f"The game had more than {self._reserve - 1} chance events in a row, which is its limit.")
        wider = 2 * capacity + 1  # logs a power of two apart would compete for the same lines of the processor's cache
        logs = np.zeros((self.count, 2, wider), self.logs.dtype)
        logs[:, :, :capacity] = self.logs
        self.logs, self.room = logs, wider - self._reserve
        self.arrays = (*self.arrays[:4], logs, *self.arrays[5:])

    def spread(self, kernel: Any, which: Indices, *aligned: Any) -> list[Any]:
        """Run a kernel on the threads, each with a slice of `which` and of the arrays that line up with it."""
        if self.threads == 1 or len(which) < 2 * self.threads:
            return [kernel(self.arrays, which, *aligned)]
        if self._crew is None or self._crew.process != os.getpid():  # a fork has none of the threads
            self._crew = Crew(self.threads)
        cuts = [len(which) * part // self.threads for part in range(self.threads + 1)]
        arrays = which, *aligned
        return self._crew.run(
            kernel, [[self.arrays, *[each[a:b] for each in arrays]] for a, b in itertools.pairwise(cuts)]
        )

    def run(self, kernel: Any, which: Indices, *aligned: Any) -> None:
        """`spread` a kernel that adds to the logs."""
        alone = self.threads == 1
        try:
            longest = kernel(self.arrays, which, *aligned) if alone else max(self.spread(kernel, which, *aligned))
        except KeyboardInterrupt:  # which arrives as a kernel returns, and loses its answer
            if (longest := int(self.books[:, book.LENGTH].max())) > self.room:
                self.grow_logs(longest)
            raise
        if longest > self.room:
            self.grow_logs(longest)

    def close(self) -> None:
        self._crew, self._spares = None, Spares()

    def allocator(self, count: int) -> Any:
        """What to use for `np.empty` in making the outputs of this many tables."""
        return empty if count * self._output_size < LARGE else self._spares.empty

    # Playing.

    def reseed(self, seed: int, first: int = 0) -> None:
        """Make the next restart play each table's first episode of `seed`, counting from episode number `first`."""
        self.seed = checked_seed(seed)
        self.setup[: book.SEED_HIGH + 1] = seed_words(self.seed)
        self._number(first)
        self.memories, self._states, self.noted, self._summaries = {}, {}, {}, {}

    def restart(self, which: Indices) -> None:
        self.run(self.fast.restart, ascontiguousarray(which, WHOLE))
        self.started = True

    def require_episode(self) -> None:
        if not self.started:
            raise ResetNeeded

    def checked(self, actions: Any) -> Indices:
        """A caller's action for each table, as an array that is in the action space."""
        self.require_episode()
        if self.box:
            return self.box.ids(actions, self.count)
        try:
            array = np.asarray(actions)
        except ValueError:
            array = np.empty(0)
        if array.dtype.kind not in "iu" or array.shape != (self.count,):
            raise IllegalAction(f"Give {self.count} integer actions, one for each environment, not {shown(actions)}.")
        whole_actions = ascontiguousarray(array, WHOLE)
        unsigned = whole_actions.view(_UNSIGNED)  # a negative number reads as a huge one
        if unsigned.item(unsigned.argmax()) >= self.action_count:  # max() takes ten times as long on a small batch
            index = int(np.argmax(unsigned >= self.action_count))
            raise self.outside_space(array[index].item(), f" of environment {index}")
        return whole_actions

    def outside_space(self, action: Any, where: str = "") -> IllegalAction:
        space = f"the integers from 0 to {self.action_count - 1}"
        return IllegalAction(f"Action {shown(action)}{where} is outside the action space, {space}.")

    def refuse_illegal(self, which: Indices, actions: Indices) -> None:
        """With on_illegal="raise", raise if any action is masked."""
        if self.on_illegal == "raise" and (at := self.kernels.first_illegal(self.arrays, which, actions)) >= 0:
            index, action = int(which[at]), int(actions[at])
            where = f"In environment {index}: " if self.count > 1 else ""
            if self.status[index] == book.HELD:
                raise IllegalAction(f"{where}Action {action} is not legal. Legal: {self.game.idle_action}.")
            raise IllegalAction(f"{where}{self.state(index)._refusal(action, None)}")

    def play(self, which: Indices, actions: Indices) -> None:
        """One decision at each table, and the chance after it. Tables that are over stay as they are."""
        fits = isinstance(actions, np.ndarray) and actions.shape == which.shape
        if not (fits and (actions.dtype == self.action_dtype or actions.dtype == WHOLE)):
            raise PlayerError(f"A player must give {len(which)} actions as an int64 array, not {shown(actions)}.")
        self.run(self.fast.play, ascontiguousarray(which, WHOLE), ascontiguousarray(actions, self.action_dtype))

    def random_actions(self, which: Indices, *, opening: bool = False) -> Indices:
        if self.box:
            return self.box.random_ids(self.keys(which, opening=opening))
        which, actions, draw = ascontiguousarray(which, WHOLE), empty(len(which), WHOLE), self.fast.random_actions
        if len(which) < SHARED_DRAW:
            draw(self.arrays, which, opening, actions)
        else:
            self.spread(lambda arrays, part, out: draw(arrays, part, opening, out), which, actions)
        return actions

    # Reading.

    def observe(self, which: Indices, seats: Indices) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """Observations [len(which), *shape] and masks [len(which), actions], each from its seat."""
        count, empty = len(which), self.allocator(len(which))
        observations, masks = (
            empty((count, self.observation_size), self._dtype),
            empty((count, self.action_count), MASK),
        )
        self.spread(
            self.fast.observe, ascontiguousarray(which, WHOLE), ascontiguousarray(seats, WHOLE), observations, masks
        )
        return observations.reshape(count, *self.observation_shape), masks

    def observe_one(self, seat: int) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """A seat's observation and mask at table 0."""
        observation, mask = self.blank.copy(), self.blank_mask.copy()
        self.fast.observe_one(self.arrays, seat, observation, mask)
        return observation, mask

    def round_masks(self) -> NDArray[np.int8]:
        """[seats, actions] At table 0, which is live, the masks of the seats that have yet to submit."""
        masks = np.zeros((self.seats, self.action_count), np.int8)
        if self.rows.dtype.hasobject:
            state = self.rows[0, STATE]
            for seat in state.actors():
                masks[seat, state.legal_actions(seat)] = 1
        else:
            self.fast.mask_round(self.rows[0].copy(), self.params, masks)
        return masks

    def state(self, index: int) -> State:
        """A table's game as a State, brought up to date from its log. The caller must not change it."""
        number, length = int(self.books[index, book.NUMBER]), int(self.books[index, book.LENGTH])
        known, done, state = self._states.get(index, (-1, 0, None))
        if state is None or known != number:
            done, state = 0, self.game.new_initial_state()
        for action in self.logs[index, number & 1, done:length].tolist():
            state.submit(action)
        self._states[index] = number, length, state
        return state

    def game_state(self, index: int) -> State:
        self.require_episode()
        return self.state(whole("The environment's index", index, 0, self.count - 1)).clone()

    def episode(self, index: int, *, previous: bool = False) -> Episode:
        """The table's current episode, or the one before it."""
        page = self.books[index].tolist()
        first = book.LAST_LENGTH if previous else book.LENGTH
        number, (length, status, turn) = page[book.NUMBER] - previous, page[first : first + 3]
        return Episode(number, self.logs[index, number & 1, :length].tolist(), status, turn)

    def reason(self, index: int) -> str | None:
        """Why a table's episode ended."""
        status, rows = self.status.item(index), self.rows
        if status != book.TERMINATED and (status != book.TRUNCATED or rows.item(index, PLAYER) != TERMINAL):
            return STOP_REASONS.get(status)
        return self._reasons[rows.item(index, REASON)] if self._reasons else self.state(index).terminal_reason()

    def ends(self, which: Any) -> Indices:
        """Each table's status, where an episode that reached the rules' own time limit counts as TERMINATED."""
        status = self.status[which]
        return np.where((status == book.TRUNCATED) & (self.rows[which, PLAYER] == TERMINAL), book.TERMINATED, status)

    def gone(self) -> Indices:
        """For each table, a bit for each seat that is out of its game."""
        return self.rows[:, self._left_cell].astype(WHOLE) if self.game.players_leave else np.zeros(self.count, WHOLE)

    def leavers(self, index: int) -> int:
        """A bit for each seat that is out of a table's game."""
        return int(self.rows.item(index, self._left_cell)) if self.game.players_leave else 0

    def key(self, index: int) -> int:
        """The random bits of the seat to act."""
        page = self.books[index].tolist()
        return seat_key(page[book.KEY], page[book.TURN], page[book.STEPS])

    def keys(self, which: Indices, *, opening: bool = False) -> Indices:
        """The same bits at many tables."""
        out = np.empty(len(which), np.int64)
        self.kernels.keys(self.arrays, which, opening, out)
        return out

    def units(self, which: Indices) -> Any:
        """Those bits as floats in [0, 1)."""
        keys: Any = self.keys(which)
        return unit(keys)

    def memory(self, index: int, seat: int) -> str | None:
        """What a seat's player kept in this episode, as JSON."""
        number, memory = self.memories.get((index, seat), (-1, None))
        return memory if number == self.books[index, book.NUMBER] else None

    def remember(self, index: int, seat: int, choice: Choice) -> None:
        if choice.memory is None:
            self.memories.pop((index, seat), None)
        else:
            self.memories[index, seat] = self.books.item(index, book.NUMBER), choice.memory
        if self.on_end:
            self.note(index, choice)

    def summaries(self, owner: Hashable, size: int) -> Indices:
        """[seats, tables, size] cells, zero at first, in which a player caches what it has read from the logs.

        They are no part of a snapshot, and are dropped when an episode number may come to mean another game.
        """
        if owner not in self._summaries:
            # Of two threads that get here at once, both must use the same array.
            self._summaries.setdefault(owner, np.zeros((self.seats, self.count, size), np.int64))
        return self._summaries[owner]

    # Recording.

    def note(self, index: int, choice: Note) -> None:
        self.choices(index)[self.books.item(index, book.STEPS)] = choice

    def choices(self, index: int) -> dict[int, Note]:
        """While `on_end` is set: what came with the Python opponents' decisions in this episode, by step."""
        number = self.books.item(index, book.NUMBER)
        if self.noted.get(index, (-1,))[0] != number:
            self.noted[index] = number, {}
        return self.noted[index][1]

    def forfeit_returns(self, earned: list[float], offender: int) -> list[float]:
        """The returns of an episode that a seat forfeits when these have been earned."""
        returns = np.array(earned)
        self.kernels.charge(self.setup, offender, returns, np.zeros(self.seats))
        return list(returns.tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        options = {
            "seed": self.seed,
            "max_steps": self.max_steps,
            "on_illegal": self.on_illegal,
            "threads": self.threads,
        }
        return _revive, (self.game, self.count, options, snapshots.take(self, "") if self.started else None)


def _revive(game: Game, count: int, options: dict[str, Any], snapshot: Snapshot | None) -> Tables:
    tables = Tables(game, count, **options)
    if snapshot is not None:
        snapshots.restore(tables, snapshot, "", None)
    return tables
