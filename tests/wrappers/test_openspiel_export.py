"""OpenSpiel's algorithms on our games, against the same algorithms on its own."""

import copy
import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, exploitability, mcts
from open_spiel.python.observation import make_observation
from open_spiel.python.policy import UniformRandomPolicy

from gamelab.envs import IllegalAction, Unsupported, load_game
from gamelab.wrappers import to_pyspiel
from tests.support import THREE_PLAYERS, over


def both(spec):
    return to_pyspiel(spec), pyspiel.load_game(spec)


@pytest.mark.parametrize(("spec", "value"), [("kuhn_poker", 0.458333), ("leduc_poker", 2.373611)])
def test_uniform_play_has_the_known_exploitability(spec, value):
    game = to_pyspiel(spec)
    assert isinstance(game, pyspiel.Game)
    assert exploitability.exploitability(game, UniformRandomPolicy(game)) == pytest.approx(value, abs=1e-6)


@over(["kuhn_poker", "kuhn_poker(players=3)"])
def test_python_cfr_gives_the_same_policy(spec):
    tables = []
    for game in both(spec):
        solver = cfr.CFRSolver(game)
        for _ in range(3):
            solver.evaluate_and_update_policy()
        tables.append(solver.average_policy().to_dict())
    assert tables[0] == tables[1]


@pytest.mark.parametrize(
    ("spec", "iterations"), [("kuhn_poker", 30), pytest.param("leduc_poker", 3, marks=pytest.mark.slow)]
)
def test_cpp_cfr_gives_the_same_exploitability(spec, iterations):
    values = []
    for game in both(spec):
        solver = pyspiel.CFRPlusSolver(game)
        for _ in range(iterations):
            solver.evaluate_and_update_policy()
        values.append(pyspiel.exploitability(game, solver.average_policy()))
    assert values[0] == pytest.approx(values[1], abs=1e-12)


def python_bot(game):
    rng = np.random.RandomState(0)
    return mcts.MCTSBot(game, 2, 60, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)


def cpp_bot(game):
    return pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2, 60, 10, True, 0, False)


@over(["tic_tac_toe", "kuhn_poker"])
@pytest.mark.parametrize("make", [python_bot, cpp_bot])
def test_mcts_plays_the_same_game(spec, make):
    histories = []
    for game in both(spec):
        bot, state = make(game), game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(state.legal_actions()[-1] if state.is_chance_node() else bot.step(state))
        histories.append((state.history(), state.returns()))
    assert histories[0] == histories[1]


def test_simultaneous_games_become_turn_based_and_are_solved():
    values = []
    for game in map(pyspiel.convert_to_turn_based, both("matrix_brps")):
        solver = pyspiel.CFRSolver(game)
        for _ in range(20):
            solver.evaluate_and_update_policy()
        values.append(pyspiel.nash_conv(game, solver.average_policy()))
    assert values[0] == pytest.approx(values[1])


@over(["kuhn_poker", "leduc_poker", "connect_four", "holdem", "matrix_rps", THREE_PLAYERS, "race", "auction", "snake"])
def test_openspiels_own_checks_pass(spec):
    pyspiel.random_sim_test(to_pyspiel(spec), num_sims=2, serialize=False, verbose=False)


def test_states_are_checked_copied_and_observed():
    game = to_pyspiel(load_game("kuhn_poker"))
    state = game.new_initial_state().child(2).child(0).child(1)
    with pytest.raises(IllegalAction):
        state.apply_action(5)
    for twin in (pickle.loads(pickle.dumps(state)), copy.deepcopy(state), game.deserialize_state(state.serialize())):
        assert (twin.history(), twin.information_state_string(1)) == ([2, 0, 1], "0b")
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    assert {state.resample_from_infostate(1, sampler).history()[0] for _ in range(30)} == {1, 2}
    observer = make_observation(game)
    observer.set_from(state, 1)
    assert observer.tensor.tolist() == state.observation_tensor(1) == state.state.observation_tensor(1)
    public = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE)
    with pytest.raises(Unsupported, match="one seat's observation"):
        make_observation(game, public)


def test_a_continuous_game_is_refused():
    with pytest.raises(Unsupported, match="continuous"):
        to_pyspiel("pendulum")
