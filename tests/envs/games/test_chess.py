import itertools
import json
import random

import chess
import chess.pgn
import numpy as np
import pyspiel
import pytest

from gamelab.envs import IllegalAction, deserialize_game_and_state, load_game, serialize_game_and_state
from tests.support import data, play, random_states

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
STARTS = [
    chess.STARTING_FEN,
    KIWIPETE,
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "4k3/p1p1p1p1/8/1P1P1P1P/p1p1p3/8/PPPP4/4K3 w - - 0 1",
    "8/8/4k3/3b4/8/2B1N3/4K3/8 w - - 80 90",
    "k7/1p6/1P6/8/8/8/8/K7 w - - 0 1",
]


def expected_reason(board):
    checks = {
        "checkmate": board.is_checkmate(),
        "insufficient_material": board.is_insufficient_material(),
        "stalemate": board.is_stalemate(),
        "fifty_moves": board.halfmove_clock >= 100,
        "threefold_repetition": board.is_repetition(3),
    }
    return next((name for name, holds in checks.items() if holds), None)


def decode(planes, seat):
    """The pieces in one frame of an observation."""
    return {
        chess.square(file, 7 - rank if seat else rank): chess.Piece(plane % 6 + 1, (plane < 6) == (seat == 0))
        for plane, rank, file in np.argwhere(planes[:12]).tolist()
    }


def squares(plane, seat):
    return sum(1 << (square ^ 56 * seat) for square in np.flatnonzero(plane).tolist())


@pytest.mark.parametrize("fen", STARTS)
def test_random_games_agree_with_python_chess_and_openspiel(fen):
    rng, game = random.Random(fen), load_game("chess", fen=fen, history=3)
    for _ in range(6):
        state, board, theirs = (
            game.new_initial_state(),
            chess.Board(fen),
            pyspiel.load_game("chess").new_initial_state(fen),
        )
        past = [{}, {}]
        while True:
            assert (str(state), state.terminal_reason()) == (board.fen(), expected_reason(board))
            past.append(board.piece_map())
            seat = rng.randrange(2)
            planes = state.observation_array(seat)
            assert [decode(planes[6 + 14 * back :], seat) for back in range(3)] == past[:-4:-1]
            assert squares(planes[2], seat) == board.clean_castling_rights()
            assert squares(planes[3], seat) == (1 << board.ep_square if board.has_legal_en_passant() else 0)
            assert (planes[4:6].sum(), planes[18].all()) == (board.halfmove_clock, board.is_repetition(2))
            assert (planes[0].all(), planes[1].all()) == (seat == 1, board.turn == (seat == 0))
            if state.is_terminal():
                break
            assert sorted(move.id for move in state.legal_moves()) == sorted(move.uci() for move in board.legal_moves)
            assert theirs.is_terminal() or state.legal_actions() == theirs.legal_actions()
            action = rng.choice(state.legal_actions())
            board.push_uci(state.action_to_move(action)[0])
            state.apply_action(action)
            if not theirs.is_terminal():
                theirs.apply_action(action)
        assert state.returns() == ([0, 0] if not board.is_checkmate() else [-1, 1] if board.turn else [1, -1])


def check_perft(most):
    checked = 0
    for line in data("chess/perft/perft.epd").read_text().splitlines():
        fen, *counts = line.split(";")
        state = load_game("chess", fen=fen, auto_draw=False).new_initial_state()
        for depth, count in (map(int, pair.split(":")) for pair in counts):
            if count <= most:
                assert state.perft(depth) == count, (fen, depth)
                checked += 1
    return checked


def test_published_perft_counts():
    assert check_perft(5_000_000) > 900


@pytest.mark.slow
def test_all_published_perft_counts():
    assert check_perft(10**12) > 1200


def test_perft_through_the_tree_api():
    def count(state, depth):
        return sum(count(state.child(a), depth - 1) for a in state.legal_actions()) if depth else 1

    state = load_game("chess", fen=KIWIPETE).new_initial_state()
    assert (count(state, 3), state.perft(4), state.perft(0)) == (97_862, 4_085_603, 1)


def test_real_games_reach_their_final_positions():
    finals = []
    with data("chess/pgn/world-matches.pgn").open(encoding="latin-1") as file:
        while record := chess.pgn.read_game(file):
            state = play(
                load_game("chess", fen=record.board().fen(), auto_draw=False),
                *(move.uci() for move in record.mainline_moves()),
            )
            assert str(state) == record.end().board().fen()
            finals.append(str(state))
    assert len(finals) >= 194
    assert json.dumps(finals[0]) in data("chess/pgn/expected.json").read_text()


@pytest.mark.parametrize(
    ("fen", "moves", "reason", "returns"),
    [
        (chess.STARTING_FEN, "f3 e5 g4 Qh4", "checkmate", [-1, 1]),
        (chess.STARTING_FEN, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", "threefold_repetition", [0, 0]),
        (chess.STARTING_FEN, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1", None, [0, 0]),  # a draw could only be claimed
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8", "checkmate", [1, -1]),  # mate comes before the hundredth ply
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra2", "fifty_moves", [0, 0]),
        ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "Qf7", "stalemate", [0, 0]),
        ("7k/8/8/8/8/8/r7/KN6 w - - 0 1", "Kxa2", "insufficient_material", [0, 0]),
    ],
)
def test_each_ending_and_its_round_trip(fen, moves, reason, returns):
    state = play(load_game("chess", fen=fen), *moves.split())
    twin = deserialize_game_and_state(serialize_game_and_state(state.get_game(), state))[1]
    assert (state.terminal_reason(), state.returns()) == (twin.terminal_reason(), twin.returns()) == (reason, returns)
    lenient = play(load_game("chess", fen=fen, auto_draw=False), *moves.split())
    assert lenient.is_terminal() == (reason in ("checkmate", "stalemate"))


def test_the_position_with_the_most_moves():
    state = play("chess(fen=R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1)")
    assert len(state.legal_actions()) == 218


def test_a_refused_move_shows_the_input_and_the_position():
    state = play("chess", "Nf3", "a6", "d4", "a5")
    with pytest.raises(IllegalAction, match=r"'e2e5' is not a legal move in rnbqkbnr/1ppppppp.*Legal: .*e2e4"):
        state.apply_move("e2e5")
    with pytest.raises(IllegalAction, match="'Nd2' fits more than one move"):
        state.apply_move("Nd2")
    with pytest.raises(IllegalAction, match="takes no amount"):
        state.apply_move("e2e4", 3)
    with pytest.raises(IllegalAction, match="not a legal move"):
        play("chess(fen=8/P6k/8/8/8/8/8/K7 w - - 0 1)", "a7a8")  # no promotion piece is assumed


@pytest.mark.parametrize("fen", STARTS)
def test_moves_counted_in_bulk_match_the_list(fen):
    game, rng = load_game("chess", fen=fen, auto_draw=False), random.Random(fen)
    for _ in range(10):
        for state in itertools.islice(random_states(game, rng), 200):
            assert state.perft(1) == len(state.legal_actions())
