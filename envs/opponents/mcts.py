"""The `mcts` opponent."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from ..core.compiled import CompiledGame
from ..core.errors import SpecError, Unsupported
from ..core.game import Game
from ..core.parameters import Parameter
from ..core.state import State
from ..search.engines import Simulated, TreeSearch
from .searching import SECONDS, Searching

MAX_SIMULATIONS = 10_000_000
TIMED_SIMULATIONS = 1_000_000  # for each second, where only a time is given


class Mcts(Searching):
    """Monte Carlo tree search with random playouts. Each simulation draws what the seat cannot see afresh."""

    name = "mcts"
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "simulations": Parameter(int, 1000, "For each decision.", 1, MAX_SIMULATIONS),
        "exploration": Parameter(float, 1.0, "UCT's constant, in units of the range of returns.", 0, 1000),
        "horizon": Parameter(int, 1000, "The most decisions in one simulation.", 1, 1_000_000),
        "seconds": SECONDS,
    }

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        super().__init__(game, **parameters)
        if self.seconds < math.inf and "simulations" not in parameters:
            self.parameters["simulations"] = int(min(MAX_SIMULATIONS, self.seconds * TIMED_SIMULATIONS))
        if not isinstance(game, CompiledGame):
            try:
                game.new_initial_state().resample_from_infostate(0, 0)
            except Unsupported as error:
                raise SpecError(f"mcts must resample what a seat cannot see, but {error}") from error

    def _new_engine(self) -> TreeSearch:
        values = self.parameters
        return TreeSearch(self.game, values["simulations"], self.seconds, values["exploration"], values["horizon"])

    def _action(self, found: Simulated) -> int:
        return found.action

    def _explain(self, found: Simulated, state: State) -> str:
        share = f"{found.visits:,} of {found.simulations:,}"
        return f"{share} simulations took this move, and gained {found.mean:+,.2f} each"
