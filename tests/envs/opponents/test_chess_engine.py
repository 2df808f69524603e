import itertools
import math
import random

import chess
import numpy as np
import pytest

from gamelab.envs import load_game
from gamelab.envs.opponents.analysis import Budget
from gamelab.envs.opponents.chess_engine import Engine
from tests.support import data, play, random_states

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
QUEENS = "r1b2rkn/1qq1q1qq/2qq1qqb/1n6/1N6/2QQ1QQB/1QQ1Q1QQ/R1B2RKN w - - 0 1"


def position(fen, *moves, **parameters):
    return play(load_game("chess", fen=fen, **parameters), *moves)


def engine(game, depth=64, nodes=10**9, seconds=math.inf):
    return Engine(load_game(game), Budget(depth, nodes, seconds))


def search(player, state):
    row = np.array(state._row, np.int64)
    found = player.search(row, 0)
    assert row.tolist() == state._row.tolist()
    return found


def analyse(state, **budget):
    return search(engine(state.get_game(), **budget), state)


def after(state, line):
    """Raises if the line is not legal."""
    state = state.clone()
    for action in line:
        state.apply_action(action)
    return state


def choice(state, found):
    return state.action_to_move(found.line[0])[0]


def solved(step, nodes):
    """The share of Win at Chess in which the engine picks a published best move."""
    results = []
    for line in data("chess/tactics/wac.epd").read_text().splitlines()[::step]:
        board, answers = chess.Board.from_epd(line)
        state = position(board.fen())
        results.append(chess.Move.from_uci(choice(state, analyse(state, nodes=nodes))) in answers["bm"])
    return np.mean(results)


def test_a_sample_of_tactics():
    assert solved(5, 100_000) >= 0.7


@pytest.mark.slow
def test_win_at_chess():
    share = solved(1, 2_000_000)
    print(f"solved {share:.1%}")
    assert share >= 0.85


def test_every_published_mate_is_found_at_its_own_depth_and_beyond():
    for line in data("chess/tactics/mate-in-n.epd").read_text().splitlines():
        fen, _, rest = line.partition(" bm #")
        state, moves = position(fen), int(rest.split(";")[0])
        for budget in ({"depth": 2 * moves - 1}, {"depth": 2 * moves}, {"nodes": 2_000_000}):
            found = analyse(state, **budget)
            assert (found.mate, len(found.line)) == (moves, 2 * moves - 1), fen
            assert after(state, found.line).terminal_reason() == "checkmate"


def mates_within(board, moves):
    def lost_after(move):
        board.push(move)
        lost = board.is_checkmate() or (moves > 1 and not board.is_stalemate() and all(map(fails, board.legal_moves)))
        board.pop()
        return lost

    def fails(reply):
        board.push(reply)
        mated = mates_within(board, moves - 1)
        board.pop()
        return mated

    return any(map(lost_after, board.legal_moves))


def test_short_mates_agree_with_brute_force():
    game, rng, distances = load_game("chess", fen="4k3/7p/8/8/8/8/8/RQ2K3 w - - 0 1"), random.Random(0), []
    for _ in range(8):
        for state in itertools.islice(random_states(game, rng), 0, 24, 2):
            if not state.is_terminal():
                expected = next((moves for moves in (1, 2) if mates_within(state.board(), moves)), None)
                mate = analyse(state, depth=3).mate
                assert (mate if mate in (1, 2) else None) == expected, str(state)
                distances.append(expected)
    assert set(distances) == {None, 1, 2}


def test_being_mated_has_a_negative_distance():
    found = analyse(position("7k/8/6K1/8/8/8/8/R7 b - - 0 1"), depth=4)
    assert (found.mate, len(found.line)) == (-1, 2) and found.score < -100


def test_lines_are_legal_and_searches_forget_each_other():
    game, rng = load_game("chess"), random.Random(1)
    used = engine(game, nodes=3000)
    for _ in range(4):
        for state in itertools.islice(random_states(game, rng), 0, None, 5):
            if not state.is_terminal():
                found = search(used, state)
                assert found == search(used, state) == analyse(state, nodes=3000)
                assert found.nodes <= 3000
                assert (after(state, found.line).terminal_reason() == "checkmate") == (found.mate is not None)


