"""The networks that `train` offers."""

from typing import Any

from ...envs import Game, SpecError
from ...envs.core.errors import one_of

MAX_LINE_CELLS = 144  # the work of `lines` grows with the square of the board's area


def _has_lines(game: Game) -> bool:
    given = game.parameters
    return game.game_type.short_name == "connect_four" and given["rows"] * given["columns"] <= MAX_LINE_CELLS


def _lines_settings(game: Game) -> dict[str, Any]:
    from ...wrappers.lines import LinesPolicy

    if not _has_lines(game):
        raise SpecError(f"The policy 'lines' needs connect_four with at most {MAX_LINE_CELLS} cells.")
    length = {"length": game.parameters["x_in_row"]}
    return {"policy": LinesPolicy, "policy_kwargs": length, "learning_rate": 0.01, "gae_lambda": 0.8}


def policy_settings(game: Game, name: str | None) -> dict[str, Any]:
    """The algorithm's keywords for the policy of this name, or for the game's default."""
    from ...wrappers.sparse import SparseBuffer, SparsePolicy
    from ...wrappers.sparse_chess import ChessPolicy

    sparse = {"sparse": SparsePolicy, "chess": ChessPolicy}
    if name == "lines" or (name is None and _has_lines(game)):
        return _lines_settings(game)
    if name is None:
        name = "sparse" if game.game_type.short_name == "chess" else "dense"
    if one_of("policy", name, ["dense", "lines", *sparse]) == "dense":
        return {"policy": "MlpPolicy"}
    if game.action_box:
        raise SpecError(f"The policy {name!r} needs discrete actions, which {game.game_type.short_name} lacks.")
    return {"policy": sparse[name], "rollout_buffer_class": SparseBuffer}
