"""Matrix games' parameters and notation. Information-state strings are OpenSpiel's."""

import dataclasses
import math
from typing import Any

import numpy as np

from ...core import text
from ...core.compiled import CompiledGame, CompiledSimultaneousState
from ...core.errors import IllegalAction, SpecError, shown
from ...core.parameters import Parameter, resolve
from ...core.registry import load_game
from ...core.spec import Spec
from ...core.types import Dynamics, GameType, Information, RewardModel
from . import rules
from .files import read_table
from .layouts import Options
from .table import PayoffTable, payoff_table

MAX_ROUNDS = 1_000_000
VIEW_ROUNDS = 10  # a view lists at least this many of the latest rounds
ROUNDS = Parameter(int, 1, "How many times the table is played.", 1, MAX_ROUNDS)
RECALL = Parameter(int, 1, "How many past rounds an observation holds.", 1, 1000)
READING = {
    "file": Parameter(str, "", "A .nfg, CSV or text table. `payoffs` and `actions` take its place.", local=True),
    "second": Parameter(str, "", "If a file has one number a cell: symmetric, zero_sum, complement or identical."),
    "strategy_columns": Parameter(list, [], "If a file has a row for each profile: each player's strategy column."),
    "payoff_columns": Parameter(list, [], "If a file has a row for each profile: each player's payoff column."),
    "decimal": Parameter(str, "", "A file's decimal mark, a point or a comma, if its numbers leave that open."),
}


def matrix_type(name: str, title: str, parameters: dict[str, Parameter]) -> GameType:
    """A type whose table-dependent fields each game fills in for itself."""
    return GameType(
        name,
        title,
        dynamics=Dynamics.SIMULTANEOUS,
        information=Information.ONE_SHOT,
        provides_information_state_tensor=True,
        parameter_specification=parameters,
        terminal_reasons=("rounds_complete",),
    )


class MatrixState(CompiledSimultaneousState):
    _game: "MatrixGame"

    def _latest(self, count: int, names: list[list[str]]) -> list[list[str]]:
        """The named actions of the last `count` rounds, oldest first."""
        seats, history = len(names), self._history
        starts = range(max(0, len(history) - count * seats), len(history), seats)
        return [[names[seat][history[start + seat]] for seat in range(seats)] for start in starts]

    def _spoken(self, count: int) -> list[str]:
        return ["".join(f"{name} " for name in names) for names in self._latest(count, self._game.table.labels)]

    def __str__(self) -> str:
        words = [f"round {self._rounds}/{self._game.rounds}"]
        words += (f"last {' '.join(names)}" for names in self._latest(1, self._game.table.moves))
        return "; ".join([*words, "totals " + " ".join(f"{total:.15g}" for total in self.returns())])

    def _information_state_string(self, seat: int) -> str:
        if self._game.repeats:
            return "".join(f"{names};" for names in self._spoken(self._rounds))
        return f"Observing player: {seat}. {self._observation_string(seat)}"

    def _observation_string(self, seat: int) -> str:
        if self._game.repeats:
            return "".join(reversed(self._spoken(self._game.recall)))
        return f"Terminal. History string: {self.history_str()}" if self.is_terminal() else "Non-terminal"

    def _allows(self, seat: int, action: int) -> bool:
        return action < len(self._game.table.moves[seat])

    def _legal_actions(self, seat: int) -> list[int]:
        return list(range(len(self._game.table.moves[seat])))

    def _action_to_string(self, player: int, action: int) -> str:
        if player < 0 or action >= len(self._game.table.labels[player]):
            raise IllegalAction(f"Player {player} has no action {shown(action)} in this table.")
        return self._game.table.labels[player][action]

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        return self._game.table.moves[seat][action], None

    def _spell(self, move: str) -> str:
        lower, ids = move.lower(), [name for names in self._game.table.moves for name in names]
        return lower if lower in ids else next((name for name in ids if name.lower() == lower), lower)

    def _view(self, seat: int | None) -> Any:
        game = self._game
        return {
            "seat": seat,
            "round": self._rounds,
            "rounds": game.rounds,
            "recent": self._latest(max(game.recall, VIEW_ROUNDS), game.table.moves),
            "totals": self.returns(),
            "pending": {
                str(other): game.table.moves[other][action]
                for other, action in sorted(self._pending.items())
                if seat in (None, other)
            },
        }


