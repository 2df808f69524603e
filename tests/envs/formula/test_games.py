import pickle
import random

import gymnasium
import pytest
from pettingzoo.test import api_test, parallel_api_test

from gamelab.envs import (
    ConformanceError,
    IllegalAction,
    Move,
    PlayerError,
    SpecError,
    Unsupported,
    aec_env,
    check_game,
    load_game,
    load_opponent,
    parallel_env,
)
from gamelab.envs.core.registry import load_stored_game
from gamelab.envs.formula import RulesError
from gamelab.lab import evaluate, exploitability, solve
from tests.envs.formula.games import FAULTS, counting, example, inline
from tests.support import play, random_states

WIDE = {"legal": "lambda n, seat: ['stop', {'id': 'bid', 'min': -5, 'max': 10**9}]"}
SECRET = {
    "start": "[]",
    "actors": "lambda moves: [] if len(moves) == 1 else len(moves) // 2",
    "transition": "lambda moves, move: moves + [move.id]",
    "terminal": "lambda moves: len(moves) == 3",
    "observation": "lambda moves, seat: None",
    "rewards": "lambda moves: [1, -1] if moves[0] == moves[2] else [-1, 1]",
    "zero_sum": "True",
}
GAMES = {name: example(name) for name in ("nim", "kuhn_poker")} | {
    "auction": example("auction", players=3, top=4),
    "undeclared": inline(counting()),
    "wide amounts": inline(counting(**WIDE)),
    "hidden moves": inline(counting(**SECRET)),
    "stepwise": inline(counting(stepwise="True", bounds="[-3, 3]")),
    "mixed phases": inline(counting(simultaneous="True", actors="lambda n: [[0, 1], [], [1]][n]")),
}


@pytest.mark.parametrize("name", GAMES)
def test_a_formula_game_conforms_and_can_be_searched(name):
    check_game(GAMES[name], episodes=2)
    assert evaluate(GAMES[name], "mcts(simulations=5)", "random", pairs=2, seed=0).pairs == 2


def test_formula_kuhn_has_the_built_in_tree_and_value():
    ours, infosets = load_game(GAMES["kuhn_poker"]), set()

    def walk(state, twin):
        for fact in "current_player", "legal_actions", "returns", "terminal_reason":
            assert getattr(state, fact)() == getattr(twin, fact)()
        if state.is_chance_node():
            assert state.chance_outcomes() == twin.chance_outcomes()
        elif not state.is_terminal():
            assert state.legal_moves() == twin.legal_moves()
            infosets.add((state.information_state_string(), twin.information_state_string()))
        return 1 + sum(walk(state.child(action), twin.child(action)) for action in state.legal_actions())

    def value(state, policy):
        if state.is_terminal():
            return state.returns()[0]
        chances = state.chance_outcomes() if state.is_chance_node() else policy(state).items()
        return sum(p * value(state.child(action), policy) for action, p in chances)

    assert walk(ours.new_initial_state(), load_game("kuhn_poker").new_initial_state()) == 58
    assert [len(set(column)) for column in zip(*infosets, strict=True)] == [len(infosets)] * 2 == [12, 12]
    player = load_opponent(solve(ours, iterations=1000), ours)
    found = value(ours.new_initial_state(), lambda state: player.probabilities(state, state.current_player(), None))
    assert found == pytest.approx(-1 / 18, abs=1e-3)
    assert exploitability(ours, "random") == pytest.approx(0.458333, abs=1e-6)


def test_hidden_moves_stay_hidden_from_solvers_and_search():
    game = load_game(GAMES["hidden moves"])
    assert exploitability(game, "random") == pytest.approx(0)  # matching pennies; 0.5 if seat 1 could see
    first, second = play(game, "a", "heads"), play(game, "b", "tails")
    draws = [first.resample_from_infostate(1, seed).history() for seed in range(400)]
    assert draws[:20] == [second.resample_from_infostate(1, seed).history() for seed in range(20)]
    assert 170 < sum(move for move, _ in draws) < 230 and 270 < sum(coin for _, coin in draws) < 330


def test_alphabeta_solves_nim_and_averages_over_chance():
    assert load_opponent("alphabeta(depth=7)", game := example("nim", stones=7)).choose(play(game), 0).action == "3"
    assert evaluate(GAMES["undeclared"], "alphabeta(depth=3)", "random", pairs=2, seed=0).completed == 4


@pytest.mark.parametrize("declared", [{}, {"actions": "[{'id': 'bid', 'min': -9, 'max': 10**12}, 'stop']"}])
def test_every_amount_in_a_range_can_be_played(declared):
    game = load_game(
        inline(counting(**WIDE, **declared, transition="lambda n, move: move.amount", terminal="lambda n: n != 0"))
    )
    start = game.new_initial_state()
    assert start.legal_moves() == [Move("stop"), Move("bid", -5, 10**9)] and len(start.legal_actions()) == 102
    for amount in -5, -4, 123_456.0, 10**9:
        (state := start.clone()).apply_move("bid", amount)
        assert game.deserialize_state(state.serialize()).view(0) == amount
    for amount in -6, 10**9 + 1, 3.5, None:
        with pytest.raises(IllegalAction):
            start.apply_move("bid", amount)


def test_a_sealed_bid_is_private_until_all_are_in():
    state = play(example("auction"), "7", "4")
    before = state.view(0), state.information_state_string(0)
    state.apply_move("bid", 3, seat=1)
    assert (state.view(0), state.information_state_string(0)) == before and before[0] == {"worth": 7, "bids": None}
    state.apply_move("bid", 5, seat=0)
    assert (state.returns(), state.terminal_reason()) == ([2, 0], "sold")


