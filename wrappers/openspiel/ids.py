"""The entry points of `gamelab/openspiel-v0`, whose keyword `game` is OpenSpiel's name or spec."""

from collections.abc import Callable
from typing import Any

from ... import envs, wrappers


def _bridged(face: Callable[..., Any]) -> Callable[..., Any]:
    def make(**options: Any) -> Any:
        given = {"game": options.pop("game")} if "game" in options else {}
        return face(envs.load_game("openspiel", given), **options)

    return make


aec_env, parallel_env = _bridged(envs.aec_env), _bridged(envs.parallel_env)
gym_env, vector_env = _bridged(wrappers.gym_env), _bridged(wrappers.vector_env)
