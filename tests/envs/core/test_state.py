import copy
import pickle
import random
from collections import Counter

import numpy as np
import pytest

from gamelab.envs import CHANCE, IllegalAction, SpecError, StateType, load_game, sample_chance_outcome
from tests.support import FAMILIES, over, play, random_states

JUNK = [
    -1,
    -5,
    2**31,
    2**63 - 1,
    -(2**63),
    2**64,
    10**5000,
    0.0,
    1.5,
    float("nan"),
    "0",
    None,
    True,
    [0],
    np.array([0, 1]),
]


@over(FAMILIES)
def test_junk_actions_and_seats_are_refused_and_change_nothing(spec):
    for state, _ in zip(random_states(load_game(spec), random.Random(1)), range(12), strict=False):
        before = str(state), state.history(), state.pending_actions()
        for junk in JUNK:
            sampled = spec == "auction" and state.is_chance_node() and type(junk) is int and 0 <= junk < 2**63
            for call in () if sampled else (state.apply_action, state.submit, state.apply_move):
                if not (call == state.apply_move and isinstance(junk, str)):
                    with pytest.raises(IllegalAction):
                        call(junk)
            for call in (
                (state.observation_tensor, state.view, state.information_state_string) if junk is not None else ()
            ):
                with pytest.raises(SpecError, match="seat must be"):
                    call(junk)
        assert (str(state), state.history(), state.pending_actions()) == before


@over(FAMILIES)
def test_undo_walks_back_a_whole_game_and_copies_are_independent(spec):
    past = []
    for state in random_states(load_game(spec), random.Random(2)):
        if not state.pending_actions():
            past.append((str(state), state.history(), state.legal_actions(), state.returns(), state.move_number()))
    copies = [copy.deepcopy(state), pickle.loads(pickle.dumps(state)), state.clone()]
    assert [each[-1] for each in past] == list(range(len(past)))
    for expected in reversed(past[:-1]):
        state.undo_action()
        assert (str(state), state.history(), state.legal_actions(), state.returns(), state.move_number()) == expected
    assert {str(twin) for twin in copies} == {past[-1][0]}
    with pytest.raises(IllegalAction, match="no action to undo"):
        state.undo_action()


def test_depth_first_search_with_undo_visits_the_whole_tree():
    def leaves(state):
        count = int(state.is_terminal())
        for action in state.legal_actions():
            player = state.current_player()
            state.apply_action(action)
            count += leaves(state)
            state.undo_action(player, action)
        return count

    assert leaves(load_game("kuhn_poker").new_initial_state()) == 30
    assert leaves(load_game("rock_paper_scissors(rounds=2)").new_initial_state()) == 81


def test_undoing_the_wrong_action_changes_nothing():
    state = play("chess", "e2e4")
    with pytest.raises(IllegalAction, match="player 0 played 2426"):
        state.undo_action(1, 2426)
    assert state.history() == [2426]


def test_a_submission_is_private_until_the_round_is_complete():
    fresh, state = play("prisoners_dilemma"), play("prisoners_dilemma")
    state.apply_move("defect", seat=1)
    assert (state.view(0), state.history(), state.returns(), state.actors()) == (fresh.view(0), [], [0, 0], [0])
    assert state.view(1)["pending"] == {"1": "defect"}
    with pytest.raises(IllegalAction, match="waiting for seat 0"):
        state.apply_move("cooperate", seat=1)
    assert {state.resample_from_infostate(0, seed).pending_actions()[1] for seed in range(20)} == {0, 1}
    state = state.get_game().deserialize_state(state.serialize())
    state.apply_move("cooperate")
    assert (state.returns(), state.full_history()) == ([0, 5], [(0, 0), (1, 1)])


def test_node_types_and_child():
    root = load_game("kuhn_poker").new_initial_state()
    node = root.child(0).child(np.int32(2))
    leaf = node.child(1).child(1)
    assert [s.get_type() for s in (root, node, leaf)] == [StateType.CHANCE, StateType.DECISION, StateType.TERMINAL]
    assert (root.history(), leaf.full_history()) == ([], [(CHANCE, 0), (CHANCE, 2), (0, 1), (1, 1)])
    assert (leaf.player_return(1), leaf.player_reward(0), node.legal_actions_mask(1)) == (2, -2, [0, 0])


def test_chance_is_sampled_by_its_probabilities():
    rng, leaps, deals = random.Random(0), Counter(), Counter()
    for _ in range(3000):
        state, hand = play("race", "leap"), play("kuhn_poker")
        state.sample_chance(rng)
        hand.sample_chance(rng)
        leaps[state.history()[-1]] += 1
        deals[str(hand)] += 1
    assert leaps[3] / 3000 == pytest.approx(0.4, abs=0.03)
    assert len(deals) == 6 and all(430 < count < 570 for count in deals.values())
    assert [sample_chance_outcome([(4, 0.25), (7, 0.75)], z) for z in (0, 0.249, 0.25, 0.999)] == [4, 4, 7, 7]
    with pytest.raises(SpecError, match="sum to 1"):
        sample_chance_outcome([(4, 0.25), (7, 0.25)], 0.1)


def test_sampled_chance_records_its_draw():
    state = play("auction", "0", "2")
    assert state.chance_outcomes() == [(0, 1.0)]
    assert len({str(state.child(0)) for _ in range(10)}) == 1  # copies share the stream
    children = [state.resample_from_infostate(0, seed).child(0) for seed in range(40)]
    assert len({str(child) for child in children}) > 1 < len({str(play("auction", "0", "2", "0")) for _ in range(40)})
    assert all(str(state.get_game().deserialize_state(child.serialize())) == str(child) for child in children)


def test_one_seed_for_a_whole_hand_deals_a_board_unrelated_to_the_hole_cards():
    paired = 0
    for seed in range(1000):
        state = play("holdem")
        for move in ("call", "call", None):
            state.sample_chance(seed)
            if move:
                state.apply_move(move)
        paired += state.history()[0] // 4 == state.history()[6] // 4
    assert 35 < paired < 85  # 3 in 51


def test_strings_convert_in_openspiels_argument_order():
    assert play("chess").string_to_action(0, "e4") == play("chess").string_to_action("e4") == 2426


@pytest.mark.parametrize("method", ["_observation_tensor", "observation_tensor"])
def test_a_python_games_own_array_is_copied_in_order_and_in_the_declared_type(method, monkeypatch):
    own = np.arange(6.0).reshape(3, 2).T
    game = load_game("auction")
    monkeypatch.setattr(type(game), "observation_tensor_shape", lambda self: [2, 3])
    state = game.new_initial_state()
    monkeypatch.setattr(type(state), method, lambda self, seat: own)
    seen = state.observation_array(0)
    assert seen.tolist() == [[0, 2, 4], [1, 3, 5]] and seen.dtype == game.observation_dtype
    assert seen.flags.c_contiguous and not np.shares_memory(seen, own)
