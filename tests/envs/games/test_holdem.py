import itertools
import json
import random
import tomllib
from collections import Counter

import numba
import numpy as np
import pokerkit
import pyspiel
import pytest
import treys

from gamelab.envs import IllegalAction, Move, deserialize_game_and_state, load_game, serialize_game_and_state
from gamelab.envs.games.holdem.ranking import EMPTY_TALLY, MASK, NAMES, TALLY, rank_of, with_cards
from tests.support import data, play

DEAL = ["As", "Ah", "7d", "2c"]
BOARD = ["Kd", "9s", "4h", "3c", "Jd"]
AUTOMATIC = [a for a in pokerkit.Automation if a.name not in ("HOLE_DEALING", "BOARD_DEALING", "CARD_BURNING")]


def check_decision(state, oracle):
    """The actor, its chips, and exactly which moves and amounts are legal."""
    seat, view, menu = state.current_player(), state.view(0), state.num_distinct_actions()
    assert (seat, view["stacks"], view["bets"]) == (oracle.actor_index, oracle.stacks, oracle.bets)
    assert (view["pot"], view["to_call"]) == (oracle.total_pot_amount, oracle.checking_or_calling_amount)
    low, high = oracle.min_completion_betting_or_raising_to_amount, oracle.max_completion_betting_or_raising_to_amount
    expected = [Move("fold")] * oracle.can_fold() + [Move("call")] + [Move("raise", low, high)] * (low is not None)
    assert state.legal_moves() == expected
    amounts = [state.action_to_move(action)[1] for action in state.legal_actions() if action > 1]
    assert all(map(oracle.can_complete_bet_or_raise_to, amounts)) and amounts == sorted(set(amounts))
    if low is not None:
        assert [state.is_legal(menu + n) for n in (low - 1, low, high, high + 1)] == [False, True, True, False]
        assert oracle.pot_completion_betting_or_raising_to_amount in amounts
    return expected


@pytest.mark.filterwarnings("ignore:A card being dealt")
@pytest.mark.parametrize("seed", range(4))
def test_random_hands_agree_with_pokerkit(seed):
    rng, endings = random.Random(seed), Counter()
    for _ in range(250):
        big = rng.choice([2, 7, 100])
        small = rng.randrange(1, big)
        stacks = [rng.randint(1, big * rng.choice([1, 3, 10, 200])) for _ in range(2)]
        game = load_game("holdem", stack=stacks, small_blind=small, big_blind=big)
        state, oracle = (
            game.new_initial_state(),
            pokerkit.NoLimitTexasHoldem.create_state(AUTOMATIC, True, 0, (small, big), big, stacks, 2),
        )
        while not state.is_terminal():
            if state.is_chance_node():
                dealt = len(state.view(None)["board"])
                preflop = not state.history()
                for _ in range(4 if preflop else 1 if dealt else 3):
                    state.apply_action(rng.choice(state.legal_actions()))
                view = state.view(None)
                for hand in view["shown"] if preflop else ():
                    oracle.deal_hole("".join(hand))
                if not preflop:
                    oracle.burn_card("??")
                    oracle.deal_board("".join(view["board"][dealt:]))
                continue
            moves = check_decision(state, oracle)
            move = rng.choice(moves + moves[-2:] * 2)
            if move.id == "raise":
                amount = rng.choice([move.min, move.min, move.max, rng.randint(move.min, move.max)])
                state.apply_move("raise", amount)
                oracle.complete_bet_or_raise_to(amount)
            else:
                state.apply_move(move)
                (oracle.fold if move.id == "fold" else oracle.check_or_call)()
        assert not oracle.status and state.returns() == oracle.payoffs
        endings[state.terminal_reason()] += 1
    assert min(endings["fold"], endings["showdown"]) > 25


