"""Chess opening books: reading EPD and PGN files into the openings that a tournament keeps."""

import codecs
import itertools
import os
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chess

from ...envs import Game, GamelabError, SpecError, State, load_game
from ...envs.core.errors import shown
from ..formats import pgn
from ..formats.entry import OR_LATIN_1
from ..matches.records import Stored

MAX_BYTES, MAX_OPENINGS = 2**29, 100_000
_POSITION = re.compile(r"\s*((?:\w+/){7}\w+\s+[wb]\s+\S+\s+[-\w]+)(?:\s+(\d+)\s+(\d+)\b)?(?:\s+moves\s(.*))?")
_COUNTER = re.compile(r"\b(hmvc|fmvn)\s+(\d+)\s*;")  # as EPD writes them
_TAG = re.compile(r'^[ \t]*\[\s*[\w-]+\s*"', re.MULTILINE)
_RESULT = re.compile(r'(?:\*|1-0|0-1|1/2)\s*+(?=\[\w+ ")')  # one that the next game's tags follow
_PREFIX = re.compile(r"\A(?:[A-E]\d\d|(?:position )?startpos moves)\s")  # an ECO code, or UCI's words
_FIRST_MOVE = re.compile(r"^(?=(?:\{[^{}\n]*\}\s?)?1\.(?! ?\.))", re.MULTILINE)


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


def _text(path: Path) -> str:
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SpecError(f"Cannot read the book {str(path)!r}: {getattr(error, 'strerror', error)}.") from error
    if len(data) > MAX_BYTES:
        raise SpecError(f"The book {str(path)!r} is larger than the limit of {MAX_BYTES >> 20} MiB.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return re.sub("\r\n?", "\n", data.decode("utf-16" if wide else "utf-8", OR_LATIN_1)).replace("\ufeff", "")


def _entries(text: str) -> list[str]:
    """Parts that can be read alone: a PGN file's games, or else lines. Only those that get played are parsed."""
    if _TAG.search(text):
        cuts = [0, *(result.end() for result in _RESULT.finditer(text)), len(text)]
        return [text[start:stop] for start, stop in itertools.pairwise(cuts)]
    lines = [line.strip() for line in text.split("\n") if line.strip() and line.lstrip()[0] not in "#;%"]
    if lines and "pgn" in (header := lines[0].lower().split("\t"))[1:]:
        return ["".join(line.split("\t")[header.index("pgn") :][:1]) for line in lines[1:]]
    if lines[1:] and not _POSITION.match(lines[0]) and all(game.is_title() for game in _games(lines[0])):
        del lines[0]
    if lines and lines[0].startswith(("1.", "{")):  # PGN without tags, whose lines may be wrapped
        return [part for part in _FIRST_MOVE.split("\n".join(lines)) if part]
    return lines


def _games(entry: str) -> list[pgn.Text]:
    if not (position := _POSITION.match(entry)):
        return [text for _, text in pgn.split(enumerate(_PREFIX.sub("", entry).splitlines(keepends=True), 1))]
    counters = dict(_COUNTER.findall(entry))
    halfmoves, number = position[2] or counters.get("hmvc", 0), position[3] or counters.get("fmvn", 1)
    fen = f"{' '.join(position[1].split())} {halfmoves} {max(1, int(number))}"
    return [pgn.Text(1, {"FEN": fen}, (position[4] or "").split())]


def _opening(text: pgn.Text, game: Game) -> Opening | None:
    """None if it is empty, as a forfeit is, or if the game ends on the way."""
    if not (text.tags.get("FEN") or text.moves or text.fault):
        return None
    own = game.parameters["fen"]
    text.tags.setdefault("FEN", own if own != chess.STARTING_FEN else "")
    end = pgn.main_line(text)
    opening = Opening(end.get_game().parameters["fen"] if text.tags["FEN"] else None, ())
    state, moves = opening.state(game), []
    for action in end.history():
        if state.is_terminal():
            return None
        moves.append(state.action_to_move(action)[0])
        state.apply_action(action)
    return None if state.is_terminal() else opening.but(moves=tuple(moves))


def read_book(book: Any, game: Game, seed: int, wanted: int) -> tuple[Opening, ...]:
    """Up to `wanted` openings: a list's in its order, or a file's in an order that the seed decides."""
    if game.game_type.short_name != "chess":
        raise SpecError(f"A book is for chess, not for {game.game_type.short_name}. Vary its games with opening.")
    entries: Sequence[str]
    shuffle = random.Random(seed).shuffle
    if isinstance(book, str | os.PathLike):
        entries, title = _entries(_text(Path(book))), f"the book {os.fspath(book)!r}"
        order = list(range(len(entries)))
        shuffle(order)
    elif isinstance(book, list | tuple) and all(isinstance(entry, str) for entry in book):
        entries, title, order = book, "the book", list(range(len(book)))
    else:
        raise SpecError(f"book is an EPD or PGN file's path, or a list of positions and lines, not {shown(book)}.")
    openings, wanted = list[Opening](), min(wanted, MAX_OPENINGS)
    for index in order:
        try:
            shuffle(games := _games(entries[index]))  # several, where no result parts them
            playable = filter(None, (_opening(text, game) for text in games))
            openings += itertools.islice(playable, wanted - len(openings))
        except (ValueError, GamelabError) as error:
            why = str(error).rstrip(".")
            raise SpecError(f"Opening {index + 1} of {title}, {shown(entries[index])}, is not valid: {why}.") from error
        if len(openings) == wanted:
            break
    if not openings:
        raise SpecError(f"There is no opening to play in {title}.")
    return tuple(openings)
