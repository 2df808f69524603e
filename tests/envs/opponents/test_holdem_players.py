import itertools
import random
from collections import Counter

import numpy as np
import pytest
import treys

from gamelab.envs import Policy, load_game, load_opponent
from gamelab.envs.games.holdem.equity import equity
from gamelab.envs.games.holdem.ranking import MASK, NAMES
from gamelab.envs.games.holdem.rules import SEE_DRAWS, SEE_RANKS
from gamelab.envs.opponents.holdem import preflop, ranges
from gamelab.lab import evaluate
from tests.support import over, play

STYLES = ["tight", "loose", "aggressive"]
PLAYERS = [*STYLES, "strong"]
GAMES = [
    "holdem",
    "holdem(stack=[900,20000],bets=[])",
    "holdem(stack=[7,12],small_blind=1,big_blind=2)",
    "holdem(stack=[3,1],small_blind=0,big_blind=1)",
    "holdem(stack=[70,1000])",
    "holdem(stack=1000,small_blind=100)",
    "holdem(stack=1000000000000,small_blind=0,big_blind=1,bets=[0.001,1000])",
    "holdem(stack=400,imported=true)",
]
FLOP = ["call", "call", "Kd", "9s", "4h"]
RIVER = [*FLOP, "call", "call", "3c", "call", "call", "Jd"]


def decisions(state, player="strong", seeds=200):
    opponent = load_opponent(player, state.get_game())
    return [opponent.choose(state, seed) for seed in range(seeds)]


def share(move, state):
    return np.mean([decision.action == move for decision in decisions(state)])


def odd_states(game, rng):
    """The decisions of a hand that has bets of any size, long wars of minimum raises, and unknown cards."""
    state, war = game.new_initial_state(), rng.random() < 0.2
    while not state.is_terminal():
        if state.is_chance_node():
            unknown = state.is_legal(52) and rng.random() < 0.2
            state.apply_action(52 if unknown else rng.choice(state.legal_actions()))
            continue
        yield state
        last = state.legal_moves()[-1]
        if last.id == "raise" and rng.random() < (0.9 if war else 0.4):
            amount = last.min if war else rng.choice([last.min, 2 * last.min + 1, rng.randint(last.min, last.max)])
            state.apply_move("raise", min(amount, last.max))
        else:
            state.apply_action(1)


@over(GAMES)
def test_decisions_are_legal_explained_and_blind_to_hidden_cards(spec):
    game, rng = load_game(spec), random.Random(0)
    players = [load_opponent(player, game) for player in PLAYERS]
    for _ in range(40):
        for state in odd_states(game, rng):
            twin, seed = state.resample_from_infostate(state.current_player(), rng), rng.getrandbits(32)
            for player in players:
                decision = player.choose(state, seed)
                state.clone().apply_move(decision.action, decision.amount)
                assert decision == player.choose(twin, seed)
                assert decision.explanation and decision.memory is None and decision.action != "muck"


def test_starting_hands_are_in_order_of_equity():
    assert len({*map(tuple, preflop.HANDS)}) == len(preflop.HANDS) == 1326
    shares = [equity([NAMES[card] for card in hand], samples=50_000, seed=0).equity for hand in preflop.HANDS[::8]]
    assert (shares - np.minimum.accumulate(shares)).max() < 0.01


def test_strength_puts_made_hands_in_the_classes_of_treys():
    rng, evaluator, classes = random.Random(0), treys.Evaluator(), {}
    for deck in [range(52), range(32, 52), range(0, 52, 2)] * 300:
        cards = rng.sample(deck, 7)
        rank = evaluator.evaluate([treys.Card.new(NAMES[card]) for card in cards], [])
        masks = [int(MASK[card]) for card in cards]
        if rank > 10:  # a straight flush passes for a flush
            classes.setdefault(evaluator.get_rank_class(rank), []).append(ranges.strength(sum(masks), sum(masks[2:])))
    assert len(classes) == 8
    assert all(min(classes[one]) > max(classes[other]) for one, other in itertools.pairwise(sorted(classes)))


def statistics(player):
    """Against `equity`: the shares of buttons played and raised, and bets and raises for each call after the flop."""
    game, rng, seen = load_game("holdem"), random.Random(0), Counter()
    seats = [load_opponent(name, game) for name in ("equity", player)]
    for _ in range(400):
        state = game.new_initial_state()
        while state.sample_chance(rng) or not state.is_terminal():
            decision = seats[state.current_player()].choose(state, rng)
            view = state.view(1)
            if view["to_act"] == 1 and not view["history"][0]:
                seen["first", decision.action] += 1
            elif view["to_act"] == 1 and view["board"] and (view["to_call"] or decision.action == "raise"):
                seen["later", decision.action] += 1
            state.apply_move(decision.action, decision.amount)
    return 1 - seen["first", "fold"] / 400, seen["first", "raise"] / 400, seen["later", "raise"] / seen["later", "call"]