@pytest.mark.parametrize(("changes", "name", "cause", "_"), FAULTS)
def test_faulty_rules_raise_outside_a_match(changes, name, cause, _):
    game = load_game(inline(counting(**changes)))
    with pytest.raises(RulesError, match=f"line \\d+, in {name}: .*{cause}"):
        list(random_states(game, random.Random(0)))
    with pytest.raises(RulesError, match=cause):
        evaluate(game, "random", "random", pairs=1, seed=0)


@pytest.mark.parametrize(
    ("terminal", "reason", "reasons"),
    [
        ("'fold' if n == 9 else n == 3", "finished", ("finished", "fold")),
        ("n == 9 and 'fold' or n == 3 and 'show'", "show", ("fold", "show")),
    ],
)
def test_true_never_borrows_another_endings_reason(terminal, reason, reasons):
    game = load_game(inline(counting(terminal=f"lambda n: {terminal}")))
    state = game.new_initial_state()
    for _ in range(3):
        state.apply_action(0)
    assert (state.terminal_reason(), game.game_type.terminal_reasons) == (reason, reasons)


def test_the_seats_views_share_the_fuel_of_a_step():
    game = load_game(inline(counting(players="16", observation="lambda n, seat: [0.5] * 10_000")))
    with pytest.raises(RulesError, match=r"in observation: out of fuel.*between two decisions"):
        game.new_initial_state()


def test_each_decision_renews_the_fuel_of_the_rules():
    heavy = counting(transition="lambda n, move: n + bool(range(200_000))", terminal="lambda n: n == 9")
    state = load_game(inline(heavy.replace("n // 2", "0"))).new_initial_state()
    for _ in range(9):
        state.apply_action(0)
    assert state.is_terminal()


def test_a_step_that_fails_changes_nothing():
    state = play(inline(counting(rewards="lambda n: [1]")), "a", "heads")
    with pytest.raises(RulesError):
        state.apply_move("a")
    assert (state.history(), state.view(0), state.actors()) == ([0, 0], 2, [1])


def test_the_spec_holds_the_program_and_no_path():
    game = load_game(GAMES["nim"])
    assert "nim.formula" not in game.identity and b"nim.formula" not in pickle.dumps(game)
    assert load_stored_game(game.identity) == pickle.loads(pickle.dumps(game)) == game != load_game(game, stones=5)
    with pytest.raises(SpecError, match="names a file"):
        load_stored_game(GAMES["nim"])


def test_a_view_belongs_to_its_caller():
    state = play(GAMES["nim"])
    state.view(0)["stones"] = state.view(None)["stones"] = 1
    assert play(GAMES["nim"]).view(0)["stones"] == 21


@pytest.mark.filterwarnings("ignore")
def test_the_ecosystems_checkers_pass():
    api_test(aec_env(GAMES["kuhn_poker"]), num_cycles=20)
    parallel_api_test(parallel_env(GAMES["auction"]), num_cycles=20)
    env = gymnasium.make("gamelab/formula-v0", source=load_game(GAMES["nim"]).parameters["source"])
    assert env.reset(seed=0)[0].shape == (22,)
    with pytest.raises(Unsupported, match="`actions` and `features`"):
        aec_env(GAMES["undeclared"])


@pytest.mark.slow
def test_sb3_learns_to_win_nine_games_of_nim_in_ten():
    from sb3_contrib import MaskablePPO

    from gamelab.wrappers import sb3_env

    venv = sb3_env(GAMES["nim"], 32, opponent="random", seed=0)
    model = MaskablePPO("MlpPolicy", venv, n_steps=32, batch_size=256, learning_rate=3e-3, seed=0).learn(30_000)
    result = evaluate(GAMES["nim"], model, "random", pairs=500, seed=1, opening=0)
    print(result)
    assert (result.mean + 1) / 2 >= 0.9


def test_cards_that_were_dealt_before_a_seats_own_are_always_redrawn():
    rules = counting(
        start="[]",
        actors="lambda cards: [1] if len(cards) == 4 else []",
        chance="lambda cards: [card for card in range(30) if card not in cards]",
        transition="lambda cards, move: cards + [move.id]",
        terminal="lambda cards: len(cards) == 5",
        observation="lambda cards, seat: cards[3:4] if seat else cards[:3]",
    )
    state = play(load_game(inline(rules)), "0", "1", "2", "3")
    assert {tuple(state.resample_from_infostate(1, seed).view(1)) for seed in range(60)} == {(3,)}


@pytest.mark.parametrize("low", [-1, 0, -2])
def test_alphabeta_solves_a_game_whose_returns_do_not_straddle_zero(low):
    rules = counting(
        bounds=[low, low + 1],
        actors="lambda n: n % 2",
        legal="lambda n, seat: [take for take in [1, 2, 3] if n // 2 + take <= 10]",
        transition="lambda n, move: (n // 2 + move.id) * 2 + 1 - n % 2",
        terminal="lambda n: n // 2 == 10",
        rewards=f"lambda n: [{low} + n % 2, {low} + 1 - n % 2]",
    )
    game = load_game(inline(rules))
    assert {load_opponent("alphabeta", game).choose(play(game), seed).action for seed in range(8)} == {"2"}


def test_a_table_says_that_it_has_no_row_after_an_unlisted_amount():
    rules = counting(legal="lambda n, seat: ['a'] if seat else [{'id': 'bid', 'min': 0, 'max': 1000}]")
    state = play(game := load_game(inline(rules)))
    state.apply_move("bid", 137)
    state.apply_move("heads")
    with pytest.raises(PlayerError, match="unlisted amount"):
        load_opponent("nash", game).choose(state, 0)


def test_a_game_that_pays_before_it_starts_does_not_conform():
    with pytest.raises(ConformanceError, match="before the first action"):
        check_game(inline(counting(start="3")))
