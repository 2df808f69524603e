"""A compiled game in a package of its own. Once that is installed, `pig` is a game like any other."""

from gamelab.envs import CHANCE, ChanceMode, GameType, Information, Parameter, Utility
from gamelab.envs.compiled import CompiledGame, CompiledState

from . import rules


class PigState(CompiledState):
    def _action_to_string(self, player, action):
        return f"rolled {action + 1}" if player == CHANCE else ("roll", "hold")[action]

    def __str__(self):
        row = self._row
        return f"{row[rules.SCORES]} to {row[rules.SCORES + 1]}; seat {row[rules.SEAT]} has {row[rules.TOTAL]} at stake"


class Pig(CompiledGame):
    game_type = GameType(
        "pig",
        "Pig",
        chance_mode=ChanceMode.EXPLICIT_STOCHASTIC,
        information=Information.PERFECT_INFORMATION,
        utility=Utility.ZERO_SUM,
        parameter_specification={"goal": Parameter(int, 100, "The score that wins.", 1, 1000)},
        terminal_reasons=("won", "time_limit"),
        truncations=("time_limit",),
    )
    rules, state_class, label = rules, PigState, "pig"

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self._configure(rules.ROW_SIZE, [self.parameters["goal"], self.max_game_length()])

    def num_distinct_actions(self):
        return 2

    def max_chance_outcomes(self):
        return 6

    def min_utility(self):
        return -1.0

    def max_utility(self):
        return 1.0

    def max_game_length(self):
        return 100 + 10 * self.parameters["goal"]

    def observation_tensor_shape(self):
        return [5]
