import numpy as np
import pytest

from gamelab.envs import Policy, SpecError
from gamelab.lab import evaluate
from gamelab.lab.evaluation import pairs, repeats
from tests.support import THREE_PLAYERS


def first_move(view, moves, memory, limits):
    return moves[0]


def test_intervals_cover_a_known_value_as_often_as_they_claim():
    # Always betting in Kuhn wins the ante half the time and breaks even when called: 1/2 first, and 1/4 second.
    always_bet = Policy(lambda observations, masks: np.ones(len(masks), int))
    results = [evaluate("kuhn_poker", always_bet, "random", pairs=200, seed=seed) for seed in range(400)]
    assert 0.92 < np.mean([result.low < 0.375 < result.high for result in results]) < 0.98


def test_results_come_in_the_fields_units():
    poker = evaluate("holdem(big_blind=200)", "equity", "random", pairs=200, seed=0)
    assert poker.score.mean == poker.mean * 5 and "mbb/hand" in str(poker) and poker.to_dict()["unit"] == "mbb/hand"
    dilemma = evaluate("prisoners_dilemma(rounds=10)", "always_defect", "tit_for_tat", pairs=2, seed=0)
    assert dilemma.score.mean == pytest.approx(1.4) and "payoff per round" in str(dilemma)
    lines = evaluate("tic_tac_toe", first_move, "random", pairs=50, seed=0)
    assert 1 / (1 + 10 ** (-lines.score.mean / 400)) == pytest.approx((lines.mean + 1) / 2)
    assert "against" not in str(evaluate("cartpole", "random", pairs=5, seed=0))


def test_blocks_add_up_and_repeats_are_counted_in_bounded_memory(monkeypatch):
    whole = evaluate("kuhn_poker", "random", "nash", pairs=3000, seed=0)
    monkeypatch.setattr(pairs, "BLOCK", 128)
    parts = evaluate("kuhn_poker", "random", "nash", pairs=3000, seed=0)
    assert (parts.mean, parts.repeated, parts.low) == (whole.mean, whole.repeated, pytest.approx(whole.low))
    assert evaluate("kuhn_poker", "random", "random", pairs=3000, seed=0).repeated == 6000 - 2 * 30  # Kuhn has 30 games
    monkeypatch.setattr(repeats, "REMEMBERED", 4)
    assert 0 < evaluate("kuhn_poker", "random", "nash", pairs=3000, seed=0).repeated < whole.repeated


def test_swapped_players_get_each_others_cards_and_random_streams():
    for player in ("call", "random", "equity"):
        result = evaluate("holdem", player, player, pairs=300, seed=0)
        assert (result.mean, result.pairs, result.completed) == (0, 300, 600)
        assert result.low < 0 < result.high and "one result" in result.note


def test_a_seed_gives_one_result_at_any_batch_size_or_thread_count(monkeypatch):
    whole = evaluate("holdem", "equity", "random", pairs=500, seed=1)
    monkeypatch.setattr(pairs, "BATCH", 37)
    assert evaluate("holdem", "equity", "random", pairs=500, seed=1, threads=2) == whole
    assert whole.low > 0


def test_deterministic_players_get_varied_openings_and_repeats_are_reported():
    lowest = Policy(lambda observations, masks: masks.argmax(axis=1))
    assert evaluate("chess", lowest, lowest, pairs=10, seed=0).repeated == 0
    fixed = evaluate("prisoners_dilemma(rounds=10)", lambda *_: "defect", "tit_for_tat", pairs=10, seed=0)
    assert (fixed.mean, fixed.repeated, fixed.low, fixed.high) == (14, 18, None, None)
    assert "no interval" in str(fixed) and "repeated the same games" in str(fixed)


def test_one_pair_has_no_interval():
    result = evaluate("kuhn_poker", "random", "random", pairs=1, seed=0)
    assert (result.low, result.high) == (None, None) and "two complete pairs" in result.note


def test_failed_and_unfinished_games_stay_out_of_the_estimate():
    def fails_with_a_king(view, moves, memory, limits):
        return "nonsense" if view["card"] == "K" else "bet"

    result = evaluate("kuhn_poker", fails_with_a_king, "random", pairs=300, seed=0)
    assert result.completed + result.failed == 600 and result.pairs == 300 - result.failed
    assert "'nonsense' is not a legal move" in next(iter(result.failures))
    masked = evaluate("chess", Policy(lambda observations, masks: np.zeros(len(masks), int)), "random", pairs=3, seed=0)
    assert (masked.failed, masked.mean) == (6, None)
    cut = evaluate("chess", "random", "random", pairs=5, seed=0, max_steps=6)
    assert (cut.incomplete, cut.completed, cut.pairs, cut.mean) == (10, 0, 0, None)


def test_a_network_is_called_on_batches():
    sizes = []

    def network(observations, masks):
        sizes.append(len(observations))
        return masks / masks.sum(axis=1, keepdims=True)

    assert evaluate("holdem", Policy(network), "call", pairs=2000, seed=0).pairs == 2000
    assert len(sizes) < 30 and max(sizes) == 2000


def test_nothing_a_player_remembers_survives_a_game():
    class Tiring:
        def __init__(self):
            self.rounds = 0

        def choose(self, view, moves, memory, limits):
            assert self.rounds == view["round"] == (memory or 0)
            self.rounds += 1
            return "cooperate" if self.rounds < 3 else "defect", self.rounds

    result = evaluate("prisoners_dilemma(rounds=4)", Tiring, "tit_for_tat", pairs=5, seed=0)
    assert (result.mean, result.failed) == (3 + 3 + 5 + 1, 0)


def test_other_kinds_of_game():
    assert evaluate(THREE_PLAYERS, first_move, "random", pairs=20, seed=0).completed == 60
    assert evaluate("auction", first_move, "random", pairs=20, seed=0).completed == 60
    assert evaluate("holdem(stack=[30,1000])", "call", "random", pairs=20, seed=0).completed == 40
    assert evaluate("chess", "greedy", "random", pairs=100, seed=0).low > 0.5
    with pytest.raises(SpecError, match="pairs must be"):
        evaluate("chess", "greedy", "random", pairs=0)


def test_failing_on_bad_hands_does_not_buy_a_significant_win():
    def dodger(view, moves, memory, limits):
        return None if view["card"] == "J" and "bet" in view["history"] else {"pass": 1, "bet": 1}

    result = evaluate("kuhn_poker", dodger, "random", pairs=4000, seed=0)
    assert result.low < -0.4 and "unfinished pairs" in result.note
