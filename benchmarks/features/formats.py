"""Importing files into a new lab, against other tools that only read them. The games are random, and seeded."""

import io
import tempfile
from pathlib import Path

from ..timing import Case, Work

GAMES = 200


def _text(game: str, format: str) -> str:
    from gamelab.lab import Lab

    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder) / "lab.db") as lab:
        lab.run_many(lab.create_many(game, ["random", "random"], range(GAMES), max_decisions=80))
        lab.export_file(text := io.StringIO(), format=format)
    return text.getvalue()


def ours(game: str, format: str) -> Work:
    from gamelab.lab import Lab

    data = _text(game, format).encode()

    def work() -> int:
        with tempfile.TemporaryDirectory() as folder, Lab(Path(folder) / "lab.db") as lab:
            return len(lab.import_file(data).matches)

    return work


def python_chess() -> Work:
    import chess.pgn

    text = _text("chess", "pgn")

    def work() -> int:
        file = io.StringIO(text)
        return sum(1 for _ in iter(lambda: chess.pgn.read_game(file), None))

    return work


def pokerkit() -> Work:
    from pokerkit import HandHistory

    text = _text("holdem", "phhs")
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
