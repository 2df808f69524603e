"""Many games in progress, in flat arrays. Every environment, and evaluation, is a face over `Tables`.

Methods here trust their callers to pass int64 arrays of real table indices and seats. Actions need no trust: the
kernels check each one.
"""

import functools
import itertools
import json
import math
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .core.compiled import CompiledGame
from .core.errors import (
    IllegalAction,
    PlayerError,
    ResetNeeded,
    SnapshotError,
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
from .kernels import book, loops
from .kernels.adapter import GONE, STATE, Adapter, fill
from .kernels.bits import as_word
from .kernels.jit import Kernels, pinned
from .kernels.row import PLAYER, REASON, TERMINAL
from .kernels.streams import seat_key, unit
from .snapshot import Snapshot

Indices = NDArray[np.int64]
Note = Choice | Callable[[State, int], Choice]  # a choice, or what makes it from the state and the seat
MAX_TABLES = 2**24
MAX_BYTES = 2**34
MAX_CHANCE_RUN = 1024  # chance events between two decisions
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
        self.action_dtype = self.box.id_dtype if self.box else np.int64
        self.observation_shape = tuple(game.observation_tensor_shape()) if game.has_tensor else (0,)
        self.observation_size = math.prod(self.observation_shape)
        if isinstance(game, CompiledGame):
            self.kernels, self.params = _compiled_loops(game.rules, game.label, self.seats), game.params
            self._row: tuple[int, Any, Any] = game.row_size, np.int64, game.log_dtype
            self._left_cell = game.left_cell
            self._reserve = 1 + game.max_chance_nodes_in_history()
        else:
            adapter = Adapter(game)
            self.kernels = Kernels(loops, "", compiled=False, rules=adapter, fill=fill, SEATS=self.seats)
            self.params = np.zeros(1, np.int64)
            self._row = adapter.row_size, object, self.action_dtype
            self._left_cell = GONE
            self._reserve = 1 + MAX_CHANCE_RUN * (game.game_type.chance_mode != ChanceMode.DETERMINISTIC)
        outputs = (self.seats + 1) * self.observation_size * np.dtype(game.observation_dtype).itemsize
        if (
            size := self.count
            * (8 * self._row[0] + 4 * self._reserve * np.dtype(self._row[2]).itemsize + outputs + self.action_count)
        ) > MAX_BYTES:
            raise SpecError(f"{self.count:,} such environments need {size / 2**30:,.0f} GiB; the limit is 16 GiB.")
        self.all: Indices = np.arange(self.count, dtype=np.int64)
        self.started = False
        # Environments call this with the tables whose episodes they report as over, and whether those have restarted.
        self.on_end: Callable[[list[int], bool], None] | None = None
        self._restart_all: Any = None
        self._pool: ThreadPoolExecutor | None = None
        seed = checked_seed(seed)
        self._adopt(self._allocate(seed, 0), seed, {})
        self._number(0)

    def _allocate(self, seed: int, longest: int) -> tuple[Any, ...]:
        game, (row_size, row_dtype, log_dtype) = self.game, self._row
        most = min(self.max_steps * game.decisions_per_step(), 2**62)
        rounds = self.max_steps if game.players_leave and game.decisions_per_step() > 1 else 2**62  # they get shorter
        total = game.utility_sum()
        bounds = as_word(self.floor), as_word(math.nan if total is None else total)
        kind = game.game_type
        truncations = sum(1 << kind.terminal_reasons.index(reason) for reason in kind.truncations)
        return (
            np.zeros((self.count, row_size), row_dtype),
            np.zeros((self.count, book.BOOK_SIZE), np.int64),
            np.zeros((self.count, self.seats)),
            np.zeros((self.count, self.seats)),
            np.zeros((self.count, 2, longest + 2 * self._reserve), log_dtype),
            self.params,
            np.array([*seed_words(seed), most, game.idle_action, *bounds, truncations, min(rounds, 2**62)], np.int64),
        )

    def _adopt(self, arrays: tuple[Any, ...], seed: int, memories: dict[tuple[int, int], tuple[int, str]]) -> None:
        self.arrays, self.seed = arrays, seed
        self.rows, self.books, self.owed, self.earned, self.logs, _, self.setup = arrays
        self.status, self.turn = self.books[:, book.STATUS], self.books[:, book.TURN]
        self.room: int = self.logs.shape[2] - self._reserve
        self._memories = memories  # (table, seat): (episode number, JSON)
        self._choices: dict[int, tuple[int, dict[int, Note]]] = {}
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
        self._pool = self._pool or ThreadPoolExecutor(self.threads - 1, "gamelab")
        cuts = [len(which) * part // self.threads for part in range(self.threads + 1)]
        first, *rest = ([array[a:b] for array in (which, *aligned)] for a, b in itertools.pairwise(cuts))
        futures = [self._pool.submit(kernel, self.arrays, *part) for part in rest]
        return [kernel(self.arrays, *first), *(future.result() for future in futures)]

    def run(self, kernel: Any, which: Indices, *aligned: Any) -> None:
        """`spread` a kernel that adds to the logs."""
        alone = self.threads == 1
        longest = kernel(self.arrays, which, *aligned) if alone else max(self.spread(kernel, which, *aligned))
        if longest > self.room:
            self.grow_logs(longest)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    # Playing.

    def reseed(self, seed: int, first: int = 0) -> None:
        """Make the next restart play each table's first episode of `seed`, counting from episode number `first`."""
        self.seed = checked_seed(seed)
        self.setup[: book.SEED_HIGH + 1] = seed_words(self.seed)
        self._number(first)
        self._memories, self._states, self._choices, self._summaries = {}, {}, {}, {}

    def restart(self, which: Indices) -> None:
        if self._restart_all is None:
            self._restart_all = pinned(self.kernels.restart, self.arrays, self.all)
        self.run(self._restart_all if which is self.all else self.kernels.restart, which)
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
        whole_actions = np.ascontiguousarray(array, np.int64)
        outside = whole_actions.view(np.uint64)  # a negative number reads as a huge one
        if outside.max() >= self.action_count:
            index = int(np.argmax(outside >= self.action_count))
            raise self.outside_space(array[index].item(), f" of environment {index}")
        return whole_actions if whole_actions.flags.writeable else whole_actions.copy()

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
        if not (fits and actions.dtype in (np.int64, self.action_dtype)):
            raise PlayerError(f"A player must give {len(which)} actions as an int64 array, not {shown(actions)}.")
        self.run(self.kernels.play, which, actions)

    def random_actions(self, which: Indices, *, opening: bool = False) -> Indices:
        if self.box:
            return self.box.random_ids(self.keys(which, opening=opening))
        actions = np.empty(len(which), np.int64)
        self.kernels.random_actions(self.arrays, which, opening, actions)
        return actions

    # Reading.

    def observe(self, which: Indices, seats: Indices) -> tuple[NDArray[Any], NDArray[np.int8]]:
        """Observations [len(which), *shape] and masks [len(which), actions], each from its seat."""
        observations = np.empty((len(which), self.observation_size), self.game.observation_dtype)
        masks = np.empty((len(which), self.action_count), np.int8)
        self.spread(self.kernels.observe, which, seats, observations, masks)
        return observations.reshape(len(which), *self.observation_shape), masks

    def round_masks(self) -> NDArray[np.int8]:
        """[seats, actions] At table 0, which is live, the masks of the seats that have yet to submit."""
        masks = np.zeros((self.seats, self.action_count), np.int8)
        if self.rows.dtype.hasobject:
            state = self.rows[0, STATE]
            for seat in state.actors():
                masks[seat, state.legal_actions(seat)] = 1
        else:
            self.kernels.mask_round(self.rows[0].copy(), self.params, masks)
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
        status = self.status.item(index)
        if status not in (book.TERMINATED, book.TRUNCATED) or self.rows.item(index, PLAYER) != TERMINAL:
            return STOP_REASONS.get(status)
        if self.rows.dtype.hasobject:
            return self.state(index).terminal_reason()
        return str(self.game.game_type.terminal_reasons[self.rows.item(index, REASON)])

    def ends(self, which: Any) -> Indices:
        """Each table's status, where an episode that reached the rules' own time limit counts as TERMINATED."""
        status = self.status[which]
        return np.where((status == book.TRUNCATED) & (self.rows[which, PLAYER] == TERMINAL), book.TERMINATED, status)

    def has_left(self, which: Any, seats: Any) -> Any:
        """Whether these seats are out of the games at these tables."""
        gone = self.rows[which, self._left_cell] * self.game.players_leave
        return np.asarray(gone, np.int64) >> seats & 1 == 1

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
        number, memory = self._memories.get((index, seat), (-1, None))
        return memory if number == self.books[index, book.NUMBER] else None

    def remember(self, index: int, seat: int, choice: Choice) -> None:
        if choice.memory is None:
            self._memories.pop((index, seat), None)
        else:
            self._memories[index, seat] = self.books.item(index, book.NUMBER), choice.memory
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
        if self._choices.get(index, (-1,))[0] != number:
            self._choices[index] = number, {}
        return self._choices[index][1]

    def forfeit_returns(self, earned: list[float], offender: int) -> list[float]:
        """The returns of an episode that a seat forfeits when these have been earned."""
        returns = np.array(earned)
        self.kernels.charge(self.setup, offender, returns, np.zeros(self.seats))
        return list(returns.tolist())

    # Snapshots.

    def _owner(self, face: str) -> dict[str, Any]:
        kind = self.game.game_type
        return {
            "game": self.game.identity,
            "rules version": kind.version,
            "environment": face,
            "size": self.count,
            "max_steps": self.max_steps,
        }

    def snapshot(self, face: str, extra: Any = None) -> Snapshot:
        """`face` describes the environment; `extra` is its own state, as JSON values."""
        self.require_episode()
        lengths = self.books[:, book.LENGTH]
        longest = int(lengths.max())
        logs = self.logs[self.all, self.books[:, book.NUMBER] & 1, :longest]
        played = logs[np.arange(longest) < lengths[:, None]]
        memories = [[*place, *kept] for place, kept in self._memories.items()]
        choices = [
            [index, number, step, choice]
            for index, (number, notes) in self._choices.items()
            for step, choice in notes.items()
            if isinstance(choice, Choice)
        ]
        return Snapshot(
            self._owner(face),
            self.seed,
            self.books[:, : book.LAST_LENGTH].tobytes(),
            json.dumps(played.tolist()).encode() if played.dtype.hasobject else played.tobytes(),
            self.owed.tobytes(),
            json.dumps([memories, choices, extra]),
        )

    def restore(self, snapshot: Any, face: str, seed: int | None, check_extra: Any = lambda extra: extra) -> Any:
        """Become a snapshot, or raise and stay as before. Return its `extra`, after `check_extra` has seen it."""
        if not isinstance(snapshot, Snapshot):
            raise SnapshotError(f"restore_state needs what clone_state() returned, not {shown(snapshot)}.")
        seed = None if seed is None else checked_seed(seed)
        snapshot.require_owner(self._owner(face))
        try:
            books = np.frombuffer(snapshot.books, np.int64).reshape(self.count, book.LAST_LENGTH)
            if self.logs.dtype.hasobject:
                actions = np.array(json.loads(snapshot.actions), object)
            else:
                actions = np.frombuffer(snapshot.actions, self.logs.dtype).astype(np.int64)
            owed = np.frombuffer(snapshot.owed).reshape(self.count, self.seats)
            memories, choices, extra = json.loads(snapshot.notes)
            kept = {(int(index), int(seat)): (int(number), str(memory)) for index, seat, number, memory in memories}
            noted: dict[int, tuple[int, dict[int, Note]]] = {}
            for index, number, step, choice in choices:
                noted.setdefault(index, (number, {}))[1][step] = Choice(*choice)
            extra = check_extra(extra)
            self._rebuild(books, actions, checked_seed(snapshot.seed) if seed is None else seed, kept)
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise SnapshotError(f"The snapshot is damaged: {error}") from error
        self.owed[:], self._choices = owed, noted
        return extra

    def require_own(self, state: Any) -> None:
        if not isinstance(state, State) or state.get_game() != self.game:
            raise SnapshotError(f"The option 'state' needs a State of {shown(str(self.game))}, not {shown(state)}.")

    def load(self, state: State) -> None:
        """Start every table's next episode from a State. Submissions made out of seat order are taken back."""
        actions = state.turns()
        books = np.zeros((self.count, book.LAST_LENGTH), np.int64)
        books[:, book.NUMBER], books[:, book.LENGTH] = self.books[:, book.NUMBER] + 1, len(actions)
        books[:, book.STATUS] = book.HELD
        self._rebuild(books, np.tile(np.array(actions, self.action_dtype), self.count), self.seed, {})
        if not state.is_terminal():
            self.owed[:] = 0

    def _rebuild(self, books: Indices, actions: Indices, seed: int, memories: Any) -> None:
        lengths, status, turn = books[:, book.LENGTH].copy(), books[:, book.STATUS], books[:, book.TURN]
        if lengths.min() < 0 or lengths.max() > len(actions) or lengths.sum() != len(actions):
            raise ValueError("its lengths do not match its actions.")
        if ((status == book.HELD) | (status == book.FORFEITED))[(turn < 0) | (turn >= self.seats)].any():
            raise ValueError("it names a seat that the game does not have.")
        arrays = self._allocate(seed, int(lengths.max()))
        arrays[1][:, : book.LAST_LENGTH] = books
        if (index := self.kernels.rebuild(arrays, lengths, actions)) >= 0:
            raise ValueError(f"environment {index} holds an illegal action.")
        self._adopt(arrays, seed, memories)
        self.started = True

    def __reduce__(self) -> tuple[Any, ...]:
        options = {
            "seed": self.seed,
            "max_steps": self.max_steps,
            "on_illegal": self.on_illegal,
            "threads": self.threads,
        }
        return _revive, (self.game, self.count, options, self.snapshot("") if self.started else None)


def _revive(game: Game, count: int, options: dict[str, Any], snapshot: Snapshot | None) -> Tables:
    tables = Tables(game, count, **options)
    if snapshot is not None:
        tables.restore(snapshot, "", None)
    return tables
