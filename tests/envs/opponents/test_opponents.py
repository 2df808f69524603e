import itertools
import random
from collections import Counter

import chess
import numpy as np
import pytest
import treys

from gamelab.envs import Decision, Move, PlayerError, Policy, SpecError, load_game, load_opponent
from gamelab.envs.games.holdem.ranking import NAMES
from tests.support import play, random_states

DEAL = ["As", "Ah", "7d", "2c"]


def choose(player, state, seed=0, **options):
    return load_opponent(player, state.get_game()).choose(state, seed=seed, **options)


def test_random_is_uniform_and_seeded():
    counts = Counter(choose("random", play("chess"), seed).action for seed in range(2000))
    assert len(counts) == 20 and min(counts.values()) > 65 and max(counts.values()) < 140
    assert choose("random", play("chess"), 5) == choose("random", play("chess"), 5)


def test_tit_for_tat_copies_the_last_round_and_cannot_see_this_one():
    game = "prisoners_dilemma(rounds=9)"
    assert choose("tit_for_tat", play(game, "defect")).action == "cooperate"
    state = play(game, "cooperate", "defect")
    assert [choose("tit_for_tat", state, seat=seat).action for seat in (0, 1)] == ["defect", "cooperate"]


def test_greedy_takes_a_mate_or_the_most_material():
    values, rng, mates = {1: 1, 2: 3, 3: 3, 4: 5, 5: 9, 6: 0}, random.Random(0), 0

    def score(board, move):
        after = board.copy(stack=False)
        after.push(move)
        pieces = after.piece_map().values()
        return (
            999
            if after.is_checkmate()
            else sum(values[p.piece_type] * (1 if p.color == board.turn else -1) for p in pieces)
        )

    for _ in range(3):
        for state in itertools.islice(random_states(load_game("chess"), rng), 20, 200, 2):
            if not state.is_terminal():
                board = state.board()
                best = max(score(board, move) for move in board.legal_moves)
                assert score(board, chess.Move.from_uci(choose("greedy", state).action)) == best
                mates += best == 999
    assert mates and len({choose("greedy", play("chess"), seed).action for seed in range(200)}) == 20


def test_equity_matches_an_exact_count():
    board, hole = ["Kd", "9s", "4h", "3c", "Jd"], ["9h", "Qc"]
    state = play(
        "holdem", *hole, "7d", "2c", "call", "call", *board[:3], "call", "call", board[3], "call", "call", board[4]
    )

    def rank(hand):
        return evaluator.evaluate([*map(treys.Card.new, hand)], [*map(treys.Card.new, board)])

    evaluator = treys.Evaluator()
    others = [rank(hand) for hand in itertools.combinations(set(NAMES) - {*board, *hole}, 2)]
    exact = np.mean([(rank(hole) < other) + (rank(hole) == other) / 2 for other in others])
    assert abs(int(choose("equity(samples=200000)", state).explanation[-3:-1]) - 100 * exact) < 0.8
    aces = choose("equity(samples=200000)", play("holdem", "7d", "2c", "As", "Ah"))
    assert (aces.action, aces.explanation) == ("raise", "equity about 85%")
    assert choose("equity", play("holdem", "7d", "2c", "As", "Ah", "raise 20000")).action == "fold"
    assert choose("call", play("holdem", "7d", "2c", "As", "Ah", "raise 20000")).action == "call"


@pytest.mark.parametrize("player", ["random", "call", "equity"])
def test_changing_hidden_cards_changes_no_decision(player):
    rng, changed = random.Random(0), 0
    for _ in range(60):
        for state in random_states(load_game("holdem"), rng):
            if state.is_player_node():
                twin = state.resample_from_infostate(state.current_player(), rng)
                changed += str(twin) != str(state)
                assert choose(player, twin, 3) == choose(player, state, 3)
    assert changed > 100


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("equity", "equity plays holdem, not chess"),
        ("gredy", "Did you mean 'greedy'"),
        ("greedy(depth=2)", "Unknown greedy parameter 'depth'"),
        ("python(target=no_such_module:f)", "Cannot import"),
        (42, "A player is a spec string"),
        (lambda observations, masks: 0, "must take .view, legal_moves, memory, limits.*Policy"),
    ],
)
def test_a_bad_player_is_named(player, message):
    with pytest.raises(SpecError, match=message):
        load_opponent(player, "chess")


def test_a_player_refuses_other_games_and_finished_ones():
    with pytest.raises(SpecError, match="was loaded for 'chess"):
        load_opponent("greedy", "chess").choose(play("kuhn_poker"))
    with pytest.raises(ValueError, match="the game is over"):
        choose("call", play("holdem", *DEAL, "fold"))


def test_a_strategy_gets_exactly_its_four_arguments():
    state, calls = play("holdem", *DEAL), []
    choose(lambda *arguments: calls.append(arguments) or "call", state, memory={"n": 1})
    ((view, moves, memory, limits),) = calls
    assert (view, moves, memory, list(limits)) == (state.view(1), state.legal_moves(), {"n": 1}, ["key"])


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("call", Decision("call", memory="old")),
        (Move("fold"), Decision("fold", memory="old")),
        (("raise", 300), Decision("raise", 300, "old")),
        (("call", [1]), Decision("call", memory=[1])),
        ((("raise", 300.0), 5, "why"), Decision("raise", 300, 5, "why")),
        ({"action": "raise", "amount": 200, "explanation": "why"}, Decision("raise", 200, "old", "why")),
        ({("raise", 250): 2, "call": 0}, Decision("raise", 250, "old", weights={"call": 0, "raise 250": 1})),
        (Decision(weights={"raise 250": 1}), Decision("raise", 250, weights={"raise 250": 1})),
    ],
)
def test_what_a_strategy_may_return(output, expected):
    assert choose(lambda *_: output, play("holdem", *DEAL), memory="old") == expected


@pytest.mark.parametrize(
    "output",
    [
        None,
        1,
        "shove",
        "raise",
        ("raise", 199),
        ("raise", 300.5),
        {},
        {"call": -1},
        {"call": float("nan")},
        {"shove": 1},
        ("call", {1, 2}),
        ("call", [{1: 2}]),
        ("call", "x" * 2_000_000),
        ("call", None, 7),
        {"action": "call", "extra": 1},
        Decision("fold", weights={"call": 1}),
    ],
    ids=lambda output: repr(output)[:30],
)
def test_nonsense_is_an_error_and_never_a_move(output):
    with pytest.raises(PlayerError, match="returned an invalid decision"):
        choose(lambda *_: output, play("holdem", *DEAL))


def test_weights_and_probabilities_are_sampled():
    state, mixed = play("rock_paper_scissors"), lambda observations, masks: np.tile([0.2, 0, 0.8], (len(masks), 1))
    for player in (lambda *_: {"rock": 1, "scissors": 4}, Policy(mixed)):
        counts = Counter(choose(player, state, seed).action for seed in range(1000))
        assert counts.keys() == {"rock", "scissors"} and 160 < counts["rock"] < 240
    assert {choose(Policy(mixed, deterministic=True), state, seed).action for seed in range(30)} == {"scissors"}
    with pytest.raises(PlayerError, match="do not sum to 1"):
        choose(Policy(lambda observations, masks: masks * 0.5), state)


def test_another_spelling_of_a_raise_keeps_its_amount():
    assert choose(lambda *_: ("bet", 300), play("holdem", *DEAL, "call")) == Decision("raise", 300)
