import itertools
import random

import numpy as np
import pytest
import torch

from gamelab.envs import load_game, spaces
from gamelab.wrappers.lines import REACH, OpenLines


def open_lines(own, other, row, column, length):
    """By walking the board: the lines through a cell that hold none of `other`, by how many of `own` they hold."""
    counts, (rows, columns) = [0] * length, own.shape
    for (down, right), back in itertools.product([(0, 1), (1, 0), (1, 1), (1, -1)], range(length)):
        cells = [(row + down * step, column + right * step) for step in range(-back, length - back)]
        if all(0 <= r < rows and 0 <= c < columns and not other[r, c] for r, c in cells):
            counts[int(sum(own[cell] for cell in cells))] += 1
    return counts


@pytest.mark.parametrize(("rows", "columns", "length"), [(6, 7, 4), (3, 5, 3), (2, 2, 4), (2, 3, 1)])
def test_features_count_the_open_lines_above_each_column(rows, columns, length):
    game, rng = load_game("connect_four", rows=rows, columns=columns, x_in_row=length), random.Random(0)
    features, state = OpenLines(spaces.observation_space(game), length), game.new_initial_state()
    while not state.is_terminal():
        board = state.observation_array()
        found = features(torch.tensor(board[None]).float()).view(columns, -1)
        for column, above in itertools.product(range(columns), range(REACH)):
            row = rows - 1 - int(board[:2, :, column].sum()) - above
            expected = [n for side in (0, 1) for n in open_lines(board[side], board[1 - side], row, column, length)]
            assert found[column, above : 2 * length * REACH : REACH].tolist() == pytest.approx(np.sqrt(expected))
        state.apply_action(rng.choice(state.legal_actions()))
