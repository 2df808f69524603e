"""What the players that are other processes share: their command, and when their process starts and ends."""

import os
import shlex
import shutil
import threading
import weakref
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...core.errors import PlayerError, SpecError, shown
from ...core.game import Game
from ...core.opponent import NO_LIMITS, Choice, Opponent
from ...core.parameters import Parameter
from ...core.state import State
from .process import Fault, Late, Process

if TYPE_CHECKING:
    from ...tables import Tables

P = TypeVar("P", bound=Process)
MAX_SECONDS = 1_000_000
MAX_FAILURES, MAX_LATE = 20, 3  # in a row, after which the rest of a batch is not asked

_PLAYERS: "weakref.WeakSet[External[Any]]" = weakref.WeakSet()


def _words(command: str | list[Any]) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise SpecError(f"Cannot split the command {shown(command)} into words: {error}.") from error
    if not words or not all(type(word) in (str, int) and "\0" not in str(word) for word in words):
        raise SpecError(f"A command is a program and its arguments, each as text without NUL, not {shown(command)}.")
    return [str(word) for word in words]


class External(Opponent, Generic[P]):
    """One process serves all of a player's games, a decision at a time. A copy or a fork starts its own."""

    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "command": Parameter((str, list), doc="The program and its arguments. No shell is run."),
        "deadline": Parameter(float, 10.0, "Seconds for each decision.", 0.001, MAX_SECONDS),
        "startup": Parameter(float, 0.0, "More seconds for a process's first decision.", 0, MAX_SECONDS),
    }
    process_class: type[P]
    path_hint: ClassVar[str]  # for a command that is not found

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        Opponent.__init__(self, game, **parameters)
        program, *arguments = _words(self.parameters["command"])
        if (path := shutil.which(program)) is None:
            where = "is not an executable file" if os.sep in program else "is not on PATH"
            raise SpecError(f"Cannot find the command of {self.name}: {shown(program)} {where}. {self.path_hint}")
        self._command, self._folder = [os.path.abspath(path), *arguments], os.getcwd()
        self._begin()

    def _begin(self) -> None:
        self._process: P | None = None
        self._lock, self._failures, self._late = threading.RLock(), 0, 0
        _PLAYERS.add(self)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_process": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin()

    def _running(self) -> P:
        """The process, started if need be, with the clock of one decision running."""
        seconds = self.parameters["deadline"]
        if self._process is None:
            self._process = self.process_class(self._command, self._folder)
            seconds += self.parameters["startup"]
        self._process.allow(seconds)
        return self._process

    def ask(
        self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any] = NO_LIMITS
    ) -> Choice:
        """After any failure or interruption the process is killed, so that nothing it still writes is ever read."""
        with self._lock:
            fresh = self._process is None
            try:
                choice = super().ask(state, seat, key, memory, limits)
            except BaseException as error:
                tail = self._abandon()
                if not isinstance(error, PlayerError):
                    raise
                raise self._failure(error, fresh, tail) from error.__cause__
            self._failures = self._late = 0
            return choice

    def _abandon(self) -> str:
        """Kill the process, and return the end of its stderr."""
        process, self._process = self._process, None
        if process is None:
            return ""
        process.kill()
        tail = process.stderr_tail()
        process.close()
        return tail

    def _failure(self, error: PlayerError, fresh: bool, tail: str) -> PlayerError:
        late = isinstance(error.__cause__, Late)
        self._failures, self._late = self._failures + 1, self._late + late
        message = f"{self} {error.__cause__}" if isinstance(error.__cause__, Fault) else str(error)
        if late and fresh:
            message += " It had just started: does it flush its output, or need more `startup` seconds?"
        return PlayerError(f"{message} Its stderr ends: {tail}" if tail else message)

    def act(self, tables: "Tables", which: NDArray[np.int64]) -> tuple[NDArray[np.int64], dict[int, PlayerError]]:
        """A player that keeps failing forfeits the rest of the batch, rather than cost a deadline for each table."""
        actions, errors = np.full(len(which), -1, np.int64), {}
        for at in range(len(which)):
            actions[at : at + 1], failed = super().act(tables, which[at : at + 1])
            errors.update(failed)
            if failed and (self._failures >= MAX_FAILURES or self._late >= MAX_LATE):
                skipped = PlayerError(f"Not asked, after repeated failures. The last: {failed[int(which[at])]}")
                errors.update(dict.fromkeys(which[at + 1 :].tolist(), skipped))
                break
        return actions, errors

    def close(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            self._failures = self._late = 0
            if process is not None:
                process.close()


def _after_fork() -> None:
    for player in list(_PLAYERS):
        player._lock = threading.RLock()  # the thread that held the old one was not forked
        player.close()


os.register_at_fork(after_in_child=_after_fork)
