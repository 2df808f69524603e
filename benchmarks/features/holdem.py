"""Hold'em equity, and the hold'em players."""

import numpy as np

from ..timing import Case

HAND, TRIALS = "As Kd", 1_000_000
RANGE = "22+,A2s+,KTs+,QTs+,JTs,ATo+,KQo"


def sampled(board, against):
    from gamelab.envs.games.holdem.equity import equity

    return lambda: equity(HAND, board, against, samples=TRIALS, exact=False).trials


def eval7_sampled(board, against):
    """Its compiled Monte Carlo loop. Only gamelab reads the cards and the range again in each call."""
    import eval7

    hand, cards = ([eval7.Card(card) for card in text.split()] for text in (HAND, board))
    hands = eval7.HandRange(against)

    def work():
        eval7.py_hand_vs_range_monte_carlo(hand, hands, cards, TRIALS)
        return TRIALS

    return work


def counted():
    from gamelab.envs.games.holdem.equity import equity

    return lambda: int(equity(HAND, against="QhQc").exact)


def all_ins(board_size):
    from gamelab.envs.games.holdem.equity import all_in_equities

    deals = np.random.default_rng(0).random((10_000, 52)).argsort()[:, :9]
    return lambda: len(all_in_equities(deals, np.full(len(deals), board_size)))


CASES = [
    *(
        Case(
            f"Hold'em equity trials, {title}",
            ("features.holdem:sampled", *setting),
            {"eval7": ("features.holdem:eval7_sampled", *setting)},
            2,
        )
        for title, setting in {
            "against a hand": ("", "QhQc"),
            "against a range": ("", RANGE),
            "against a range on the flop": ("2c 7d Jh", RANGE),
        }.items()
    ),
    Case("Hold'em exact equities, before the flop", ("features.holdem:counted",), {}),
    Case("Hold'em exact equities, a batch on the flop", ("features.holdem:all_ins", 3), {}),
]
