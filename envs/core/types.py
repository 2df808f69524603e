"""Static facts about a game, and the small values that its states hand out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from .parameters import Parameter

INVALID_ACTION = -1
RULES_FAULT = "faulty_rules"  # starts the terminal reason of a match state whose rules failed


class Dynamics(StrEnum):
    SEQUENTIAL = auto()
    SIMULTANEOUS = auto()


class ChanceMode(StrEnum):
    DETERMINISTIC = auto()
    EXPLICIT_STOCHASTIC = auto()
    SAMPLED_STOCHASTIC = auto()


class Information(StrEnum):
    ONE_SHOT = auto()
    PERFECT_INFORMATION = auto()
    IMPERFECT_INFORMATION = auto()


class Utility(StrEnum):
    ZERO_SUM = auto()
    CONSTANT_SUM = auto()
    GENERAL_SUM = auto()
    IDENTICAL = auto()


class RewardModel(StrEnum):
    REWARDS = auto()
    TERMINAL = auto()


class StateType(StrEnum):
    TERMINAL = auto()
    CHANCE = auto()
    DECISION = auto()


@dataclass(frozen=True)
class GameType:
    """What kind of game this is. The fields are OpenSpiel's, except the last four."""

    short_name: str
    long_name: str
    dynamics: Dynamics = Dynamics.SEQUENTIAL
    chance_mode: ChanceMode = ChanceMode.DETERMINISTIC
    information: Information = Information.IMPERFECT_INFORMATION
    utility: Utility = Utility.GENERAL_SUM
    reward_model: RewardModel = RewardModel.TERMINAL
    min_num_players: int = 2
    max_num_players: int = 2
    provides_information_state_string: bool = True
    provides_information_state_tensor: bool = False
    provides_observation_string: bool = True
    provides_observation_tensor: bool = True
    parameter_specification: Mapping[str, Parameter] = field(default_factory=dict, hash=False)
    version: int = 0  # rises when the rules' behaviour changes
    terminal_reasons: tuple[str, ...] = ("finished",)
    public_moves: bool = False  # in a game of imperfect information: whether every seat sees every played move
    truncations: tuple[str, ...] = ()  # the terminal reasons that environments report as truncations

    def contains_required_parameters(self) -> bool:
        return any(parameter.is_mandatory for parameter in self.parameter_specification.values())


class Move(NamedTuple):
    """A named action. One that takes an amount accepts every whole number from `min` to `max`."""

    id: str
    min: int | None = None
    max: int | None = None

    def __str__(self) -> str:
        return self.id if self.min is None else f"{self.id} {self.min}..{self.max}"


def move_text(move: str, amount: int | None) -> str:
    return move if amount is None else f"{move} {amount}"


class PlayerAction(NamedTuple):
    player: int
    action: int
