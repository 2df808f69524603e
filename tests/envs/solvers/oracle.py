"""OpenSpiel's games behind our API, so that the solvers meet trees that no built-in game has."""

import random

import pyspiel

from gamelab.envs import ChanceMode, Game, GameType, Parameter, State


class BorrowedState(State):
    def __init__(self, game):
        super().__init__(game)
        self.inner = game.inner.new_initial_state()

    def current_player(self):
        return int(self.inner.current_player())

    def _legal_actions(self, seat):
        return self.inner.legal_actions(seat)

    def chance_outcomes(self):
        return self.inner.chance_outcomes()

    def _apply_action(self, action):
        self.inner.apply_action(action)

    def _apply_actions(self, actions):
        self.inner.apply_actions(actions)

    def returns(self):
        return self.inner.returns()

    def _information_state_string(self, seat):
        return self.inner.information_state_string(seat)

    def _observation_tensor(self, seat):
        return [0.0]

    def _save(self):
        return {"inner": self.inner.clone()}

    def __str__(self):
        return str(self.inner)


class Borrowed(Game):
    game_type = GameType(
        "borrowed",
        "Borrowed",
        chance_mode=ChanceMode.EXPLICIT_STOCHASTIC,
        parameter_specification={"text": Parameter(str)},
    )

    def __init__(self, /, **parameters):
        super().__init__(**parameters)
        self.inner = pyspiel.load_game(self.parameters["text"])

    def new_initial_state(self):
        return BorrowedState(self)

    def num_players(self):
        return self.inner.num_players()

    def num_distinct_actions(self):
        return self.inner.num_distinct_actions()

    def min_utility(self):
        return self.inner.min_utility()

    def max_utility(self):
        return self.inner.max_utility()

    def max_game_length(self):
        return self.inner.max_game_length()

    def observation_tensor_shape(self):
        return [1]


def random_table(theirs, seed):
    """A policy for an OpenSpiel game, as lists of pairs. About a fifth of the actions are never played."""
    rng, table = random.Random(seed), {}
    for key, row in sorted(pyspiel.UniformRandomPolicy(theirs).policy_table().items()):
        weights = [rng.random() * (rng.random() > 0.2) for _ in row]
        weights[0] += not any(weights)
        table[key] = [(action, weight / sum(weights)) for (action, _), weight in zip(row, weights, strict=True)]
    return table
