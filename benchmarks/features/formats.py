"""Importing files into a new lab, against other tools that only read them. The games are random, and seeded."""

import io
import tempfile
from pathlib import Path

from gamelab.lab import Lab

from ..stock import played, scratch
from ..timing import Case, Work

GAMES, DECISIONS = 200, 80


def _exported(lab: Lab, format: str) -> str:
    lab.export_file(text := io.StringIO(), format=format)
    return text.getvalue()


def _stocked(game: str, count: int = GAMES, decisions: int = DECISIONS) -> Lab:
    played(lab := Lab(scratch()), game, count, max_decisions=decisions)
    return lab


def exporting(game: str, format: str, count: int, decisions: int) -> Work:
    lab = _stocked(game, count, decisions)
    return lambda: _exported(lab, format) and count


def ours(game: str, format: str, count: int = GAMES, decisions: int = DECISIONS) -> Work:
    data = _exported(_stocked(game, count, decisions), format).encode()

    def work() -> int:
        with tempfile.TemporaryDirectory() as folder, Lab(Path(folder) / "lab.db") as lab:
            return len(lab.import_file(data).matches)

    return work


def python_chess() -> Work:
    import chess.pgn

    text = _exported(_stocked("chess"), "pgn")

    def work() -> int:
        file = io.StringIO(text)
        return sum(1 for _ in iter(lambda: chess.pgn.read_game(file), None))

    return work


def pokerkit() -> Work:
    from pokerkit import HandHistory

    text = _exported(_stocked("holdem"), "phhs")
    return lambda: sum(not list(hand)[-1].status for hand in HandHistory.loads_all(text))


CASES = [
    Case(
        "PGN games imported",
        ("features.formats:ours", "chess", "pgn"),
        {"python-chess, reading only": ("features.formats:python_chess",)},
        0.5,
    ),
    Case(
        "PHH hands imported",
        ("features.formats:ours", "holdem", "phhs"),
        {"PokerKit, replaying only": ("features.formats:pokerkit",)},
    ),
]
