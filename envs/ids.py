"""Registers `gamelab/<game>-v<version>` with PettingZoo and Gymnasium. Entry points are names, not imports."""

import gymnasium
import pettingzoo

from .core.registry import GAMES, ON_REGISTER, PACKAGE

_BRIDGE = "gamelab.wrappers.openspiel.ids"


def _register(name: str, version: int) -> None:
    id_ = f"gamelab/{name}-v{version}"
    if id_ in gymnasium.registry:
        return
    multi, single, kwargs = PACKAGE, "gamelab.wrappers", {"game": name}
    if name == "openspiel":  # its parameter is called `game` too
        multi, single, kwargs = _BRIDGE, _BRIDGE, {}
    pettingzoo.register("aec", id_, f"{multi}:aec_env", kwargs=kwargs)
    pettingzoo.register("parallel", id_, f"{multi}:parallel_env", kwargs=kwargs)
    # The environment enforces its own order, and Gymnasium's wrappers would hide clone_state and action_masks.
    gymnasium.register(
        id_,
        f"{single}:gym_env",
        vector_entry_point=f"{single}:vector_env",
        order_enforce=False,
        disable_env_checker=True,
        kwargs=kwargs,
    )


def register_ids() -> None:
    for name in GAMES.entries:
        _register(name, 0)
    ON_REGISTER.append(_register)