def test_only_finished_depths_are_reported():
    state = position(KIWIPETE)
    assert [analyse(state, depth=depth).depth for depth in range(1, 8)] == [*range(1, 8)]
    first, second = analyse(state, depth=1), analyse(state, depth=2)
    assert analyse(state, depth=2, nodes=second.nodes - 1) == first._replace(nodes=second.nodes - 1)
    assert analyse(state, nodes=1) == analyse(state, seconds=1e-9) == first


def test_a_time_limit_ends_an_endless_search():
    assert analyse(position(KIWIPETE), depth=1000, nodes=10**12, seconds=0.02).depth < 30


def test_depth_one_ends_soon_among_many_captures():
    assert analyse(position(QUEENS), depth=1).nodes < 100_000


def test_the_deepest_search_fits_the_stack():
    found = analyse(position("8/8/k7/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1", auto_draw=False), depth=1000)
    assert found.depth == 64


def test_depth_one_sees_the_recapture():
    state = position("4k3/8/2p5/3p4/8/8/3Q4/4K3 w - - 0 1")
    assert choice(state, analyse(state, depth=1)) != "d2d5"


def test_colours_are_scored_alike():
    board = chess.Board(KIWIPETE)
    white, black = (analyse(position(side.fen()), depth=2) for side in (board, board.mirror()))
    assert (white.score, white.line) == (black.score, black.line)


def test_the_loser_takes_a_third_repetition_only_if_the_game_has_that_draw():
    fen, moves = "6k1/5ppp/8/8/8/7q/8/KN6 b - - 0 1", ["Kh8", "Nd2", "Kg8", "Nb1", "Kh8", "Nd2", "Kg8"]
    state = position(fen, *moves)
    found = analyse(state, depth=3)
    assert (choice(state, found), found.score) == ("d2b1", 0)
    assert analyse(position(fen, *moves[:3]), depth=3).score < -5
    assert analyse(position(fen, *moves, auto_draw=False), depth=3).score < -5


def test_the_winner_avoids_a_third_repetition():
    start = position("7k/8/8/8/8/8/8/KR6 w - - 0 1")
    best = choice(start, analyse(start, depth=2))
    there = position(str(start), best)
    reply = there.legal_moves()[0].id
    back = [reply, best[2:] + best[:2], reply[2:] + reply[:2]]
    for auto_draw in (True, False):
        state = position(str(there), *back, best, *back, auto_draw=auto_draw)
        assert (choice(state, analyse(state, depth=2)) == best) != auto_draw


def test_perpetual_check_is_a_draw():
    assert analyse(position("6k1/6p1/8/7Q/8/8/qr6/5K2 w - - 0 1"), depth=8).score == 0


@pytest.mark.parametrize(
    ("fen", "drawn"),
    [("7k/8/8/8/8/8/8/KR6 w - - 99 80", True), ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", False)],
)
def test_the_fifty_move_rule_yields_to_mate(fen, drawn):
    assert (analyse(position(fen), depth=4).score == 0) == drawn
    assert analyse(position(fen, auto_draw=False), depth=4).score > 4


def test_insufficient_material_and_stalemate_are_draws():
    assert analyse(position("7k/8/8/8/8/8/r7/KN6 w - - 0 1"), depth=1).score == 0
    assert analyse(position("k7/P7/1K6/8/8/8/8/8 w - - 0 1"), depth=3).score == 0


def returns(state, players):
    while not state.is_terminal():
        state.apply_action(search(players[state.current_player()], state).line[0])
    return state.returns()


@pytest.mark.parametrize("piece", "QR")
@pytest.mark.parametrize("budget", [{"depth": 4}, {"nodes": 20_000}])
def test_it_mates_a_bare_king(piece, budget):
    state = position(f"8/8/8/4k3/8/8/8/K{piece}6 w - - 0 1")
    assert returns(state, [engine("chess", **budget), engine("chess", depth=6)]) == [1, -1]


@pytest.mark.parametrize(("weak", "strong"), [(1, 2), (2, 4), pytest.param(4, 6, marks=pytest.mark.slow)])
def test_depth_adds_strength(weak, strong):
    players, rng, total = [engine("chess", depth=strong), engine("chess", depth=weak)], random.Random(0), 0
    for _ in range(4):
        opening = next(itertools.islice(random_states(load_game("chess"), rng), 4, None))
        total += returns(opening.clone(), players)[0] + returns(opening.clone(), players[::-1])[1]
    assert total >= 3
