"""A chess view as text and as a picture. Black's seat sees the board from its own side."""

from typing import TYPE_CHECKING, Any

import chess

if TYPE_CHECKING:
    from PIL.Image import Image

SQUARE = 60
LIGHT, DARK, CHECKED = "#eedcb8", "#b1835a", "#dd5a4c"

# Pieces on a 60 by 60 square: the left half of a symmetric outline (the knight's whole), and a ball as (y, radius).
_FOOT = [(19, 46), (14, 48), (14, 53)]
_OUTLINES = {
    chess.PAWN: [(26, 26), (21, 30), (26, 32), (22, 45), (17, 48), (17, 53)],
    chess.ROOK: [(27, 11), (27, 16), (23, 16), (23, 11), (16, 11), (16, 21), (21, 25), (20, 43), *_FOOT],
    chess.BISHOP: [(29, 13), (22, 20), (19, 28), (24, 35), (20, 38), (25, 40), *_FOOT],
    chess.QUEEN: [(30, 10), (25, 29), (18, 12), (18, 31), (7, 17), (17, 42), *_FOOT],
    chess.KING: [
        (28, 4),
        (28, 8),
        (23, 8),
        (23, 12),
        (28, 12),
        (28, 22),
        (17, 19),
        (10, 24),
        (11, 31),
        (20, 42),
        *_FOOT,
    ],
}
_KNIGHT = [(16, 53), (18, 45), (28, 34), (28, 28), (21, 31), (15, 35), (10, 30), (20, 15), (21, 7), (27, 12), (31, 8)]
_KNIGHT += [(33, 13), (42, 19), (47, 33), (47, 53)]
_BALLS = {chess.PAWN: (20, 8), chess.BISHOP: (10, 4), chess.QUEEN: (9, 3)}


def _grid(view: Any) -> list[list[int]]:
    """Squares as they appear, from the top left."""
    flip = 7 if view["seat"] == 1 else 56
    return [[(row * 8 + column) ^ flip for column in range(8)] for row in range(8)]


def diagram(view: Any) -> str:
    board, grid = chess.Board(view["fen"]), _grid(view)
    lines = [f"{row[0] // 8 + 1}  " + " ".join(str(board.piece_at(square) or ".") for square in row) for row in grid]
    files = "   " + " ".join(chess.FILE_NAMES[square % 8] for square in grid[0])
    status = "Game over" if view["to_act"] is None else f"{('White', 'Black')[view['to_act']]} to move"
    return "\n".join([*lines, files, status + (", in check" if view["check"] else "")])


def _draw_piece(draw: Any, piece: chess.Piece, left: int, top: int) -> None:
    fill, edge = ("#fbfaf5", "#222222") if piece.color else ("#2b2b2e", "#000000")
    half = _OUTLINES.get(piece.piece_type)
    outline = [*half, *((SQUARE - x, y) for x, y in reversed(half))] if half else _KNIGHT
    draw.polygon([(left + x, top + y) for x, y in outline], fill, edge)
    if piece.piece_type in _BALLS:
        y, radius = _BALLS[piece.piece_type]
        draw.ellipse([left + 30 - radius, top + y - radius, left + 30 + radius, top + y + radius], fill, edge)


def picture(view: Any) -> "Image":
    from ...core.drawing import canvas, font

    board = chess.Board(view["fen"])
    image, draw = canvas(LIGHT)
    for row, squares in enumerate(_grid(view)):
        for column, square in enumerate(squares):
            left, top = column * SQUARE, row * SQUARE
            shade, ink = (DARK, LIGHT) if (row + column) % 2 else (LIGHT, DARK)
            checked = view["check"] and square == board.king(board.turn)
            draw.rectangle([left, top, left + SQUARE, top + SQUARE], CHECKED if checked else shade)
            if column == 0:
                draw.text((2, top + 1), chess.RANK_NAMES[square // 8], ink, font(11))
            if row == 7:
                draw.text((left + SQUARE - 8, top + SQUARE - 14), chess.FILE_NAMES[square % 8], ink, font(11))
            if piece := board.piece_at(square):
                _draw_piece(draw, piece, left, top)
    return image
