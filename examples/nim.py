"""Nim in plain Python: take one to three stones, and whoever takes the last one wins."""

from gamelab.envs import TERMINAL, Game, GameType, Information, State, Utility, check_game, register_game
from gamelab.lab import evaluate


class NimState(State):
    stones, turn = 21, 0

    def current_player(self):
        return self.turn if self.stones else TERMINAL

    def _legal_actions(self, seat):
        return list(range(min(3, self.stones)))

    def _apply_action(self, action):
        self.stones, self.turn = self.stones - action - 1, 1 - self.turn

    def returns(self):
        return [0.0 if self.stones else -1.0 if seat == self.turn else 1.0 for seat in (0, 1)]

    def _action_to_string(self, player, action):
        return f"take{action + 1}"

    def _observation_tensor(self, seat):
        return [count == self.stones for count in range(22)]

    def __str__(self):
        return f"{self.stones} stones, seat {self.turn} to move"


@register_game
class Nim(Game):
    game_type = GameType("nim", "Nim", information=Information.PERFECT_INFORMATION, utility=Utility.ZERO_SUM)
    observation_bounds = (0.0, 1.0)

    def new_initial_state(self):
        return NimState(self)

    def num_distinct_actions(self):
        return 3

    def min_utility(self):
        return -1.0

    def max_utility(self):
        return 1.0

    def max_game_length(self):
        return 21

    def observation_tensor_shape(self):
        return [22]


if __name__ == "__main__":
    check_game("nim")
    print(evaluate("nim", "mcts(simulations=30)", "random", pairs=20, seed=0))