def test_the_styles_show_in_their_statistics():
    tight, loose, aggressive = map(statistics, STYLES)
    assert tight[0] < 0.3 and loose[0] > 0.85 and loose[1] < 0.15 and aggressive[1] > 0.6
    assert loose[2] < 1 and aggressive[2] > 3


def test_strong_mixes_its_sizes_and_bluffs():
    nuts, air = (decisions(play("holdem", "7d", "2c", *hole, *RIVER, "call")) for hole in (["Qs", "Ts"], ["5s", "2d"]))
    assert {decision.action for decision in nuts} == {"raise"} and nuts[0].explanation.startswith("for value")
    bluffs = [decision for decision in air if decision.action == "raise"]
    assert 40 < len(bluffs) < 140 and bluffs[0].explanation.startswith("a bluff")
    assert {bluff.amount for bluff in bluffs} == {bet.amount for bet in nuts} == {100, 150, 200, 300}


def test_strong_minds_the_price_and_its_position():
    deal = ["7d", "2c", "4s", "5s"]
    assert share("fold", play("holdem", *deal, *RIVER, "raise 100")) < 0.2
    assert share("fold", play("holdem", *deal, *RIVER, "raise 5000")) > 0.9
    first, last = play("holdem", "6c", "2d", "As", "Ah", *FLOP), play("holdem", "As", "Ah", "6c", "2d", *FLOP, "call")
    assert share("raise", last) > share("raise", first) + 0.1


def test_strong_narrows_the_range_with_each_bet():
    def estimate(*moves):
        state = play("holdem", "7d", "2c", "9h", "8h", *moves)
        return np.mean([int(decision.explanation.split("%")[0].split()[-1]) for decision in decisions(state)])

    checked, bet = estimate(*FLOP, "call"), estimate(*FLOP, "raise 200")
    assert abs(checked - 100 * equity("9h8h", FLOP[2:]).equity) < 2
    assert checked > bet + 5 > estimate("raise 300", "raise 1000", *FLOP[1:], "raise 2000") + 10


def test_strong_pushes_or_folds_a_short_stack():
    assert {d.amount for d in decisions(play("holdem(stack=800)", "7d", "2c", "Kh", "5s"))} == {800}
    assert share("fold", play("holdem(stack=800)", "Kh", "5s", "7d", "2c")) == 1
    assert share("fold", play("holdem(stack=800)", "Ah", "8s", "7d", "2c", "raise 800")) == 0
    assert share("fold", play("holdem", "Ah", "8s", "7d", "2c", "raise 20000")) > 0.95


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        *(("strong", other) for other in ["random", "call", "equity", *STYLES]),
        *itertools.pairwise(["tight", "loose", "equity", "aggressive", "call"]),
    ],
)
def test_the_ladder(better, worse):
    assert evaluate("holdem", better, worse, pairs=5000, seed=0).low > 0


def preferring(action, premium_only=False):
    """A policy that takes one menu action whenever it can, and else calls; or that folds all but TT+, AK and AQ."""

    def network(observations, masks):
        high, low = observations[:, SEE_RANKS:SEE_DRAWS].reshape(-1, 2, 13).argmax(axis=2).T
        plays = ((high == low) & (low >= 8)) | ((high == 12) & (low >= 10)) | (not premium_only)
        wanted = np.where(plays, action, 0)
        return np.where(masks[np.arange(len(masks)), wanted], wanted, 1)

    return Policy(network)


@pytest.mark.parametrize("stack", [1000, 20000])
@pytest.mark.parametrize(
    "trivial", [(2,), (3,), (4,), (4, True)], ids=["minimum raise", "pot", "all-in", "all-in if premium"]
)
def test_trivial_strategies_lose_to_strong(trivial, stack):
    game = f"holdem(stack={stack},bets=[0.001,1])"
    assert evaluate(game, "strong", preferring(*trivial), pairs=3000, seed=0).low > 0


def test_equity_plays_as_it_was_released():
    assert evaluate("holdem(stack=[900,20000])", "equity", "random", pairs=2000, seed=1).mean == pytest.approx(44.526)
