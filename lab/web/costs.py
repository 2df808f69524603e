"""How much work a request may ask for. What was admitted at start-up is its owner's affair, and has no such bound."""

import math
from collections.abc import Mapping
from typing import Any

from ...envs import Game
from ...envs.core.spec import Spec
from ...envs.games.matrix.game import MatrixGame
from ...envs.solvers.tree import flatten
from .errors import TooCostly

MAX_DECISIONS = 100_000
MAX_PLAYERS = 256  # in one request, those inside mixtures too
MAX_SOLVING = 10**9  # nodes of the tree, times iterations
MAX_ROLLOUT_STEPS = 10**8
MAX_DEPTH_ALONE = 8
_BUDGETS: Mapping[str, Mapping[str, float]] = {
    "alphabeta": {"nodes": 20_000_000, "seconds": 30},
    "equity": {"samples": 1_000_000},
    "mcts": {"simulations": 200_000, "seconds": 30},
}
_ADVICE = "To go further, admit the player with `gamelab serve --player`."


def require_short(game: Game, max_decisions: int | None) -> None:
    longest = game.max_game_length() * game.decisions_per_step()
    if (longest := min(longest, max_decisions or longest)) > MAX_DECISIONS:
        raise TooCostly(
            f"This match could take {longest:,} decisions, and the server's limit is {MAX_DECISIONS:,}. "
            "Shorten the game, or give max_decisions."
        )


def require_cheap(spec: Spec, values: Mapping[str, Any], game: Game) -> None:
    """`values` are the spec's checked parameters, with the defaults."""
    given = spec.parameters
    for name, most in _BUDGETS.get(spec.name, {}).items():
        if name in given and values[name] > most:
            raise TooCostly(f"A request may give {spec.name} at most {most:,} {name}. {_ADVICE}")
    if spec.name == "alphabeta" and not given.keys() & {"nodes", "seconds"} and given.get("depth", 0) > MAX_DEPTH_ALONE:
        raise TooCostly(f"Beyond depth {MAX_DEPTH_ALONE}, give alphabeta nodes or seconds too. {_ADVICE}")
    if spec.name == "mcts" and values["seconds"] == math.inf:
        steps = values["simulations"] * min(values["horizon"], game.max_game_length())
        if steps > MAX_ROLLOUT_STEPS:
            raise TooCostly(
                f"mcts could take {steps:,} steps a decision; the limit is {MAX_ROLLOUT_STEPS:,}. {_ADVICE}"
            )
    if spec.name == "nash" and not isinstance(game, MatrixGame):
        most = MAX_SOLVING // len(flatten(game).nodes.mover)
        if values["iterations"] > most and not game.game_type.information.startswith("perfect"):
            raise TooCostly(f"In this game a request may give nash at most {most:,} iterations. {_ADVICE}")
