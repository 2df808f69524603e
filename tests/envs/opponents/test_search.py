import copy
import functools
import random
import time

import pytest

from examples.custom_game import Race, RaceState
from gamelab.envs import GameType, SpecError, load_game, load_opponent
from gamelab.lab import evaluate
from tests.support import play, random_states


def choose(player, state, seed=0, **options):
    return load_opponent(player, state.get_game()).choose(state, seed=seed, **options)


def expectimax(state, seat, depth):
    """The textbook recursion, with no pruning and no table."""
    if state.is_chance_node():
        return sum(p * expectimax(state.child(outcome), seat, depth) for outcome, p in state.chance_outcomes())
    if state.is_terminal() or depth == 0:
        return state.returns()[seat]
    values = [expectimax(state.child(action), seat, depth - 1) for action in state.legal_actions()]
    return max(values) if state.current_player() == seat else min(values)


@pytest.mark.parametrize("depth", [1, 2, 5])
def test_alphabeta_has_the_value_and_a_move_of_plain_expectimax(depth):
    game, rng, values = load_game("race(goal=5)"), random.Random(depth), set()
    player = load_opponent(f"alphabeta(depth={depth})", game)
    for _ in range(6):
        for state in random_states(game, rng):
            if state.is_player_node():
                found, seat = player.analyse(state, rng), state.current_player()
                assert found.score == pytest.approx(expectimax(state, seat, depth))
                assert found.score == pytest.approx(expectimax(state.child(found.line[0]), seat, found.depth - 1))
                values.add(round(found.score, 6))
    assert len(values) > 2


def test_a_spent_budget_reports_only_the_depth_that_finished():
    state = play("race(goal=12)")
    found = load_opponent("alphabeta(nodes=500)", "race(goal=12)").analyse(state)
    finished, next_one = (
        load_opponent("alphabeta", "race(goal=12)", depth=depth).analyse(state)
        for depth in (found.depth, found.depth + 1)
    )
    assert finished.nodes <= found.nodes == 500 < next_one.nodes
    assert found._replace(nodes=0) == finished._replace(nodes=0)
    assert choose("alphabeta(nodes=1)", state).explanation.startswith("depth 1, score +0.00, nodes 4, line ")


@pytest.mark.parametrize("player", ["alphabeta(seconds=0.02)", "mcts(seconds=0.02)"])
def test_a_time_limit_ends_a_search_that_nothing_else_would(player, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 200)
    assert choose(player, play("race(goal=40)")).action in ("walk", "leap")
    assert next(ticks) < 10


def test_a_spec_names_only_the_limits_that_apply():
    names = [str(load_opponent(spec, "race")) for spec in ("alphabeta", "alphabeta(depth=4)", "mcts(simulations=5)")]
    assert names == ["alphabeta(nodes=20000)", "alphabeta(depth=4)", "mcts(exploration=1.0,horizon=1000,simulations=5)"]


@pytest.mark.parametrize("game", ["kuhn_poker", "holdem", "prisoners_dilemma(rounds=3)", "auction"])
def test_alphabeta_refuses_games_with_something_to_hide(game):
    with pytest.raises(SpecError, match="needs perfect information.*mcts"):
        load_opponent("alphabeta", game)


def test_mcts_refuses_a_game_that_cannot_resample():
    class Secretive(Race):
        game_type = GameType("secretive", "Secretive", parameter_specification=Race.game_type.parameter_specification)
        new_initial_state = functools.partialmethod(RaceState)

    with pytest.raises(SpecError, match="must resample.*_resample"):
        load_opponent("mcts", Secretive())


def test_mcts_finds_moves_that_are_best_whatever_is_hidden():
    for seed in range(20):
        assert choose("mcts", play("kuhn_poker", "Deal:0", "Deal:2", "bet"), seed).action == "bet"
        assert choose("mcts", play("kuhn_poker", "Deal:2", "Deal:0", "bet"), seed).action == "pass"
        assert [choose("mcts", play("prisoners_dilemma"), seed, seat=s).action for s in (0, 1)] == ["defect"] * 2


def test_mcts_averages_over_the_hidden_card():
    # A queen that faces a bet wins 2 or loses 2 by calling, and loses 1 by folding.
    decision = choose("mcts(simulations=20000)", play("kuhn_poker", "Deal:2", "Deal:1", "bet"))
    assert decision.action == "bet" and abs(float(decision.explanation.split()[-2])) < 0.06


def test_mcts_mates_in_one_and_beats_random_in_a_python_game():
    assert choose("mcts(simulations=300)", play("chess", "f2f3", "e7e5", "g2g4")).action == "d8h4"
    assert evaluate("auction", "mcts(simulations=30)", "random", pairs=60, seed=0).low > 0


def test_a_search_does_not_depend_on_those_before_it():
    game = load_game("race(goal=6)")
    for spec in ("alphabeta(depth=4)", "mcts(simulations=20)"):
        used = load_opponent(spec, game)
        for state in random_states(game, random.Random(1)):
            if state.is_player_node():
                assert used.choose(state, 5) == copy.deepcopy(used).choose(state, 5)
