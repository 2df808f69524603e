import dataclasses
import pickle
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as their_policies
from open_spiel.python.algorithms import best_response as their_responses
from open_spiel.python.algorithms import expected_game_score

from examples.custom_game import Race, RaceState
from gamelab.envs import ChanceMode, PlayerError, Policy, SpecError, Unsupported, load_game, load_opponent
from gamelab.envs.solvers import tree
from gamelab.lab import Estimate, best_response, expected_returns, exploitability, nash_conv, solve
from tests.support import THREE_PLAYERS, Auction, AuctionState, over

from .oracle import Borrowed, random_table

KUHN = pyspiel.load_game("kuhn_poker")
STATES = [card + betting for card in "012" for betting in ("", "p", "b", "pb")]
GOOFSPIEL = "goofspiel(num_cards=3,imp_info=True)"
SEQUENTIAL = ["kuhn_poker", "kuhn_poker(players=3)", "leduc_poker"]


def near(value):
    return pytest.approx(value, abs=1e-9)


def ours(spec):
    return spec if spec == "kuhn_poker" else Borrowed(text=spec)


def betting(probability):
    """A Kuhn table from a function of the information-state string."""
    return {key: {0: 1 - probability(key), 1: probability(key)} for key in STATES}


def test_uniform_play_has_the_published_exploitability():
    assert exploitability("kuhn_poker", "random") == near(11 / 24)
    assert type(exploitability("kuhn_poker", "random")) is float
    assert exploitability(ours("leduc_poker"), "random") == pytest.approx(2.373611, abs=1e-6)


@over([*SEQUENTIAL, GOOFSPIEL])
def test_values_agree_with_openspiel(spec):
    theirs = pyspiel.load_game_as_turn_based(spec)
    for seed in range(2):
        pairs = random_table(theirs, seed)
        policy, root = pyspiel.TabularPolicy(pairs), theirs.new_initial_state()
        if spec == GOOFSPIEL:  # the turn-based form wraps each string in lines of its own
            texts = tree.flatten(ours(spec)).texts
            pairs = {text: row for text in texts for key, row in pairs.items() if text in key}
        assert expected_returns(ours(spec), pairs) == near(pyspiel.expected_returns(root, policy, -1, True))
        assert nash_conv(ours(spec), pairs) == near(pyspiel.nash_conv(theirs, policy))
        assert exploitability(ours(spec), pairs) == near(pyspiel.exploitability(theirs, policy))
        for seat in range(theirs.num_players()):
            response = best_response(ours(spec), pairs, seat)
            assert response.value == near(pyspiel.TabularBestResponse(theirs, seat, policy).value_from_state(root))
            assert expected_returns(ours(spec), response)[seat] == near(response.value)


@over(SEQUENTIAL)
@pytest.mark.parametrize(("algorithm", "solver"), [("cfr", pyspiel.CFRSolver), ("cfr+", pyspiel.CFRPlusSolver)])
def test_cfr_gives_openspiels_average_policy(spec, algorithm, solver):
    theirs = solver(pyspiel.load_game(spec))
    for _ in range(25):
        theirs.evaluate_and_update_policy()
    table, expected = solve(ours(spec), 25, algorithm), theirs.tabular_average_policy().policy_table()
    assert table.keys() == expected.keys()
    assert all(table[key] == near(dict(row)) for key, row in expected.items())
    assert nash_conv(ours(spec), theirs.average_policy()) == near(nash_conv(ours(spec), table))


def test_openspiels_python_policies_are_tables():
    policy = their_policies.TabularPolicy(KUHN)
    policy.action_probability_array[:] = np.random.default_rng(0).dirichlet([1, 1], 12)
    root = KUHN.new_initial_state()
    assert expected_returns("kuhn_poker", policy) == near(expected_game_score.policy_value(root, [policy] * 2))
    values = [their_responses.BestResponsePolicy(KUHN, seat, policy).value(root) for seat in (0, 1)]
    assert best_response("kuhn_poker", policy).value == near(np.mean(values))


