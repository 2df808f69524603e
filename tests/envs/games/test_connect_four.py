import random

import numpy as np
import pytest

from gamelab.envs import IllegalAction, SpecError, batch_env, check_game, load_game, load_opponent
from gamelab.envs.games.connect_four import rules
from tests.support import data, over, play, random_states

from .oracle import check_published, every_position, random_games

# Rows, columns and line: around the limits of one word and of its shifts, and boards that no line fits.
SHAPES = [(6, 7, 4), (8, 8, 5), (5, 13, 4), (9, 10, 4), (2, 32, 3), (32, 2, 2), (4, 16, 8), (3, 12, 9), (12, 12, 6)]
SHAPES += [(1, 1, 1), (1, 7, 2), (7, 1, 2), (2, 3, 4), (8, 8, 1), (32, 32, 3)]


def board(rows, columns, line):
    return f"connect_four(rows={rows},columns={columns},x_in_row={line})"


def test_the_published_game_replays():
    check_published("connect_four")


@over([board(3, 3, 3), board(2, 4, 2), board(3, 2, 3)])
def test_every_position_of_a_small_board_is_openspiels(spec):
    assert sum(state.is_terminal() for state in every_position(spec)) > 5


@over([*(board(*shape) for shape in SHAPES), "connect_four(egocentric_obs_tensor=true)"])
def test_random_games_are_openspiels_and_the_planes_show_the_board(spec):
    for state in random_games(spec, 30 if spec == board(6, 7, 4) else 4):
        marks = np.array([list(line) for line in str(state).split()])
        for seat in (0, 1):
            planes = [marks == "xo"[seat], marks == "ox"[seat], np.full(marks.shape, 1 + seat)]
            assert np.array_equal(state.observation_array(seat), planes)


@pytest.mark.parametrize("line", [7, 8, 9])
def test_a_long_line_wins_with_its_last_stone_only(line):
    columns = [column for column in range(line) if column != 3]
    state = play(board(2, 12, line), *(str(column) for column in [*columns, 11] for _ in "xo"))
    assert not state.is_terminal() and state.child(3).returns() == [1, -1]


@over([board(9, 10, 4), board(1, 3, 2)])
def test_other_boards_conform(spec):
    check_game(spec, episodes=2)


def test_bad_boards_and_moves_are_refused():
    with pytest.raises(SpecError, match="rows must be a whole number from 1 to 32"):
        load_game("connect_four(rows=33)")
    full = play("connect_four", "x3", "o3", *"3333")
    for action in (3, 7, -1, 2**62):
        with pytest.raises(IllegalAction):
            full.apply_action(action)


def test_equal_positions_have_equal_rows():
    one, other = (play(board(2, 4, 4), *moves) for moves in ("0033", "3300"))
    assert one._row == other._row
    batch = batch_env("connect_four", 8, seed=0)
    batch.reset()
    for _ in range(60):
        batch.step(batch.random_actions())
    assert all(
        row.tolist() == batch.game_state(at)._row[: len(row)].tolist() for at, row in enumerate(batch.tables.rows)
    )


@over([board(6, 7, 4), board(8, 8, 5), board(9, 10, 4)])
def test_the_estimate_is_bounded_and_zero_sum(spec):
    game = load_game(spec)
    for state in random_states(game, random.Random(0)):
        first, second = (rules.estimate(state._row, game._params, seat) for seat in (0, 1))
        assert -1 < first == -second < 1


def test_threats_are_the_cells_that_complete_a_line():
    game = load_game("connect_four")
    for state in random_states(game, random.Random(1)):
        stones = state._row[rules.STONES]
        if not state.is_terminal():
            cells = [cell for cell in range(42) if rules.has_line(game._params, stones | 1 << cell)]
            assert rules.threats(game._params, stones) == sum(1 << cell for cell in cells)


@pytest.mark.parametrize(("name", "spec"), [("L3_R1", "alphabeta"), ("L2_R1", "alphabeta(depth=42)")])
def test_alphabeta_solves_end_games_and_keeps_the_result(name, spec):
    game = load_game("connect_four")
    player, solver = load_opponent(spec, game), load_opponent("alphabeta(depth=42)", game)
    for line in data(f"connect_four/Test_{name}.txt").read_text().splitlines():
        moves, score = line.split()
        state, result = game.state_after([int(column) - 1 for column in moves]), np.sign(int(score))
        found, seat = player.analyse(state), state.current_player()
        after = state.child(found.line[0])
        assert found.score == result == (after.returns()[seat] if after.is_terminal() else -solver.analyse(after).score)


def test_pictures_have_one_size_and_the_diagram_numbers_the_columns():
    for spec in (board(2, 3, 2), board(32, 32, 4), board(32, 1, 4)):
        assert load_game(spec).picture(play(spec, "0").view(0)).size == (480, 480)
    state = play(board(2, 3, 2), "1", "1")
    assert state.get_game().diagram(state.view(0)) == ". o .\n. x .\n0 1 2\nSeat 0 (x) to move"