def test_random_hands_agree_with_openspiel():
    theirs = pyspiel.load_game(
        "universal_poker(betting=nolimit,bettingAbstraction=fullgame,numPlayers=2,blind=100 50,firstPlayer=2 1 1 1,"
        "numRounds=4,numSuits=4,numRanks=13,numHoleCards=2,numBoardCards=0 3 1 1,stack=2000 2000)"
    )
    rng = random.Random(0)
    for _ in range(300):
        state, other = play("holdem(stack=2000)"), theirs.new_initial_state()
        while not state.is_terminal():
            assert state.current_player() == other.current_player()
            action = their_action = rng.choice(state.legal_actions())
            if state.is_chance_node():
                assert state.legal_actions() == other.legal_actions()
            elif action > 1:  # OpenSpiel counts a raise over the whole hand
                view, seat = state.view(0), state.current_player()
                their_action = state.action_to_move(action)[1] + 2000 - view["stacks"][seat] - view["bets"][seat]
            assert their_action in other.legal_actions()
            state.apply_action(action)
            other.apply_action(their_action)
        assert state.returns() == other.returns()


@pytest.mark.parametrize(("name", "count"), [("deepstack.phhs", 400), ("acpc-dealer.phhs", 200)])
def test_real_hands_pay_what_they_paid(name, count):
    hands, answers = (
        tomllib.loads(data(f"holdem/phh/{name}").read_text()),
        json.loads(data("holdem/phh/expected.json").read_text()),
    )
    for answer in answers[name]:
        state = play("holdem")
        for line in hands[str(answer["section"])]["actions"]:
            who, verb, *rest = line.split()
            if who == "d":
                for at in range(0, len(rest[-1]), 2):
                    state.apply_move(rest[-1][at : at + 2])
            elif verb != "sm":
                state.apply_move(
                    {"f": "fold", "cc": "call", "cbr": "raise"}[verb], *map(int, rest), seat=int(who[1]) - 1
                )
        assert state.is_terminal() and [20000 + r for r in state.returns()] == answer["final_stacks"]
    assert len(answers[name]) == count


def test_ranks_agree_with_treys():
    rng, evaluator = random.Random(0), treys.Evaluator()
    decks = [range(52), range(28, 52), [card for card in range(52) if card % 4 < 2], [*range(20), *range(48, 52)]]
    for deck in decks * 2500:
        cards = rng.sample(deck, 7)
        expected = evaluator.evaluate([], [treys.Card.new(NAMES[card]) for card in cards])
        assert rank_of(*with_cards(EMPTY_TALLY, 0, cards, 0, 7)) == expected


@pytest.mark.slow
def test_all_seven_card_hands_fall_into_the_known_categories():
    @numba.njit
    def count(counts, tally, mask, first):
        for d in range(first, 52):
            for e in range(d + 1, 52):
                for f in range(e + 1, 52):
                    for g in range(f + 1, 52):
                        rest = TALLY[d] + TALLY[e] + TALLY[f] + TALLY[g], MASK[d] + MASK[e] + MASK[f] + MASK[g]
                        counts[rank_of(tally + rest[0], mask + rest[1])] += 1

    counts = np.zeros(7463, np.int64)
    for three in itertools.combinations(range(52), 3):
        count(counts, *with_cards(EMPTY_TALLY, 0, three, 0, 3), three[-1] + 1)
    categories = np.add.reduceat(counts, [1, 11, 167, 323, 1600, 1610, 2468, 3326, 6186]).tolist()
    assert categories == [41584, 224848, 3473184, 4047644, 6180020, 6461620, 31433400, 58627800, 23294460]
    assert (counts.sum(), np.count_nonzero(counts)) == (133_784_560, 4824)


@pytest.mark.parametrize("small", [1, 2])
def test_the_button_acts_first_before_the_flop_and_last_after_it(small):
    game = f"holdem(stack=200,small_blind={small},big_blind=2)"
    assert play(game, *DEAL).current_player() == 1
    assert play(game, *DEAL, "call").legal_moves() == [Move("call"), Move("raise", 4, 200)]
    assert play(game, *DEAL, "call", "check", *BOARD[:3]).current_player() == 0


def test_the_menu_and_exact_amounts():
    state = play("holdem(stack=200,small_blind=1,big_blind=2,bets=[0.1,0.25,1,99])", *DEAL)
    assert [state.action_to_string(a) for a in state.legal_actions()] == [
        "fold",
        "call",
        "raise 4",
        "raise 6",
        "raise 200",
    ]
    assert [n for n in range(300) if state.is_legal(7 + n)] == list(range(4, 201))
    assert str(state.child(4)) == str(state.child(7 + 6))
    for amount in (3, 201, None, 4.5):
        with pytest.raises(IllegalAction, match=f"from 4 to 200, not {amount}"):
            state.apply_move("raise", amount)
    with pytest.raises(IllegalAction, match="'check' is not a legal move"):
        state.apply_move("check")


