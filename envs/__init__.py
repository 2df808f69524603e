"""Games, their tree API and their multi-agent environments."""

from .aec import aec_env
from .batch import BatchEnv, BatchStep, batch_env
from .conformance import ConformanceError, check_game
from .core.box import ActionBox
from .core.continuous import ContinuousGame, ContinuousState
from .core.errors import GamelabError, IllegalAction, PlayerError, ResetNeeded, SnapshotError, SpecError, Unsupported
from .core.game import Game
from .core.opponent import Choice, Decision, Opponent, load_opponent, register_opponent, registered_opponents
from .core.parameters import Parameter
from .core.registry import is_game_registered, load_game, register_game, registered_game_types, registered_games
from .core.seeds import sample_chance_outcome
from .core.serialization import deserialize_game_and_state, serialize_game_and_state
from .core.state import State
from .core.types import (
    INVALID_ACTION,
    ChanceMode,
    Dynamics,
    GameType,
    Information,
    Move,
    RewardModel,
    StateType,
    Utility,
)
from .games.holdem.equity import EquityResult, equity
from .ids import register_ids
from .kernels.row import CHANCE, SIMULTANEOUS, TERMINAL
from .opponents.policy import Policy
from .parallel import parallel_env
from .snapshot import Snapshot

__all__ = [
    "CHANCE",
    "INVALID_ACTION",
    "SIMULTANEOUS",
    "TERMINAL",
    "ActionBox",
    "BatchEnv",
    "BatchStep",
    "ChanceMode",
    "Choice",
    "ConformanceError",
    "ContinuousGame",
    "ContinuousState",
    "Decision",
    "Dynamics",
    "EquityResult",
    "Game",
    "GameType",
    "GamelabError",
    "IllegalAction",
    "Information",
    "Move",
    "Opponent",
    "Parameter",
    "PlayerError",
    "Policy",
    "ResetNeeded",
    "RewardModel",
    "Snapshot",
    "SnapshotError",
    "SpecError",
    "State",
    "StateType",
    "Unsupported",
    "Utility",
    "aec_env",
    "batch_env",
    "check_game",
    "deserialize_game_and_state",
    "equity",
    "is_game_registered",
    "load_game",
    "load_opponent",
    "parallel_env",
    "register_game",
    "register_opponent",
    "registered_game_types",
    "registered_games",
    "registered_opponents",
    "sample_chance_outcome",
    "serialize_game_and_state",
]

register_ids()
