import copy
import functools
import random
import time

import pytest

from examples.custom_game import Race, RaceState
from gamelab.envs import (
    CHANCE,
    TERMINAL,
    ChanceMode,
    Game,
    GameType,
    Information,
    SpecError,
    State,
    load_game,
    load_opponent,
)
from gamelab.lab import evaluate, expected_returns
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


class GambleState(State):
    """Take 0.5, or roll `dice` ten-sided dice and win 1 if the first shows an 8, and `bonus` in any case."""

    choice, rolls = None, ()

    def current_player(self):
        return 0 if self.choice is None else CHANCE if self.choice and len(self.rolls) < self._game.dice else TERMINAL

    def _legal_actions(self, seat):
        return [0, 1]

    def chance_outcomes(self):
        return super().chance_outcomes() if self._is_sampled() else [(face, 0.1) for face in range(10)]

    def _apply_action(self, action):
        if self.choice is None:
            self.choice = action
        else:
            self.rolls += (action % 10,)

    def returns(self):
        return [0.0 if not self.is_terminal() else self._game.bonus + (self.rolls[0] == 8) if self.choice else 0.5]

    def __str__(self):
        return f"{self.choice} {self.rolls}"


class Gamble(Game):
    def __init__(self, dice, bonus, mode=ChanceMode.EXPLICIT_STOCHASTIC):
        alone = {"min_num_players": 1, "max_num_players": 1, "information": Information.PERFECT_INFORMATION}
        self.game_type, self.dice, self.bonus = GameType("gamble", "Gamble", chance_mode=mode, **alone), dice, bonus
        super().__init__()

    def new_initial_state(self):
        return GambleState(self)

    def num_distinct_actions(self):
        return 2

    def min_utility(self):
        return 0.0

    def max_utility(self):
        return 3.0

    def max_game_length(self):
        return 1


@pytest.mark.parametrize("dice", [3, 12])
def test_alphabeta_follows_a_run_of_chance_to_its_end_along_a_bounded_number_of_lines(dice):
    game = Gamble(dice, 1)
    found = load_opponent("alphabeta(nodes=10)", game).analyse(game.new_initial_state())
    assert (found.line, found.score) == ([1], pytest.approx(1.1)) and found.nodes < 1024 * dice


def test_alphabeta_averages_over_sampled_chance():
    game = Gamble(1, 1, ChanceMode.SAMPLED_STOCHASTIC)
    scores = [load_opponent("alphabeta", game).analyse(game.new_initial_state(), seed).score for seed in range(40)]
    assert len(set(scores)) > 3 and sum(scores) / 40 == pytest.approx(1.1, abs=0.03)


def test_games_that_differ_only_in_their_constructors_arguments_are_solved_apart():
    assert [expected_returns(Gamble(1, bonus), "nash")[0] for bonus in (0, 1)] == pytest.approx([0.5, 1.1])
