"""Ids, strings and serialized text against OpenSpiel itself."""

import json
import random

import pyspiel
import pytest

from gamelab.envs import SnapshotError, SpecError, deserialize_game_and_state, load_game, serialize_game_and_state
from tests.support import REGISTERED, data, over, play

MATRICES = [name for name in REGISTERED if name.startswith("matrix_")]
SHARED = ["chess", "kuhn_poker", "kuhn_poker(players=2)", *MATRICES]
SHARED += ["repeated_game(stage_game=matrix_rps(),num_repetitions=10)"]
SHARED += ["repeated_game(stage_game=matrix_pd(),num_repetitions=4,recall=2)"]


def test_every_matrix_game_of_openspiel_is_here():
    assert [name for name in pyspiel.registered_names() if name.startswith("matrix_")] == MATRICES


@over(SHARED)
def test_games_agree_with_openspiel_at_every_step(spec):
    ours, theirs, rng = load_game(spec), pyspiel.load_game(spec), random.Random(0)
    for fact in [
        "num_players",
        "num_distinct_actions",
        "max_chance_outcomes",
        "min_utility",
        "max_utility",
        "utility_sum",
        "max_game_length",
    ]:
        assert getattr(ours, fact)() == getattr(theirs, fact)(), fact
    for fact in ("dynamics", "chance_mode", "information", "utility", "reward_model"):
        assert getattr(ours.get_type(), fact).name == getattr(theirs.get_type(), fact).name, fact

    def seat(player):  # in OpenSpiel's chess, White is player 1
        return 1 - player if spec == "chess" and player >= 0 else player

    for _ in range(4 if spec == "chess" else 25):
        mine, other = ours.new_initial_state(), theirs.new_initial_state()
        while True:
            assert mine.current_player() == seat(other.current_player())
            assert (mine.history(), mine.legal_actions()) == (other.history(), other.legal_actions())
            for player in range(2):
                assert mine.information_state_string(player) == other.information_state_string(seat(player))
                assert mine.observation_string(player) == other.observation_string(seat(player))
                assert mine.returns()[player] == other.returns()[seat(player)]
            text = serialize_game_and_state(ours, mine)
            assert text == pyspiel.serialize_game_and_state(theirs, other)
            if mine.is_terminal():
                break
            if mine.is_chance_node():
                assert mine.chance_outcomes() == other.chance_outcomes()
            action = rng.choice(mine.legal_actions())
            assert mine.action_to_string(action) == other.action_to_string(action)
            mine.apply_action(action)
            other.apply_action(action)
        assert pyspiel.deserialize_game_and_state(text)[1].history() == mine.history()
        assert str(deserialize_game_and_state(text)[1]) == str(mine)


def test_our_parameters_travel_in_a_comment_and_the_fen_in_its_line():
    fen = "r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 3 9"
    state = play(load_game("chess", fen=fen, history=8), "b7a8n", "e8g8")
    text = serialize_game_and_state(state.get_game(), state)
    game, twin = deserialize_game_and_state(text)
    assert (game, twin.history()) == (state.get_game(), state.history())
    their_game, theirs = pyspiel.deserialize_game_and_state(text)
    assert str(theirs) == str(state)
    game, twin = deserialize_game_and_state(
        pyspiel.serialize_game_and_state(their_game, their_game.new_initial_state(fen))
    )
    assert (game, str(twin)) == (load_game("chess", fen=fen), fen)
    state = play("repeated_game", "defect", "defect")
    assert pyspiel.deserialize_game_and_state(serialize_game_and_state("repeated_game", state))[1].returns() == [1, 1]


@pytest.mark.parametrize(
    "name",
    ["chess", "kuhn_poker_2p", "matrix_pd", "matrix_rps", "repeated_game_stage_game_matrix_rps_num_repetitions_10"],
)
def test_openspiels_published_games_load(name):
    text, expected = (
        data(f"openspiel/serialized/{name}.txt").read_text(),
        json.loads(data("openspiel/expected.json").read_text()),
    )
    for saved in (text, "\ufeff" + text.replace("\n", " \r\n\r\n")):
        game, state = deserialize_game_and_state(saved)
        assert state.is_terminal() and state.returns() == expected[name]["returns"]
        assert serialize_game_and_state(game, state) == text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[State]", "", r"no \[State\] section"),
        ("Version: 1", "Version: 2", "only 'Version: 1'"),
        ("\n2\n", "\n0\n", "0 is not a chance outcome"),
        ("\n2\n", "\n2\n1\n1\n1\n", "the game is over"),
        ("\n2\n", "\ngASVpickle=\n", "one action id on each line"),
        ("kuhn_poker()", "python_kuhn_poker()", "Unknown game"),
        ("[State]", "# gamelab rules version: 9\n[State]", "rules version 9"),
    ],
)
def test_damaged_text_is_refused(old, new, message):
    text = serialize_game_and_state("kuhn_poker", play("kuhn_poker", "Deal:0", "Deal:2"))
    with pytest.raises((SnapshotError, SpecError), match=message):
        deserialize_game_and_state(text.replace(old, new))


def test_a_state_is_not_serialized_under_another_game():
    with pytest.raises(SnapshotError, match="belongs to 'kuhn_poker"):
        serialize_game_and_state("chess", play("kuhn_poker"))


@over(["kuhn_poker", "matrix_rps"])
def test_the_smaller_methods_agree_with_openspiel(spec):
    ours, theirs = load_game(spec), pyspiel.load_game(spec)
    for fact in ("max_move_number", "max_history_length", "policy_tensor_shape"):
        assert getattr(ours, fact)() == getattr(theirs, fact)(), fact
    mine, other = ours.new_initial_state(), theirs.new_initial_state()
    assert mine.is_initial_state() and mine.legal_chance_outcomes() == other.legal_actions() * other.is_chance_node()
    for state in (mine, other):
        state.apply_action_with_legality_check(1)
    assert (ours.serialize_state(mine), mine.to_string()) == (other.serialize(), str(mine))
    assert not mine.is_initial_state()
