"""Between rows and action ids on one side, and FEN, UCI and python-chess on the other."""

import functools
import operator
import struct
from collections.abc import Sequence

import chess

from ...core.errors import SpecError, shown
from ...kernels.bits import i64
from . import actions
from .board import CASTLING, CLOCK, COLOURS, EN_PASSANT, MOVE_NUMBER, PIECES, SIDE

MAX_COUNTER = 1_000_000
_ORIGINS: list[int] = actions.ORIGIN.tolist()
_TARGETS: list[int] = actions.TARGET.tolist()
_BOARDS = struct.Struct("<7q")
_RANKS = operator.itemgetter(*(slice(rank, None, 8) for rank in range(7, -1, -1)))
_CASTLING = {"O-O": actions.CASTLE_SHORT, "O-O-O": actions.CASTLE_LONG}
_RUNS = [("1" * length, str(length)) for length in range(8, 1, -1)]
_RIGHTS = (("K", chess.H1), ("Q", chess.A1), ("k", chess.H8), ("q", chess.A8))


def read_fen(fen: str) -> chess.Board:
    """The board, if a game can be played from it. The move generator relies on these checks."""
    try:
        if len(fen) > 200:
            raise ValueError("it is longer than 200 characters")
        board = chess.Board(fen)
    except ValueError as error:
        raise SpecError(f"Cannot read the FEN {shown(fen)}: {error}. One looks like {chess.STARTING_FEN!r}.") from error
    if faults := board.status():
        names = ", ".join(str(fault.name).lower().replace("_", " ") for fault in chess.Status if fault & faults)
        raise SpecError(f"The FEN {shown(fen)} is not a legal position of standard chess: {names}.")
    if board.promoted:
        raise SpecError(f"The FEN {shown(fen)} marks promoted pieces with '~', which standard chess does not have.")
    if max(board.halfmove_clock, board.fullmove_number) > MAX_COUNTER:
        raise SpecError(f"The FEN {shown(fen)} has a move counter above {MAX_COUNTER:,}.")
    return board


def position_cells(board: chess.Board) -> list[int]:
    """The row's cells from PIECES to POSITION_END."""
    boards = [board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings]
    boards += [board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK], board.clean_castling_rights()]
    boards.append(1 << board.ep_square if board.ep_square and board.has_legal_en_passant() else 0)
    return [*map(i64, boards), int(board.turn == chess.BLACK), board.halfmove_clock, board.fullmove_number]


@functools.lru_cache(maxsize=2048)
def _rank_text(rank: bytes) -> str:
    """A rank in FEN, from its byte of each piece's board and of White's. A move changes at most two ranks."""
    cells = ["1"] * 8
    for letters, files in zip(("pP", "nN", "bB", "rR", "qQ", "kK"), rank, strict=False):
        while files:
            file = files.bit_length() - 1
            cells[file] = letters[rank[-1] >> file & 1]
            files ^= 1 << file
    text = "".join(cells)
    for run, digit in _RUNS:
        text = text.replace(run, digit)
    return text


def fen_of(row: Sequence[int]) -> str:
    """Written here because the lab needs one for every decision, and python-chess takes several times as long."""
    placement = "/".join(map(_rank_text, _RANKS(_BOARDS.pack(*row[PIECES : COLOURS + 1]))))
    rights = "".join([letter for letter, square in _RIGHTS if row[CASTLING] >> square & 1]) or "-"
    passed = chess.SQUARE_NAMES[row[EN_PASSANT].bit_length() - 1] if row[EN_PASSANT] else "-"
    return f"{placement} {'wb'[row[SIDE]]} {rights} {passed} {row[CLOCK]} {row[MOVE_NUMBER]}"


def uci_of(row: Sequence[int], side: int, action: int) -> str | None:
    """An action's UCI name, or None for an id that leaves the board."""
    if action >= actions.ACTION_COUNT or _ORIGINS[action] < 0:
        return None
    origin, target = _ORIGINS[action] ^ 56 * side, _TARGETS[action] ^ 56 * side
    promotes = _TARGETS[action] >= 56 and row[PIECES + actions.PAWN] >> origin & 1
    suffix = "pnbrq"[actions.promotion_of(action)] if promotes else ""
    return chess.SQUARE_NAMES[origin] + chess.SQUARE_NAMES[target] + suffix


@functools.cache
def _actions_by_squares(side: int) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for action in range(actions.ACTION_COUNT):
        if squares := uci_of([0] * COLOURS, side, action):
            found.setdefault(squares, []).append(action)
    return found


def candidates(side: int, uci: str) -> list[int]:
    """The ids that go between a UCI move's two squares: promotions and castling share them with other moves."""
    return _actions_by_squares(side).get(uci[:4], [])


@functools.lru_cache(maxsize=2048)
def _read_san(san: str) -> tuple[int, int, str, int]:
    """The kind of piece, the squares that it may come from, its target, and `promotion_of` its action."""
    if not (found := chess.SAN_REGEX.match(san)):
        return 0, 0, "", 0
    piece, file, rank, target, promotion = found.groups()
    file = file or (None if piece else target[0])
    squares = chess.BB_FILES[chess.FILE_NAMES.index(file)] if file else chess.BB_ALL
    squares &= chess.BB_RANKS[int(rank) - 1] if rank else chess.BB_ALL
    if bool(promotion) != (not piece and target[1] in "18"):
        squares = 0
    becomes = "pnbrqk".index(promotion[-1].lower()) if promotion else actions.QUEEN
    return "PNBRQK".index(piece or "P"), squares, target, becomes


def san_candidates(row: Sequence[int], side: int, san: str) -> list[int]:
    """The ids, legal or not, that plain SAN could mean. Other spellings have none."""
    if castling := _CASTLING.get(san.rstrip("+#")):
        return [castling]
    kind, squares, target, becomes = _read_san(san)
    return [
        action
        for origin in chess.scan_forward(squares & row[PIECES + kind] & row[COLOURS + side])
        for action in candidates(side, chess.SQUARE_NAMES[origin] + target)
        if action < actions.CASTLE_LONG and actions.promotion_of(action) == becomes
    ]