def test_unmatched_chips_go_back_and_a_shared_board_splits():
    assert play("holdem(stack=[900,20000])", *DEAL, "raise 20000", "call", *BOARD).returns() == [900, -900]
    assert play("holdem(stack=[30,20000])", *DEAL, *BOARD).returns() == [30, -30]
    assert play("holdem", "2d", "3h", "2c", "3d", "raise 20000", "call", "Ts", "Js", "Qs", "Ks", "As").returns() == [
        0,
        0,
    ]


def test_a_view_never_holds_unshown_cards():
    folded, shown = play("holdem", *DEAL, "fold"), play("holdem", *DEAL, "raise 20000", "call", *BOARD)
    assert "7d" not in json.dumps([folded.view(0), folded.position(0), folded.information_state_string(0)])
    assert shown.view(0)["shown"] == [["As", "Ah"], ["7d", "2c"]]


def test_different_information_gives_different_tensors():
    game, rng, seen = load_game("holdem(stack=1500)"), random.Random(0), {}
    for _ in range(400):
        state = play(game, *DEAL)
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_move(rng.choice([card for card in BOARD if card not in state.view(0)["board"]]))
                continue
            view = state.view(0)
            view["board"][:3] = sorted(view["board"][:3])
            assert seen.setdefault(state.observation_array(0).tobytes(), view) == view
            move = rng.choice(state.legal_moves()[-2:])
            state.apply_move(move, move.min and min(move.min + rng.randrange(3), move.max))
    assert len(seen) > 1000


def test_resampling_draws_every_unseen_card_evenly():
    state = play("holdem", *DEAL, "call", "call", *BOARD[:3])
    cards = Counter(card for seed in range(4700) for card in state.resample_from_infostate(0, seed).view(1)["hole"])
    assert set(cards) == set(NAMES) - {"As", "Ah", *BOARD[:3]}
    assert min(cards.values()) > 150 and max(cards.values()) < 250


def test_imported_hands_have_unknown_cards_and_a_muck():
    with pytest.raises(IllegalAction):
        play("holdem").apply_action(52)
    state = play("holdem(imported=true)")
    state.apply_action(52)
    state.apply_action(52)
    for move in ("7d", "2c"):
        state.apply_move(move)
    state.apply_move("raise", 20000)
    for move in ("call", *BOARD):
        state.apply_move(move)
    assert state.legal_moves() == [Move("muck"), Move("show")]
    assert (state.child(0).terminal_reason(), state.child(0).returns()) == ("muck", [-20000, 20000])
    assert state.child(1).child(0).returns() == [20000, -20000]
    assert state.child(1).child(1).returns() == [-20000, 20000]
    assert str(deserialize_game_and_state(serialize_game_and_state(state.get_game(), state))[1]) == str(state)


def test_the_longest_raising_war_fits_the_declared_length():
    state, decisions = play("holdem(stack=2050)", *DEAL, "call"), 1
    while state.legal_moves()[-1].id == "raise":
        state.apply_move("raise", state.legal_moves()[-1].min)
        decisions += 1
    assert 20 < decisions + 1 <= state.get_game().max_game_length()
    assert len(state.information_state_tensor(0)) == state.get_game().information_state_tensor_size()


def test_antes_are_in_the_pot_and_no_part_of_a_bet():
    game = load_game("holdem(stack=200,small_blind=1,big_blind=2,ante=5)")
    state = game.new_initial_state()
    state.sample_chance(0)
    assert (state.view(1)["pot"], state.view(1)["to_call"], state.legal_moves()[-1]) == (13, 1, ("raise", 4, 195))
    state.apply_move("fold")
    assert state.returns() == [6, -6] and load_game(game.identity) == game != load_game(game, ante=0)
    stored = "holdem(bets=[0.5,1.0,2.0],big_blind=100,imported=False,small_blind=50,stack=20000)"
    assert load_game("holdem(ante=0)").identity == stored