def test_every_form_of_a_policy_gives_one_value():
    bets = dict(zip(STATES, np.random.default_rng(1).random(12).tolist(), strict=True))

    def function(view, legal_moves, memory, limits):
        bet = bets[str("JQK".index(view["card"])) + "".join(move[0] for move in view["history"])]
        return {"pass": 3 * (1 - bet), "bet": 3 * bet}

    def network(observations, masks):
        keys = [
            f"{row[2:5].argmax()}" + "".join("pb"[at % 2] for at in np.flatnonzero(row[5:])) for row in observations
        ]
        return np.array([[1 - bets[key], bets[key]] for key in keys])

    expected = pyspiel.exploitability(KUHN, {key: [(0, 1 - p), (1, p)] for key, p in bets.items()})
    for form in (
        betting(bets.get),
        {key: {"bet": p, "pass": 1 - p} for key, p in bets.items()},
        {key: {"0": 1 - p, "1": p} for key, p in bets.items()},
        {key: np.array([1 - p, p]) for key, p in bets.items()},
        [function, Policy(network)],
        function,
    ):
        value = exploitability("kuhn_poker", form)
        assert value == near(expected) and type(value) is float
    likeliest = exploitability("kuhn_poker", betting(lambda key: float(bets[key] > 0.5)))
    assert exploitability("kuhn_poker", Policy(network, deterministic=True)) == near(likeliest)


def test_an_sb3_model_is_sampled():
    torch = pytest.importorskip("torch")
    from sb3_contrib import MaskablePPO

    from gamelab.wrappers import gym_env

    model = MaskablePPO("MlpPolicy", gym_env("kuhn_poker"), seed=0, device="cpu")
    with torch.no_grad():
        model.policy.action_net.weight.zero_()
        model.policy.action_net.bias.copy_(torch.tensor([1.0, 3.0]).log())
    expected = exploitability("kuhn_poker", betting(lambda key: 0.75))
    assert exploitability("kuhn_poker", model) == pytest.approx(expected, abs=1e-6)


def test_a_player_that_draws_for_itself_gets_a_repeatable_estimate():
    def coin(view, legal_moves, memory, limits):
        return random.Random(limits["key"]).choice(legal_moves)

    value = exploitability("kuhn_poker", coin, samples=400)
    assert isinstance(value, Estimate) and "estimated from 400" in str(pickle.loads(pickle.dumps(value)))
    assert value == pytest.approx(11 / 24, abs=0.05) and value == exploitability("kuhn_poker", coin, samples=400)
    pure = exploitability("kuhn_poker", lambda *_: "bet", samples=20)
    assert pure == near(exploitability("kuhn_poker", betting(lambda key: 1))) and type(pure) is float


def test_memory_is_carried_down_the_tree():
    def alternate(view, legal_moves, memory, limits):
        return ({"bet": 1}, None) if memory else ({"pass": 3, "bet": 1}, "acted")

    def stubborn(view, legal_moves, memory, limits):
        move = memory or random.Random(limits["key"]).choice(["pass", "bet"])
        return move, move

    expected = nash_conv("kuhn_poker", betting(lambda key: 1 if key.endswith("pb") else 0.25))
    assert nash_conv("kuhn_poker", alternate) == near(expected)
    expected = expected_returns("kuhn_poker", betting(lambda key: 0 if key.endswith("pb") else 0.5))
    assert expected_returns("kuhn_poker", stubborn, samples=400) == pytest.approx(expected, abs=0.03)


def test_a_mixture_is_drawn_once_for_each_episode():
    game, passive, wild = "kuhn_poker", lambda *_: "pass", lambda *_: "bet"
    mixture = load_opponent("mixture", game, players=[passive, wild], weights=[1, 3])
    table = betting(lambda key: 0 if key.endswith("pb") else 0.75)
    assert nash_conv(game, mixture, samples=4) == near(nash_conv(game, table))
    # With noise, a pass is 0.25 * 0.9 from the passive player and 0.75 * 0.1 from the wild one.
    table = betting(lambda key: (0.225 * 0.1 + 0.075 * 0.9) / 0.3 if key.endswith("pb") else 0.7)
    value = nash_conv(game, load_opponent(mixture, game, epsilon=0.2), samples=4)
    assert value == near(nash_conv(game, table)) and type(value) is float


def test_repeated_rounds_add_up_and_seats_that_share_a_string_stay_apart():
    game = "prisoners_dilemma(rounds=4)"
    assert expected_returns(game, "tit_for_tat", samples=4) == [12, 12]
    assert best_response(game, "tit_for_tat", samples=4).value == 3 + 3 + 3 + 5
    lopsided = "matrix(payoffs=[[[2,-2],[-1,1]],[[0,0],[1,-1]]],rounds=2)"
    table = solve(lopsided, 3000)
    assert table["Observing player: 0. "] == pytest.approx({0: 0.25, 1: 0.75}, abs=0.01)
    assert table["Observing player: 1. "] == pytest.approx({0: 0.5, 1: 0.5}, abs=0.01)
    assert exploitability(lopsided, dict(table)) < 1e-3
    both = {key.partition(". ")[2]: {0: 1.0} for key in table}
    assert expected_returns(lopsided, both) == [4, -4]