class MatrixGame(CompiledGame):
    rules, state_class, label, log_dtype = rules, MatrixState, "matrix games", np.int16

    def _play(self, table: PayoffTable, rounds: int, recall: int, *, repeats: bool = False) -> None:
        self.table, self.rounds, self.recall, self.repeats = table, rounds, recall, repeats or rounds > 1
        self.game_type = dataclasses.replace(
            self.game_type,
            utility=table.utility(),
            information=Information.PERFECT_INFORMATION if self.repeats else Information.ONE_SHOT,
            reward_model=RewardModel.REWARDS if self.repeats else RewardModel.TERMINAL,
        )
        sizes = table.payoffs.shape[:-1]
        self._widest = max(sizes)
        params = np.zeros(rules.PAYOFFS + table.payoffs.size, np.int64)
        params[: rules.SIZES + table.seats] = table.seats, rounds, recall, self._widest, *sizes
        params[rules.STRIDES : rules.STRIDES + table.seats] = [math.prod(sizes[s + 1 :]) for s in range(table.seats)]
        params[rules.PAYOFFS :] = table.payoffs.ravel().view(np.int64)
        self._configure(rules.RECENT + recall + self._widest, params)

    def num_players(self) -> int:
        return self.table.seats

    def num_distinct_actions(self) -> int:
        return int(self._widest)

    def min_utility(self) -> float:
        return float(self.table.payoffs.min()) * self.rounds

    def max_utility(self) -> float:
        return float(self.table.payoffs.max()) * self.rounds

    def utility_sum(self) -> float | None:
        total = self.table.constant_sum()
        return None if total is None else total * self.rounds

    def max_game_length(self) -> int:
        return self.rounds

    def observation_tensor_shape(self) -> list[int]:
        return [self.table.seats * (1 + self.recall * self._widest) + 1]

    def encoding(self) -> str:
        return str(Spec("matrix", {"actions": self.table.moves, "recall": self.recall}))

    def diagram(self, view: Any) -> str:
        first = view["round"] - len(view["recent"]) + 1
        rows = [["Round", *(f"Seat {seat}" for seat in range(len(view["totals"])))]]
        rows += ([str(first + index), *moves] for index, moves in enumerate(view["recent"]))
        if view["pending"]:
            rows.append(["now", *(view["pending"].get(str(seat), "?") for seat in range(len(view["totals"])))])
        rows.append(["Total", *(f"{total:.10g}" for total in view["totals"])])
        return f"{text.table(rows)}\n{view['round']} of {view['rounds']} rounds played"


class Matrix(MatrixGame):
    game_type = dataclasses.replace(
        matrix_type(
            "matrix",
            "Matrix Game",
            {
                "payoffs": Parameter(
                    list,
                    [[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]],
                    "One index for each player's action, then the player.",
                ),
                "actions": Parameter(
                    list, [], "Move ids: a list for each player, or one list for all. Numbers if empty."
                ),
                "rounds": ROUNDS,
                "recall": RECALL,
                **READING,
            },
        ),
        max_num_players=rules.MAX_SEATS,
    )

    def __init__(self, /, **parameters: Any) -> None:
        reading = resolve("matrix", READING, {key: parameters.pop(key) for key in READING if key in parameters})
        file, options = reading.pop("file"), Options(**reading)
        if file and "payoffs" in parameters:
            raise SpecError("matrix takes payoffs or a file, not both.")
        if any(options) and not file:
            raise SpecError(f"matrix's {', '.join(Options._fields)} say how to read a file, so they need file=.")
        super().__init__(**(read_table(file, options) if file else {}) | parameters)
        # A game is its table, however that was read.
        self.parameters = values = {key: value for key, value in self.parameters.items() if key not in READING}
        self._play(payoff_table(values["payoffs"], values["actions"]), values["rounds"], values["recall"])


class Repeated(MatrixGame):
    game_type = dataclasses.replace(
        matrix_type(
            "repeated_game",
            "Repeated Matrix Game",
            {
                "stage_game": Parameter(Spec, Spec("matrix_pd", {}), "A matrix game of one round."),
                "num_repetitions": dataclasses.replace(ROUNDS, default=10),
                "recall": RECALL,
            },
        ),
        max_num_players=rules.MAX_SEATS,
    )

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        stage = load_game(self.parameters["stage_game"])
        if not isinstance(stage, MatrixGame) or stage.rounds != 1:
            raise SpecError(f"repeated_game's stage_game must be a matrix game of one round, not {shown(str(stage))}.")
        self.parameters["stage_game"] = stage.spec
        self._play(stage.table, self.parameters["num_repetitions"], self.parameters["recall"], repeats=True)

    def openspiel_spec(self) -> Spec:
        """OpenSpiel has no defaults for the stage game and the number of rounds."""
        needed = {key: self.parameters[key] for key in ("stage_game", "num_repetitions")}
        return Spec("repeated_game", {**self.spec.parameters, **needed})
