"""Settings that suit these games."""

from typing import Any

from ...envs import Game, RewardModel

STEPS = 1_000_000
LEARNING_RATE, ENTROPY = 1e-3, 0.01
# In these small games PPO settles on a poor strategy within a few updates, unless `ent_coef` starts higher.
FIRST_ENTROPY = {"kuhn_poker": 0.1, "leduc_poker": 0.1}
MANY_ACTIONS = 1000
# One hold'em opponent teaches one trick: `random` folds to any bet, and `call` never makes one.
SPARRING = {"holdem": ["random", "call", "equity"]}
# A game that pays at every step of a long episode needs discounting, and rewards scaled by the step.
STEPWISE = {"gamma": 0.95, "n_epochs": 10, "ent_coef": 0.0}


def _is_stepwise(game: Game) -> bool:
    return game.num_players() == 1 and game.game_type.reward_model == RewardModel.REWARDS


def opponents(game: Game) -> list[str]:
    return SPARRING.get(game.game_type.short_name, ["random"])


def shape(game: Game, plays_itself: bool) -> tuple[int, int]:
    """The number of environments, and the steps that each takes between updates."""
    if _is_stepwise(game) or game.mask_size > MANY_ACTIONS:
        return 64, 32
    return (1024, 8) if plays_itself else (256, 32)  # a pool splits each batch among several networks


def reward_scale(game: Game) -> float:
    largest = max(abs(game.min_utility()), abs(game.max_utility())) or 1.0
    return 1 / (largest / (game.max_game_length() if _is_stepwise(game) else 1))


def settings(game: Game, count: int, rollout: int) -> dict[str, Any]:
    """The algorithm's keywords for `count` environments."""
    return {
        "n_steps": rollout,
        "batch_size": count * rollout // 4,
        "n_epochs": 2,
        "gamma": 1.0,
        "ent_coef": ENTROPY,
        "learning_rate": LEARNING_RATE,
        "device": "cpu",
        **(STEPWISE if _is_stepwise(game) else {}),
    }
