"""Chess opening books: reading EPD and PGN files into the openings that a tournament keeps."""

import codecs
import io
import itertools
import os
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chess
import chess.pgn

from ...envs import Game, GamelabError, SpecError, State, load_game
from ...envs.core.errors import shown
from ..matches.records import Stored

MAX_BYTES, MAX_OPENINGS = 2**29, 100_000
_POSITION = re.compile(r"\s*((?:\w+/){7}\w+\s+[wb]\s+\S+\s+[-\w]+)(?:\s+(\d+)\s+(\d+)\b)?")
_COUNTER = re.compile(r"\b(hmvc|fmvn)\s+(\d+)\s*;")  # as EPD writes them
_TAGS = re.compile(r'(?:^[ \t]*\[\w+\s+".*\n)+', re.MULTILINE)


class Opening(Stored, frozen=True):
    fen: str | None  # None for the game's own start
    moves: tuple[str, ...]  # in UCI

    def state(self, game: Game) -> State:
        state = (load_game(game, fen=self.fen) if self.fen else game).new_initial_state()
        for move in self.moves:
            state.apply_move(move)
        return state

    def __str__(self) -> str:
        """As a book's entry."""
        moves = " ".join(self.moves)
        return f'[FEN "{self.fen}"]\n\n{moves}' if self.fen and moves else self.fen or moves


class _Mainline(chess.pgn.BaseVisitor[Opening]):
    """A PGN game's start and moves. Unlike the library's own visitors, it lets an illegal move raise."""

    def begin_game(self) -> None:
        self.fen: str | None = None
        self.moves: list[str] = []

    def visit_header(self, tagname: str, tagvalue: str) -> None:
        if tagname == "Variant" and tagvalue.lower() not in ("standard", "chess", "normal", "from position"):
            raise ValueError(f"it is of the variant {shown(tagvalue)}")
        self.fen = tagvalue if tagname == "FEN" else self.fen

    def begin_variation(self) -> chess.pgn.SkipType:
        return chess.pgn.SKIP

    def visit_move(self, board: chess.Board, move: chess.Move) -> None:
        self.moves.append(move.uci())

    def result(self) -> Opening:
        return Opening(self.fen, tuple(self.moves))


def _text(path: Path) -> str:
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SpecError(f"Cannot read the book {str(path)!r}: {getattr(error, 'strerror', error)}.") from error
    if len(data) > MAX_BYTES:
        raise SpecError(f"The book {str(path)!r} is larger than the limit of {MAX_BYTES >> 20} MiB.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return re.sub("\r\n?", "\n", data.decode("utf-16" if wide else "utf-8-sig", errors="replace"))


def _entries(text: str) -> list[str]:
    """Each game of a PGN file, or else each line: a position, or moves that may follow other tab-separated columns."""
    if starts := [tags.start() for tags in _TAGS.finditer(text)]:
        return [text[start:stop] for start, stop in itertools.pairwise([*starts, len(text)])]
    lines = [line.strip() for line in text.split("\n") if line.strip() and line.lstrip()[0] not in "#;%"]
    if lines and lines[0].lower().endswith("\tpgn"):
        return [line.rpartition("\t")[2] for line in lines[1:]]
    if lines and lines[0].startswith("1."):  # PGN without tags, whose lines may be wrapped
        return re.split(r"\n(?=1\.)", "\n".join(lines))
    return lines


def _opening(entry: str, game: Game) -> Opening | None:
    """None if the game is already over there."""
    if position := _POSITION.match(entry):
        counters = dict(_COUNTER.findall(entry))
        halfmoves, moves = position[2] or counters.get("hmvc", 0), position[3] or counters.get("fmvn", 1)
        fen = f"{' '.join(position[1].split())} {halfmoves} {max(1, int(moves))}"
        opening: Opening | None = Opening(fen, ())
    else:
        if game.parameters["fen"] != chess.STARTING_FEN and "[FEN " not in entry:
            entry = f'[FEN "{game.parameters["fen"]}"]\n{entry.lstrip()}'
        opening = chess.pgn.read_game(io.StringIO(re.sub(r"\n\s*\n", "\n", entry)), Visitor=_Mainline)
    if not opening or not (opening.fen or opening.moves):
        raise ValueError("it has neither a position nor moves")
    return None if opening.state(game).is_terminal() else opening


def read_book(book: Any, game: Game, seed: int, wanted: int) -> tuple[Opening, ...]:
    """Up to `wanted` openings: a list's in its order, or a file's in an order that the seed decides."""
    if game.game_type.short_name != "chess":
        raise SpecError(f"A book is for chess, not for {game.game_type.short_name}. Vary its games with opening.")
    entries: Sequence[str]
    if isinstance(book, str | os.PathLike):
        entries, title = _entries(_text(Path(book))), f"the book {os.fspath(book)!r}"
        order = list(range(len(entries)))
        random.Random(seed).shuffle(order)
    elif isinstance(book, list | tuple) and all(isinstance(entry, str) for entry in book):
        entries, title, order = book, "the book", list(range(len(book)))
    else:
        raise SpecError(f"book is an EPD or PGN file's path, or a list of positions and lines, not {shown(book)}.")
    openings: list[Opening] = []
    for index in order:
        try:
            openings += filter(None, [_opening(entries[index], game)])
        except (ValueError, GamelabError) as error:
            why = str(error).rstrip(".")
            raise SpecError(f"Opening {index + 1} of {title}, {shown(entries[index])}, is not valid: {why}.") from error
        if len(openings) == min(wanted, MAX_OPENINGS):
            break
    if not openings:
        raise SpecError(f"There is no opening to play in {title}.")
    return tuple(openings)
