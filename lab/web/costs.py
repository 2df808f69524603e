"""How much work a request may ask for. What was admitted at start-up is its owner's affair, and has no such bound."""

from collections.abc import Mapping
from typing import Any

from ...envs import Game, Information
from ...envs.core.compiled import CompiledGame
from ...envs.core.spec import Spec
from ...envs.games.matrix.game import MatrixGame
from ...envs.solvers.tree import flatten
from .errors import TooCostly

MAX_DECISIONS = 100_000
MAX_PLAYERS = 256  # in one request, those inside mixtures too
MAX_SECONDS, MAX_SAMPLES, MAX_SIMULATIONS = 30, 1_000_000, 200_000
MAX_SOLVING = 10**9  # nodes of the tree, times iterations
# For a compiled game, and for any other: alpha-beta's nodes, its depth where nothing else limits it, and MCTS's steps.
COMPILED, INTERPRETED = (20_000_000, 8, 10**8), (200_000, 4, 10**6)


def require_short(game: Game, max_decisions: int | None) -> None:
    longest = game.max_game_length() * game.decisions_per_step()
    if (longest := min(longest, max_decisions or longest)) > MAX_DECISIONS:
        raise TooCostly(
            f"This match could take {longest:,} decisions, and the server's limit is {MAX_DECISIONS:,}. "
            "Shorten the game, or give max_decisions."
        )


def _budgets(spec: Spec, values: Mapping[str, Any], game: Game) -> dict[str, tuple[float, int]]:
    """What is asked for and what is allowed, by the words for it."""
    nodes, depth, steps = COMPILED if isinstance(game, CompiledGame) else INTERPRETED
    given = spec.parameters
    timed = {"seconds": (values["seconds"], MAX_SECONDS)} if "seconds" in given and "seconds" in values else {}
    match spec.name:
        case "alphabeta" if "depth" in given and "nodes" not in given:
            return timed or {"plies without nodes or seconds": (values["depth"], depth)}
        case "alphabeta":
            return timed or {"nodes": (values["nodes"], nodes)}
        case "mcts":
            asked = values["simulations"] * min(values["horizon"], game.max_game_length())
            return {"simulations": (values["simulations"], MAX_SIMULATIONS), **(timed or {"steps": (asked, steps)})}
        case "equity":
            return {"samples": (values["samples"], MAX_SAMPLES)}
        case "nash" if game.game_type.information == Information.IMPERFECT_INFORMATION:
            size = 1 if isinstance(game, MatrixGame) else len(flatten(game).nodes.mover)
            return {"iterations": (values["iterations"], MAX_SOLVING // size)}
    return {}


def require_cheap(spec: Spec, values: Mapping[str, Any], game: Game) -> None:
    """`values` are the spec's checked parameters, with the defaults."""
    for what, (asked, most) in _budgets(spec, values, game).items():
        if asked > most:
            raise TooCostly(
                f"In this game a request may give {spec.name} at most {most:,} {what}, not {asked:,}. "
                "To go further, admit the player with `gamelab serve --player NAME=SPEC`."
            )
