import itertools
import math
import random

import numpy as np
import pokerkit
import pytest
import treys

from gamelab.envs import SpecError
from gamelab.envs.games.holdem.equity import all_in_equities, equity
from gamelab.envs.games.holdem.notation import read_range
from gamelab.envs.games.holdem.ranking import NAMES

EVALUATOR = treys.Evaluator()
# Wins and ties over all 1,712,304 boards, by ranking each with eval7.
PREFLOP = [
    ("AsAh", "KsKh", 1_410_336, 9_308),
    ("AsKs", "QdQc", 787_966, 6_732),
    ("7h6h", "Ah2h", 759_395, 10_492),
    ("AcKd", "AdKc", 12_666, 1_686_972),
    ("5s4s", "Td9d", 616_327, 29_338),
    ("2c2d", "Ac2h", 1_111_815, 28_563),
]


def enumerated(hand, others, board):
    """Wins, ties and showdowns, by treys."""
    wins = ties = trials = 0
    for other in others:
        for rest in itertools.combinations(set(NAMES) - {*hand, *other, *board}, 5 - len(board)):
            table = [*map(treys.Card.new, [*board, *rest])]
            mine, theirs = (EVALUATOR.evaluate([*map(treys.Card.new, cards)], table) for cards in (hand, other))
            wins, ties, trials = wins + (mine < theirs), ties + (mine == theirs), trials + 1
    return wins, ties, trials


def counts(result):
    assert result.exact and result.standard_error == 0
    assert result.equity == float(result) == pytest.approx(result.win + result.tie / 2)
    return round(result.win * result.trials), round(result.tie * result.trials), result.trials


@pytest.mark.parametrize("deck", [NAMES, NAMES[-16:], NAMES[::4] + NAMES[1:20:4]], ids=["any", "pairs", "flushes"])
def test_two_hands_on_a_board_match_treys(deck):
    rng = random.Random(0)
    for size in [3] * 6 + [4, 5] * 40:
        cards = rng.sample(deck, 4 + size)
        assert counts(equity(cards[:2], cards[4:], cards[2:4])) == enumerated(cards[:2], [cards[2:4]], cards[4:])


@pytest.mark.parametrize(("hand", "other", "wins", "ties"), PREFLOP)
def test_two_hands_before_the_flop(hand, other, wins, ties):
    assert counts(equity(hand, against=other)) == (wins, ties, 1_712_304)


def test_random_hands_and_ranges_leave_out_visible_cards():
    hand, board = ["Ah", "Qs"], ["Kh", "Qh", "7c", "2h", "7s"]
    everything = itertools.combinations(set(NAMES) - {*hand, *board}, 2)
    assert counts(equity(hand, board)) == enumerated(hand, everything, board)
    live = [["Qc", "Qd"], ["Ac", "Kc"], ["Ad", "Kd"], ["As", "Ks"]]
    for against in ("QQ,AKs", "qq aks QcQd", ["QQ", "AKs"], live, ["QcQd", "Ac Kc", "AdKd", "AsKs", "AhKh"]):
        assert counts(equity(hand, board[:4], against)) == enumerated(hand, live, board[:4])


@pytest.mark.parametrize("text", ["QQ+", "AK", "T9o", "ATs+", "K9+", "22-55", "T9s-65s", "JJ+,AQo+,7h6h"])
def test_ranges_match_pokerkit(text):
    expected = {frozenset(map(repr, hand)) for hand in pokerkit.parse_range(text)}
    assert {frozenset(NAMES[card] for card in hand) for hand in read_range(text)} == expected


def test_a_span_of_kickers():
    assert read_range("A5s-A2s") == read_range("A2s-A5s") == read_range("A2s,A3s,A4s,A5s")


@pytest.mark.parametrize("hand", ["AsTh", "As Th", "as10h", "AS, 10H", "A♠ T♥", ["Th", "As"], {"As", "Th"}])
def test_spellings(hand):
    assert equity(hand, "2h 3h 4s") == equity("AsTh", ["2h", "3h", "4s"])
    assert equity("KcKd", "2h3h4s", hand) == equity("KcKd", "2h3h4s", "AsTh")


@pytest.mark.parametrize(("board", "against"), [("", "random"), ("", "TT+,AQs+"), ("Jh9h2c", "random")])
def test_samples_scatter_as_their_standard_error_says(board, against):
    exact = equity("AhTh", board, against, exact=True).equity
    results = [equity("AhTh", board, against, samples=500, seed=seed, exact=False) for seed in range(300)]
    errors = np.array([(result.equity - exact) / result.standard_error for result in results])
    assert abs(errors.mean()) < 3 / math.sqrt(300) and 0.88 < errors.std() < 1.12


def test_large_jobs_are_sampled_and_seeded():
    result = equity("AsAh", seed=1)
    assert (result.exact, result.trials) == (False, 1_000_000) and abs(result.equity - 0.852) < 0.002
    assert result == equity("AsAh", seed=1) != equity("AsAh", seed=2)
    assert equity("AsAh", samples=1).standard_error > 0.3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hand": "AsAs"}, "As appears twice"),
        ({"board": "2c 3c As"}, "As appears twice"),
        ({"against": "AhKd"}, "Ah appears twice"),
        ({"against": "KdKd,QQ"}, "Kd appears twice"),
        ({"hand": "As"}, "hand must have 2 cards, not 1"),
        ({"hand": "AKs"}, "hand must be cards such as"),
        ({"hand": [51, 50]}, "hand must be cards such as"),
        ({"board": "2c3c"}, "board must have 0 or 3 or 4 or 5 cards"),
        ({"against": "KdKcKh"}, "must have 2 cards, not 3"),
        ({"against": "QQs"}, "'QQs' is not a hand"),
        ({"against": "AKs-72s"}, "is not a hand"),
        ({"against": []}, "is empty"),
        ({"against": 7}, "must be cards"),
        ({"against": "AA", "board": "Ad2c3c"}, "Every hand in the range"),
        ({"samples": 0}, "samples must be"),
        ({"seed": -1}, "seed must be"),
        ({"exact": "yes"}, "exact must be"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(SpecError, match=message):
        equity(**{"hand": "AsAh"} | arguments)


def test_a_batch_of_all_ins_equals_single_calls():
    rng = np.random.default_rng(0)
    deals = np.array([rng.permutation(np.arange(52 - size, 52))[:9] for size in [52] * 200 + [12] * 400])
    sizes = rng.choice([0, 0, 0, 3, 4, 5], len(deals))  # few ranks make matchups recur, in other suits and seats
    cards = [[NAMES[card] for card in deal[: 4 + size]] for deal, size in zip(deals, sizes, strict=True)]
    expected = [equity(deal[:2], deal[4:], deal[2:4]).equity for deal in cards]
    assert all_in_equities(deals, sizes) == pytest.approx(expected, abs=1e-15)


@pytest.mark.parametrize(
    ("deal", "size"), [([0, 1, 2, 52], 0), ([0, 1, 2, -1], 0), ([0, 1, 2, 0], 0), ([0, 1, 2, 3], 3), ([0, 1, 2, 3], 6)]
)
def test_a_batch_refuses_impossible_deals(deal, size):
    with pytest.raises(SpecError):
        all_in_equities([[*deal, 4, 4, 4, 4, 4]], [size])
