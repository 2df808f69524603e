"""The evaluation's weights, each for the middlegame and then the endgame.

All but TEMPO come from a regression of Stockfish's shallow scores on the terms, over quiet positions from self-play.
"""

from collections.abc import Sequence

import numpy as np

from ...kernels.row import Row

HALF = 24  # bits for the middlegame weight


def _term(middle: int, end: int) -> int:
    return middle + (end << HALF)


def _terms(middles: Sequence[int], ends: Sequence[int]) -> Row:
    row: Row = np.array([_term(*pair) for pair in zip(middles, ends, strict=True)])
    return row


# A piece's worth is a sum of terms for its kind, for its file's distance from the edge, and for its rank.
_BY_KIND = _terms([77, 328, 349, 459, 963, 0], [89, 297, 317, 533, 967, 0])
_BY_FILE = (
    _terms([-11, 6, 7, 4], [0, -4, -3, -4]),
    _terms([-12, 6, 12, 12], [-13, -7, 3, 10]),
    _terms([0, 15, 10, 7], [-8, 0, 7, 11]),
    _terms([0, -2, 12, 17], [2, 5, 3, -1]),
    _terms([-3, -4, 0, -1], [-4, 0, -1, 7]),
    _terms([8, 30, -2, -1], [-23, -6, 12, 17]),
)
_BY_RANK = (
    _terms([0, -10, -9, 2, 16, 22, 18, 0], [0, 7, -1, -2, 5, 12, 31, 0]),
    _terms([5, 19, 30, 22, 18, 18, 7, -8], [-1, -7, -9, 14, 20, 3, -2, -16]),
    _terms([0, 10, 7, 7, 14, 10, -10, -10], [-1, -5, 10, 10, 9, 3, -3, -5]),
    _terms([4, -16, -10, -3, 7, 8, 23, 10], [-19, -6, 3, 1, 8, 11, 16, 7]),
    _terms([4, 13, 4, -9, -11, -4, -8, 5], [-19, -5, 8, 11, 8, 9, -3, -8]),
    _terms([1, -24, -46, -67, -87, -86, -88, -88], [-44, -10, 5, 18, 30, 19, -3, -16]),
)
PLACEMENT: Row = np.array(
    [
        _BY_KIND[kind] + _BY_RANK[kind][rank] + _BY_FILE[kind][min(file, 7 - file)]
        for kind in range(6)
        for rank in range(8)
        for file in range(8)
    ]
)

# By kind of piece, from pawn to queen.
MOBILITY = _terms([0, 5, 5, 4, 4], [0, 4, 2, 4, 5])
CRAMPED = _terms([0, 1, -3, -2, -3], [0, -10, -14, -12, -2])
SAFE_CHECK = _terms([0, 24, 5, 33, 14], [0, 0, 11, 5, 17])
THREAT = _terms([0, 41, 34, 35, 0], [0, 24, 22, 19, 0])

PAWN_THREAT = _term(58, 34)
LOOSE = _term(16, 33)  # an attack on something undefended
SIEGE = _term(3, -1)
SIEGE_WITH_QUEEN = _term(2, 4)
OUTPOST = _term(34, 14)
BISHOP_PAIR = _term(29, 49)
BISHOP_BLOCKER = _term(-4, 2)  # a pawn on the colour of its side's only bishop
NO_OWN_PAWN = _term(18, 5)  # on a rook's file
NO_PAWN = _term(19, -2)
TEMPO = _term(20, 20)

SUPPORTED = _term(12, 12)
ABREAST = _term(8, 3)
ISOLATED = _term(-8, -3)
DOUBLED = _term(-7, -18)
EXPOSED = _term(-6, -14)  # neither supported nor abreast, with no pawn against it
MOBILE_PAWN = _term(12, 4)
SHIELD = _term(1, -1)
FAR_SHIELD = _term(-13, 9)
OPEN_BY_KING = _term(-25, -1)

# A passed pawn, by rank. The others concern the square before it, and count once for each rank past the third.
PASSED = _terms([0, -4, 3, 4, 10, 29, 56, 0], [0, 2, 7, 24, 49, 73, 121, 0])
OWN_KING_FAR = _term(2, -4)
THEIR_KING_FAR = _term(-5, 13)
BLOCKED = _term(3, -16)
WATCHED = _term(-2, -9)
