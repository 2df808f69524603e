"""A game in plain Python. It gets every environment, evaluation and the lab."""

from gamelab.envs import (
    CHANCE,
    TERMINAL,
    ChanceMode,
    Game,
    GameType,
    Information,
    Parameter,
    State,
    Utility,
    check_game,
    register_game,
)
from gamelab.lab import evaluate

WALK, LEAP = 0, 1


class RaceState(State):
    """Walk one square, or leap: three squares with probability 0.4, otherwise none."""

    def __init__(self, game):
        super().__init__(game)
        self.goal = game.parameters["goal"]
        self.squares, self.turn, self.leaping = [0, 0], 0, False

    def current_player(self):
        if max(self.squares) >= self.goal or self.turn == self.get_game().max_game_length():
            return TERMINAL
        return CHANCE if self.leaping else self.turn % 2

    def _legal_actions(self, seat):
        return [WALK, LEAP]

    def chance_outcomes(self):
        return [(0, 0.6), (3, 0.4)]

    def _apply_action(self, action):
        if not self.leaping and action == LEAP:
            self.leaping = True
            return
        self.squares[self.turn % 2] += action if self.leaping else 1
        self.turn, self.leaping = self.turn + 1, False

    def returns(self):
        lead = float((self.squares[0] >= self.goal) - (self.squares[1] >= self.goal))
        return [lead, -lead]

    def _action_to_string(self, player, action):
        return f"{action} squares" if player == CHANCE else ("walk", "leap")[action]

    def _observation_tensor(self, seat):
        return [1.0, *(min(1.0, self.squares[s] / self.goal) for s in (seat, 1 - seat))]

    def __str__(self):
        return f"{self.squares[0]} to {self.squares[1]} after {self.turn} turns" + ", leaping" * self.leaping


@register_game
class Race(Game):
    game_type = GameType(
        "race",
        "Race",
        chance_mode=ChanceMode.EXPLICIT_STOCHASTIC,
        information=Information.PERFECT_INFORMATION,
        utility=Utility.ZERO_SUM,
        parameter_specification={"goal": Parameter(int, 6, "The square to reach.", 1, 100)},
    )
    observation_bounds = (0.0, 1.0)

    def new_initial_state(self):
        return RaceState(self)

    def num_distinct_actions(self):
        return 2

    def max_chance_outcomes(self):
        return 4

    def min_utility(self):
        return -1.0

    def max_utility(self):
        return 1.0

    def max_game_length(self):
        return 4 * self.parameters["goal"]

    def observation_tensor_shape(self):
        return [3]


def always_leap(view, legal_moves, memory, limits):
    return "leap"


if __name__ == "__main__":
    check_game("race")
    print(evaluate("race(goal=9)", always_leap, "random", pairs=500, seed=0))
