import pickle
import random

import pytest

from gamelab.envs import PlayerError, SpecError, load_game, load_opponent
from gamelab.envs.core.opponent import is_trusted_spec
from gamelab.envs.core.spec import parse_spec
from gamelab.envs.core.text import table
from gamelab.envs.formula import FormulaError, shortened
from gamelab.lab import evaluate, exploitability
from tests.envs.formula.games import counting, example, inline, strategy
from tests.support import play, random_states

BIDS = inline(counting(legal="lambda n, seat: ['stop', {'id': 'bid', 'min': 1, 'max': 500}]"))


def test_tit_for_tat_plays_as_the_built_in_does():
    game = load_game("prisoners_dilemma(rounds=30)")
    ours, theirs = load_opponent(example("tit_for_tat"), game), load_opponent("tit_for_tat", game)
    for state in random_states(game, random.Random(0)):
        for seat in state.actors():
            assert ours.choose(state, 0, seat=seat).action == theirs.choose(state, 0, seat=seat).action


@pytest.mark.parametrize("game", ["kuhn_poker", example("kuhn_poker")], ids=["built in", "formula"])
def test_the_kuhn_strategy_is_an_equilibrium_until_it_bluffs_too_much(game):
    assert exploitability(game, example("kuhn_strategy", bluff=0.1)) == pytest.approx(0, abs=1e-12)
    assert exploitability(game, strategy("{'pass': 1, 'bet': 1}")) == pytest.approx(0.458333, abs=1e-6)


def test_the_pot_odds_player_beats_a_caller():
    result = evaluate("holdem", example("pot_odds"), "call", pairs=500, seed=0)
    assert result.low > 0 and not result.failed and str(result).startswith("formula(pot_odds, ")


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("'stop'", ("stop", None, [1], None)),
        ("legal_moves[0]", ("stop", None, [1], None)),
        ("'bid', 3.0", ("bid", 3, [1], None)),
        ("legal_moves[1], legal_moves[1].max", ("bid", 500, [1], None)),
        ("'stop', memory + [2]", ("stop", None, [1, 2], None)),
        ("('bid', 7), None, 'why'", ("bid", 7, None, "why")),
        ("{'bid 9': 2, 'stop': 0}", ("bid", 9, [1], None)),
        ("{'action': legal_moves[1], 'amount': 2, 'memory': list(limits)}", ("bid", 2, ["key"], None)),
    ],
)
def test_the_shapes_of_a_decision(result, expected):
    decision = load_opponent(strategy(result), BIDS).choose(play(BIDS), 0, memory=[1])
    assert (decision.action, decision.amount, decision.memory, decision.explanation) == expected


def test_weights_may_name_a_negative_amount():
    game = inline(counting(legal="lambda n, seat: [{'id': 'bid', 'min': -5, 'max': 5}]"))
    assert load_opponent(strategy("{'bid -3': 1}"), game).choose(play(game), 0).amount == -3


def test_a_move_that_is_a_number_may_be_returned_as_one():
    for result in "2", "2, 'memory'", "{'action': 2}":
        assert load_opponent(strategy(result), example("nim")).choose(play(example("nim")), 0).action == "2"


def test_a_vector_is_a_decision_in_a_continuous_game():
    state = play("darts")
    for result in "[0.5, 0, 1]", "[0.5, 0, legal_moves[0].max[0]], 'memory'":
        assert load_opponent(strategy(result), "darts").choose(state, 0).action == [0.5, 0, 1]


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("'fold'", "not a legal move"),
        ("None", "not a legal move"),
        ("[]", "not a legal move"),
        ("'bid', 3.5", "whole amount"),
        ("{'stop': -1}", "at least 0"),
        ("{'stop': 0}", "positive, finite sum"),
        ("{'action': 'stop', 'weights': 3}", "weights are a record"),
        ("'stop', None, 5", "explanation is text"),
        ("'stop', 'é' * 200000", "limit is 1,000,000"),
        ("'stop', len", "not a value"),
        ("range(10**9)", "out of fuel"),
    ],
)
def test_an_invalid_decision_is_a_short_player_error(result, cause):
    with pytest.raises(PlayerError, match=f"^formula\\(\\w{{6}}\\) failed: <source>, line 1, in decide: .*{cause}"):
        load_opponent(strategy(result), BIDS).choose(play(BIDS), 0)


def test_a_move_that_was_legal_is_checked_again():
    player = load_opponent(strategy("'3'"), game := example("nim", stones=5))
    assert player.choose(play(game), 0).action == "3"
    with pytest.raises(PlayerError, match="not a legal move"):
        player.choose(play(game, "3"), 0)


@pytest.mark.parametrize("memory", ["{", "NaN", "1e999", "9" * 100, "[" * 10**5, "[" * 70 + "]" * 70], ids=range(6))
def test_stored_memory_is_not_trusted(memory):
    with pytest.raises(PlayerError):
        load_opponent(strategy("'stop'"), BIDS).ask(play(BIDS), 0, 0, memory)


def test_a_strategy_must_take_the_four_arguments():
    with pytest.raises(FormulaError, match="function of .view, legal_moves, memory, limits"):
        load_opponent(inline("def decide(view): return 'a'"), BIDS)


def test_errors_and_tables_show_labels_in_place_of_programs():
    game, player = load_game(example("nim", stones=60)), load_opponent(strategy('"it\'s\\\\n"'), BIDS)
    with pytest.raises(SpecError) as caught:
        player.choose(game.new_initial_state())
    assert str(caught.value).startswith(f"{player.program.label} was loaded for '{player.game.program.label}', so")
    assert table([[game, 1], [player, 2]]).splitlines()[0] == f"{game.program.label}  1"


def test_the_spec_is_the_program_and_the_label_is_short():
    player = load_opponent(example("tit_for_tat"), "prisoners_dilemma")
    assert is_trusted_spec(parse_spec(str(player))) and not is_trusted_spec(parse_spec(example("tit_for_tat")))
    assert str(pickle.loads(pickle.dumps(player))) == str(player) and ".formula" not in str(player)
    noisy, start = load_opponent(player, player.game, epsilon=0.5), player.program.identity[:6]
    assert (
        shortened(f"{player} v {noisy}")
        == f"formula(tit_for_tat, {start}) v formula(tit_for_tat, {start}, epsilon=0.5)"
    )
