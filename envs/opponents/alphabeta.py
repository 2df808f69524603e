"""The `alphabeta` opponent."""

import pkgutil
from collections.abc import Mapping
from typing import Any, ClassVar

from ..core.errors import SpecError
from ..core.game import Game
from ..core.parameters import Parameter
from ..core.seeds import Randomness, as_key
from ..core.state import State
from ..core.types import Dynamics, Information, move_text
from ..search.engines import Minimax
from .analysis import Analysis, Budget
from .searching import SECONDS, Searching

MAX_DEPTH, MAX_NODES = 64, 10**12
NODES_AT_DEPTH = 100_000_000  # where only a depth is given, so that a hopeless one still returns
ENGINES = {"chess": f"{__package__}.chess_engine:Engine"}  # games with a search of their own


class AlphaBeta(Searching):
    """Alpha-beta search with iterative deepening, for games of perfect information. In chess it is a full engine."""

    name = "alphabeta"
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "depth": Parameter(int, MAX_DEPTH, "The most plies to look ahead.", 1, MAX_DEPTH),
        "nodes": Parameter(int, 20_000, "The most to visit. The default applies if no limit is given.", 1, MAX_NODES),
        "seconds": SECONDS,
    }

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        super().__init__(game, **parameters)
        kind, values = game.game_type, self.parameters
        if kind.information != Information.PERFECT_INFORMATION or kind.dynamics != Dynamics.SEQUENTIAL:
            cause = "a seat cannot see everything" if kind.dynamics == Dynamics.SEQUENTIAL else "moves are simultaneous"
            raise SpecError(
                f"alphabeta needs perfect information and turns, but in {kind.short_name} {cause}. "
                "mcts plays such games."
            )
        given = {key: value for key, value in values.items() if key in parameters}
        self.parameters = given or {"nodes": values["nodes"]}
        nodes = self.parameters.get("nodes", MAX_NODES if "seconds" in given else NODES_AT_DEPTH)
        self._budget = Budget(values["depth"], nodes, self.seconds)

    def analyse(self, state: State, seed: Randomness = 0) -> Analysis:
        """The search behind a decision, as numbers."""
        found: Analysis = self._search(state, self.require_turn(state, None), as_key(seed))
        return found

    def _new_engine(self) -> Any:
        own = ENGINES.get(self.game.game_type.short_name)
        return (pkgutil.resolve_name(own) if own else Minimax)(self.game, self._budget)

    def _action(self, found: Analysis) -> int:
        return found.line[0]

    def _explain(self, found: Analysis, state: State) -> str:
        state, moves = state.clone(), []
        for action in found.line:
            if not state.is_player_node():
                break
            moves.append(move_text(*state.action_to_move(action)))
            state.apply_action(action)
        score = f"{found.score:+.2f}" if found.mate is None else f"mate {found.mate}"
        return f"depth {found.depth}, score {score}, nodes {found.nodes}, line {' '.join(moves)}"
