"""The networks that `train` offers."""

from typing import Any

from ...envs import Game, SpecError
from ...envs.core.errors import one_of


def policy_settings(game: Game, name: str | None) -> dict[str, Any]:
    """The algorithm's keywords for the policy of this name, or for the game's default."""
    from ...wrappers.sparse import SparseBuffer, SparsePolicy
    from ...wrappers.sparse_chess import ChessPolicy

    sparse = {"sparse": SparsePolicy, "chess": ChessPolicy}
    if name is None:
        name = "sparse" if game.game_type.short_name == "chess" else "dense"
    if one_of("policy", name, ["dense", *sparse]) == "dense":
        return {"policy": "MlpPolicy"}
    if game.action_box:
        raise SpecError(f"The policy {name!r} needs discrete actions, which {game.game_type.short_name} lacks.")
    return {"policy": sparse[name], "rollout_buffer_class": SparseBuffer}
