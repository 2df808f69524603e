"""A game's facts, read from the code, for `gamelab games` and the docs' tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .core.errors import GamelabError
from .core.game import Game
from .core.opponent import OPPONENTS, registered_opponents
from .core.parameters import Parameter
from .core.spec import format_value


def _plays(name: str, game: Game) -> bool:
    if not (kind := OPPONENTS.get(name)).trusted:
        return False
    try:
        kind.require_game(game)
    except GamelabError:
        return False
    return True


def facts(game: Game) -> dict[str, Any]:
    kind = game.game_type
    return {
        "title": kind.long_name,
        "id": f"gamelab/{kind.short_name}-v{kind.version}",
        "players": game.num_players(),
        "dynamics": kind.dynamics.value,
        "chance": kind.chance_mode.value,
        "information": kind.information.value,
        "utility": kind.utility.value,
        "returns": [game.min_utility(), game.max_utility()],
        "actions": f"vectors from {game.action_box}" if game.action_box else game.num_distinct_actions(),
        "observation_shape": game.observation_tensor_shape() if game.has_tensor else None,
        "observation_dtype": np.dtype(game.observation_dtype).name,
        "max_game_length": game.max_game_length(),
        "terminal_reasons": list(kind.terminal_reasons),
        "opponents": [name for name in registered_opponents() if _plays(name, game)],
    }


def parameter_rows(declared: Mapping[str, Parameter]) -> list[list[str]]:
    """Name, default, allowed values and description."""
    return [
        [name, "required" if each.is_mandatory else format_value(each.default), each.allowed, each.doc]
        for name, each in declared.items()
    ]
