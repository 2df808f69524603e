"""Shared helpers, and Python games that reach what the built-in ones do not."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

from examples.custom_game import Race
from gamelab.envs import (
    CHANCE,
    SIMULTANEOUS,
    TERMINAL,
    ActionBox,
    ChanceMode,
    ContinuousGame,
    ContinuousState,
    Dynamics,
    Game,
    GameType,
    Information,
    Parameter,
    RewardModel,
    State,
    Utility,
    load_game,
    register_game,
    registered_game_types,
)

ROOT = Path(__file__).parent.parent
THREE_PLAYERS = f"matrix(payoffs={(np.arange(36).reshape(2, 3, 2, 3) * 7 % 11 - 3.5).tolist()},rounds=3,recall=2)"
FOOLS_MATE = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3"


def data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the data set {name} is not beside this checkout")
    return path


class AuctionState(State):
    """Each round, two of three seats bid for a prize whose worth is sampled afterwards."""

    def __init__(self, game):
        super().__init__(game)
        self.round, self.bids, self.totals, self.paid = 0, None, [0.0] * 3, [0.0] * 3

    def current_player(self):
        return TERMINAL if self.round == 3 else CHANCE if self.bids else SIMULTANEOUS

    def _legal_actions(self, seat):
        return [] if seat == self.round else [0, 2]

    def _apply_actions(self, actions):
        self.bids, self.paid = actions, [0.0] * 3

    def _apply_action(self, action):
        winner = self.bids.index(max(self.bids))
        self.paid[winner] = float(random.Random(action).randrange(5) - self.bids[winner])
        self.totals[winner] += self.paid[winner]
        self.round, self.bids = self.round + 1, None

    def returns(self):
        return self.totals.copy()

    def rewards(self):
        return self.paid.copy()

    def _observation_tensor(self, seat):
        return [1 + self.round, self.totals[seat]]

    def __str__(self):
        return f"{self.round} {self.bids} {self.totals}"


@register_game
class Auction(Game):
    game_type = GameType(
        "auction",
        "Auction",
        dynamics=Dynamics.SIMULTANEOUS,
        chance_mode=ChanceMode.SAMPLED_STOCHASTIC,
        information=Information.PERFECT_INFORMATION,
        reward_model=RewardModel.REWARDS,
        min_num_players=3,
        max_num_players=3,
        parameter_specification={"label": Parameter(str, "lot")},
    )
    observation_bounds = (-10.0, 10.0)

    def new_initial_state(self):
        return AuctionState(self)

    def num_distinct_actions(self):
        return 3

    def min_utility(self):
        return -4.0

    def max_utility(self):
        return 8.0

    def max_game_length(self):
        return 3

    def observation_tensor_shape(self):
        return [2]


class DartsState(ContinuousState):
    """Two throws each, in three dimensions. The seats share ten points, by how near to the origin they came."""

    def __init__(self, game):
        super().__init__(game)
        self.misses = []

    def current_player(self):
        return TERMINAL if len(self.misses) == 4 else len(self.misses) % 2

    def _apply_action(self, action):
        self.misses.append(float(np.linalg.norm(self.get_game().action_box.vector(action))))

    def returns(self):
        lead = sum(self.misses[1::2]) - sum(self.misses[::2])
        return [5 + lead, 5 - lead] if self.is_terminal() else [0.0, 0.0]

    def _observation_tensor(self, seat):
        return [1, len(self.misses)]

    def __str__(self):
        return str(self.misses)


@register_game
class Darts(ContinuousGame):
    game_type = GameType("darts", "Darts", information=Information.PERFECT_INFORMATION, utility=Utility.CONSTANT_SUM)
    action_box = ActionBox([-1, -1, 0], [1, 1, 2])
    observation_bounds = (0.0, 5.0)

    def new_initial_state(self):
        return DartsState(self)

    def min_utility(self):
        return 0.0

    def max_utility(self):
        return 10.0

    def utility_sum(self):
        return 10.0

    def max_game_length(self):
        return 4

    def observation_tensor_shape(self):
        return [2]


REGISTERED = [kind.short_name for kind in registered_game_types() if not kind.contains_required_parameters()]
assert {Race.game_type.short_name, "auction", "chess"} <= set(REGISTERED)
VARIANTS = [
    "chess(history=8,auto_draw=false)",
    "chess(fen=8/P6k/8/8/8/8/p6K/8 w - - 90 70)",
    "holdem(stack=[900,20000])",
    "holdem(stack=[7,12],small_blind=1,big_blind=2,bets=[])",
    "holdem(stack=400,imported=true)",
    "prisoners_dilemma(rounds=12,recall=3)",
    THREE_PLAYERS,
]
NO_DECISIONS = ["holdem(stack=[30,1000])", f"chess(fen={FOOLS_MATE})"]
FAMILIES = ["chess", "holdem", "kuhn_poker", "prisoners_dilemma(rounds=5)", THREE_PLAYERS, "race", "auction"]


def over(specs):
    return pytest.mark.parametrize("spec", specs, ids=[spec[:40] for spec in specs])


def legal(mask, rng):
    return int(rng.choice(np.flatnonzero(mask)))


def play(game, *moves):
    """The state after named moves and chance outcomes. "raise 6" has an amount."""
    state = load_game(game).new_initial_state()
    for move in moves:
        state.apply_move(*(("raise", int(move[6:])) if move.startswith("raise ") else (move,)))
    return state


def random_states(game, rng):
    """Each state of one random game. It is one object, which changes."""
    state = game.new_initial_state()
    yield state
    while not state.is_terminal():
        if state.is_chance_node():
            state.submit(state.chance_outcome(rng.getrandbits(63)))
        elif game.action_box:
            state.submit(state.random_action(state.actors()[0], rng.getrandbits(63)))
        else:
            state.submit(rng.choice(state.legal_actions(state.actors()[0])))
        yield state


def without_notices(messages):
    """Standard error, less what depends on which tests have compiled before."""
    return re.sub("gamelab: compiling .*\n", "", messages)
