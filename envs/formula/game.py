"""A formula as a game."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from typing import Any, Self

from ..core.errors import IllegalAction, Unsupported, shown
from ..core.game import Game
from ..core.registry import load_game
from ..core.state import State
from ..core.types import RULES_FAULT, ChanceMode, Dynamics, GameType, Information, Move, RewardModel, Utility, move_text
from ..kernels.row import CHANCE, SIMULTANEOUS, TERMINAL
from ..tables import MAX_CHANCE_RUN
from .errors import RulesError
from .moves import MAX_DECLARED
from .program import PARAMETERS, load_program
from .resample import Resampler, advance
from .rules import MAX_PLAYERS, OPTIONAL, REQUIRED, Position, Rules


class FormulaState(State):
    """Where the rules fail, a step raises RulesError and changes nothing. In a match it ends the game instead."""

    _game: "FormulaGame"

    def __init__(self, game: "FormulaGame", *, in_match: bool = False) -> None:
        super().__init__(game)
        self._in_match = in_match
        try:
            self._now = game.rules.start
        except RulesError as error:
            self._fail(game.rules.blank(), error)

    def _fail(self, last: Position, error: RulesError) -> None:
        if not self._in_match:
            raise error
        reason, views = f"{RULES_FAULT}: {error}", [view or "null" for view in last.views]
        self._now = Position(last.state, last.returns, [0.0] * len(views), views, last.recall, TERMINAL, reason)

    def _apply_actions(self, actions: Sequence[int]) -> None:
        try:
            self._now = advance(self._game.rules, self._now, actions)
        except RulesError as error:
            self._fail(self._now, error)

    def _apply_action(self, action: int) -> None:
        self._apply_actions([action])

    def current_player(self) -> int:
        return self._now.player

    def _legal_actions(self, seat: int) -> list[int]:
        return list(self._now.options[seat].actions) if seat in self._now.options else []

    def _allows(self, seat: int, action: int) -> bool:
        return self._now.options[seat].move_of(action) is not None

    def _allows_outcome(self, outcome: int) -> bool:
        return outcome in self._now.outcomes

    def _moves(self, seat: int) -> list[Move]:
        return self._now.options[seat].moves.copy()

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        options = self._now.options.get(seat)
        if move := options and options.move_of(action):
            return move
        raise IllegalAction(f"Seat {seat} has no action {shown(action)} here.")

    def _action_of(self, seat: int, move: str, amount: int | None) -> int:
        return self._now.options[seat].action_of(move, amount) or 0

    def _action_to_string(self, player: int, action: int) -> str:
        if player != CHANCE:
            return move_text(*self._move_of(player, action))
        if action not in self._now.outcomes:
            raise IllegalAction(f"There is no chance outcome {shown(action)} here.")
        return str(self._now.outcomes[action][0])

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(outcome, share) for outcome, (_, share) in self._now.outcomes.items()]

    def returns(self) -> list[float]:
        return self._now.returns.copy()

    def rewards(self) -> list[float]:
        return self._now.paid.copy()

    def terminal_reason(self) -> str | None:
        return self._now.reason

    def __str__(self) -> str:
        return json.dumps(self._now.state, ensure_ascii=False)

    def _view(self, seat: int | None) -> Any:
        return json.loads(str(self) if seat is None else self._now.views[seat])

    def _observation_string(self, seat: int) -> str:
        return self._now.views[seat]

    def _position(self, seat: int) -> str:
        return self._now.views[seat] if self._has_secrets() else str(self)

    def _information_state_string(self, seat: int) -> str:
        return f"{self._now.views[seat]} {self._now.recall[seat]}" if self._has_secrets() else self.history_str()

    def _observation_tensor(self, seat: int) -> Any:
        return self._game.rules.features(self._now, seat, self._game.observation_tensor_shape())

    def _resample(self, seat: int, key: int) -> Self:
        twin = self.clone()
        if self._has_secrets():
            path = Resampler(self._game.rules, self._history, seat, key).search()
            twin._history, twin._now = [action for step, _ in path for action in step], path[-1][1]
            twin._rounds = sum(position.player == SIMULTANEOUS for _, position in path[:-1])
        return twin

    def _save(self) -> Any:
        return self._now, self._in_match

    def _load(self, position: Any) -> None:
        self._now, self._in_match = position

    def full_history(self) -> Any:
        """A match whose rules fail at the start has no history, and no start to walk it from."""
        return super().full_history() if self._history else []


class FormulaGame(Game):
    game_type = GameType(
        "formula",
        "A game written as a formula",
        min_num_players=1,
        max_num_players=MAX_PLAYERS,
        parameter_specification=PARAMETERS,
    )
    names_its_file = True

    def __init__(self, /, **parameters: Any) -> None:
        self.program = load_program(parameters, REQUIRED, OPTIONAL)
        self.parameters, self._given = {"source": self.program.source}, ("source",)
        self.rules = rules = Rules(self.program)
        self.game_type = dataclasses.replace(
            self.game_type,
            long_name=rules.name,
            dynamics=Dynamics.SIMULTANEOUS if rules.simultaneous else Dynamics.SEQUENTIAL,
            chance_mode=ChanceMode.EXPLICIT_STOCHASTIC if "chance" in self.program else ChanceMode.DETERMINISTIC,
            information=Information.IMPERFECT_INFORMATION if rules.hidden else Information.PERFECT_INFORMATION,
            utility=Utility.ZERO_SUM if rules.zero_sum else Utility.GENERAL_SUM,
            reward_model=RewardModel.REWARDS if rules.stepwise else RewardModel.TERMINAL,
            min_num_players=rules.seats,
            max_num_players=rules.seats,
            provides_observation_tensor="actions" in self.program and "features" in self.program,
            terminal_reasons=tuple(rules.reasons),
            public_moves=rules.public_moves,
        )

    def new_initial_state(self) -> FormulaState:
        return FormulaState(self)

    def new_match_state(self) -> FormulaState:
        return FormulaState(self, in_match=True)

    def num_distinct_actions(self) -> int:
        return self.rules.space.size

    def max_chance_outcomes(self) -> int:
        return len(self.rules.outcome_ids or range(MAX_DECLARED)) if "chance" in self.program else 0

    def max_chance_nodes_in_history(self) -> int:
        return MAX_CHANCE_RUN * (self.max_game_length() + 1) if "chance" in self.program else 0

    def min_utility(self) -> float:
        return self.rules.bounds[0]

    def max_utility(self) -> float:
        return self.rules.bounds[1]

    def max_game_length(self) -> int:
        return self.rules.max_length

    def opening_length(self) -> int:
        """Random openings could use up the whole of a short game that does not say how long it is."""
        return min(super().opening_length(), 4 if "max_length" in self.program else 1)

    @functools.cached_property
    def _shape(self) -> tuple[int, ...]:
        if not self.game_type.provides_observation_tensor:
            raise Unsupported(f"{self.program.label} must define `actions` and `features` to be an environment.")
        return self.rules.features(self.rules.start, 0).shape

    def observation_tensor_shape(self) -> list[int]:
        return list(self._shape)

    def encoding(self) -> str:
        return self.program.label

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.spec,)
