"""What a search keeps: a row for each ply of the line that it is on, and one array for the rest."""

from ...games.chess.board import BOARD_END
from ...games.chess.rules import KEY_COUNT

MAX_DEPTH, MAX_PLY = 64, 128
NO_ACTION = -1

# Scores are in hundredths of a pawn. Being mated `ply` plies from the root scores `ply - MATE`.
MATE = 30_000
DECIDED = MATE - 2 * MAX_PLY  # only mates score more
INFINITE = MATE + 1
OPEN = MATE + 2  # in place of a score: the node's moves have to be searched

# A node is a board's row, followed by these cells.
PLY = BOARD_END
DEPTH = PLY + 1  # plies still to search; from 0 down, only captures and promotions
ALPHA, BETA = DEPTH + 1, DEPTH + 2
KEY = BETA + 1
STATIC = KEY + 1  # the evaluation
BEST, BEST_ACTION = STATIC + 1, STATIC + 2
TRIED = BEST_ACTION + 1  # how many moves of the list have been taken
ACTION = TRIED + 1  # the move being searched: NO_ACTION before the first, or PASS
FULL_DEPTH = ACTION + 1  # that move's depth without its reduction
REDUCED = FULL_DEPTH + 1  # the plies taken off it
NARROWED = REDUCED + 1  # whether it has a window of one point in place of the node's
KILLERS = NARROWED + 1  # the last two quiet moves that caused a cutoff at this ply
LINE_LENGTH = KILLERS + 2
LINE = LINE_LENGTH + 1
NODE_SIZE = LINE + MAX_PLY

PASS = -2

# The memory that all nodes share.
NODES = 0
NEXT_PLY = 1  # of the node to enter when the search resumes
ROOT_DEPTH = 2
PROVING = 3  # whether this pass looks only for a mate, and so leaves nothing out
DRAWS = 4  # whether the game has automatic draws
SALT = 5  # see `table`
PAST = 6  # how many of the game's earlier positions have keys below PATH
PATH = PAST + KEY_COUNT  # position keys by ply, with the root's here
HISTORY = PATH + MAX_PLY  # how well quiet moves have done, by side, piece and target
MEMORY_SIZE = HISTORY + 2 * 6 * 64
