"""Registers `gamelab/<game>-v<version>` with PettingZoo and Gymnasium. Entry points are names, not imports."""

import gymnasium
import pettingzoo

from .core.registry import GAMES, ON_REGISTER, PACKAGE


def _register(name: str, version: int) -> None:
    id_ = f"gamelab/{name}-v{version}"
    if id_ in gymnasium.registry:
        return
    pettingzoo.register("aec", id_, f"{PACKAGE}:aec_env", kwargs={"game": name})
    pettingzoo.register("parallel", id_, f"{PACKAGE}:parallel_env", kwargs={"game": name})
    # The environment enforces its own order, and Gymnasium's wrappers would hide clone_state and action_masks.
    gymnasium.register(
        id_,
        "gamelab.wrappers:gym_env",
        vector_entry_point="gamelab.wrappers:vector_env",
        order_enforce=False,
        disable_env_checker=True,
        kwargs={"game": name},
    )


def register_ids() -> None:
    for name in GAMES.entries:
        _register(name, 0)
    ON_REGISTER.append(_register)