def test_three_simultaneous_seats():
    payoffs = load_game(THREE_PLAYERS).table.payoffs
    assert expected_returns(THREE_PLAYERS, "random") == near(3 * payoffs.mean(axis=(0, 1, 2)))
    assert best_response(THREE_PLAYERS, "random", 1).value == near(3 * payoffs[..., 1].mean(axis=(0, 2)).max())


def test_seats_may_sit_out_a_round():
    class Listed(AuctionState):
        def chance_outcomes(self):
            return [(1, 0.25), (5, 0.75)]

    class Explicit(Auction):
        game_type = dataclasses.replace(Auction.game_type, chance_mode=ChanceMode.EXPLICIT_STOCHASTIC)

        def new_initial_state(self):
            return Listed(self)

    def mean(state):
        if state.is_terminal():
            return np.array(state.returns())
        actions = state.legal_actions()
        odds = state.chance_outcomes() if state.is_chance_node() else [(a, 1 / len(actions)) for a in actions]
        return sum(p * mean(state.child(action)) for action, p in odds)

    def uniform(view, legal_moves, memory, limits):
        return dict.fromkeys(legal_moves, 1)

    assert expected_returns(Explicit(), uniform) == near(mean(Explicit().new_initial_state()))


@pytest.mark.parametrize(
    "row",
    [
        {0: 0.5, 1: 0.4},
        {0: -0.5, 1: 1.5},
        {0: float("nan"), 1: 1.0},
        {0: 0.5, 2: 0.5},
        {"raise": 1},
        {0: "0.5", 1: "0.5"},
        {0: 0.5, "pass": 0.5},
        [1.0],
        [(0, 1.0), (0, 1.0)],
        [(0, 1.0), 0.0],
        {},
        1,
        None,
    ],
    ids=str,
)
def test_a_bad_row_is_refused_with_its_place(row):
    with pytest.raises(SpecError, match="seat 0's information state '1pb'"):
        exploitability("kuhn_poker", betting(lambda key: 0.5) | {"1pb": row})


def test_bad_players_and_options_are_refused():
    with pytest.raises(SpecError, match="sum to 1, but at seat 0's information state '0'"):
        exploitability("kuhn_poker", Policy(lambda observations, masks: masks * 0.7))
    with pytest.raises(PlayerError, match="information state '0'.*not a legal move"):
        exploitability("kuhn_poker", lambda *_: "raise")
    with pytest.raises(SpecError, match="one for each seat"):
        expected_returns("kuhn_poker", ["random"])
    with pytest.raises(SpecError, match="is for 'matrix_mp"):
        exploitability("matrix_pd", solve("matrix_mp", 1))
    for options in ({"iterations": 0}, {"algorithm": "dcfr"}):
        with pytest.raises(SpecError, match=next(iter(options))):
            solve("kuhn_poker", **options)


@over(["chess", "holdem", "prisoners_dilemma(rounds=100)", "matrix(payoffs=[[[1,1]]],rounds=100000)", "race(goal=50)"])
def test_a_large_game_is_refused_without_a_walk(spec, monkeypatch):
    monkeypatch.setattr(tree, "_Walk", None)
    with pytest.raises(Unsupported, match="too large"):
        exploitability(spec, "random")


def test_the_walk_has_its_own_cap(monkeypatch):
    monkeypatch.setattr(tree, "MAX_NODES", 57)
    with pytest.raises(Unsupported, match="too large"):
        tree.Tree(load_game("kuhn_poker"))


def test_sampled_chance_and_forgetting_are_refused():
    class Amnesiac(RaceState):
        def _information_state_string(self, seat):
            return str(self.squares)

    class Forgetful(Race):
        def new_initial_state(self):
            return Amnesiac(self)

    with pytest.raises(Unsupported, match="sampled chance"):
        solve("auction")
    assert exploitability("race(goal=2)", "nash") == near(0)
    with pytest.raises(Unsupported, match="perfect recall"):
        solve(Forgetful(goal=2))
