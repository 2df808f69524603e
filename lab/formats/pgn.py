"""Chess games in PGN.

python-chess's reader passes over what it cannot parse, so that "Sf3" becomes the pawn move f3. This one refuses it.
"""

import contextlib
import dataclasses
import re
import textwrap
import time
from collections.abc import Iterator
from typing import Any

import chess
import chess.pgn

from ...envs import Game, IllegalAction, SpecError, Unsupported, load_game
from ...envs.core.errors import shown
from ...envs.core.opponent import MAX_EXPLANATION, Choice
from ...envs.games.chess.board import SIDE
from ...envs.games.chess.notation import san_candidates
from ..matches.reader import Reader
from ..matches.records import Outcome, Record
from .entry import (
    MAX_GAME,
    RECORDED,
    Entry,
    Lines,
    Source,
    checked_steps,
    claims_in,
    closed,
    is_from,
    replayed,
    result_of,
    source_of,
)

MATCH_TAG = "GamelabMatch"
RESULTS = {"1-0": [1.0, -1.0], "0-1": [-1.0, 1.0], "1/2-1/2": [0.0, 0.0]}
_MARKERS = {marker: marker for marker in (*RESULTS, "*")} | {"½-½": "1/2-1/2", "1/2": "1/2-1/2"}
_MARKERS |= {"1 - 0": "1-0", "0 - 1": "0-1", "1:0": "1-0", "0:1": "0-1", "½:½": "1/2-1/2", "0.5-0.5": "1/2-1/2"}
_FORFEITS = {"+/-": "1-0", "-/+": "0-1", "+:-": "1-0", "-:+": "0-1"}  # in a tag; among the moves they are evaluations
_NULL_MOVES = ("--", "Z0", "0000", "@@@@")
_STANDARD = {"", *map(str.lower, chess.Board.aliases)}
_REASONS = {"time": "time", "resign": "resignation", "abandon": "abandoned", "adjud": "adjudication"}
_ROSTER = dict(chess.pgn.Headers())

_NAME = r"[A-Za-z0-9][A-Za-z0-9_+#=:-]*"
_TAG = rf'\[\s*({_NAME})\s*"((?:[^"\\]|\\.)*+|.*?)"\s*\]'  # real files leave quotes and backslashes unescaped
_TAG_LINE, _TAG_NAME = re.compile(_TAG), re.compile(_NAME)
# Move numbers but the first, and NAGs, match with an empty token.
_TOKEN = re.compile(
    rf"(?!1\.(?!\.)|0\.5)\d++[.…]++|\$\d++|({_TAG}|\[.*|\{{[^}}]*\}}?|;.*|1\.|1 - 0|0 - 1|"
    r"[^\s{};()\[$\ufeff\x1a]++|[(){}$])"
)
_MARKS = "-!?+#=/~,±∓∞⩲⩱"  # checks and evaluations, which may be joined to a move
_REMARK = re.compile(rf"[{_MARKS}.…]+|\d+|e\.?p\.?[+#]?|[ND]")  # evaluations, and move numbers without a dot
_MOVE_LIKE = re.compile(r"[a-hA-H][1-8](?!\d)|[O0]-[O0]|-[KQRNB]+\d")  # in old and foreign notations too
_CONTROL = re.compile(r"[\x00-\x1f]")
_PLAIN = str.maketrans("♔♕♖♗♘♚♛♜♝♞\u2013\u2014\u2011\xd7", "KQRBNKQRBN---x", "♙♟")


@dataclasses.dataclass
class Text:
    """A game's tags and main line, as they are written."""

    line: int
    tags: dict[str, str] = dataclasses.field(default_factory=dict)
    moves: list[str] = dataclasses.field(default_factory=list)
    comments: dict[int, str] = dataclasses.field(default_factory=dict)  # by the index of the move before
    marker: str | None = None
    fault: str | None = None
    cut: bool = False  # the file ends in the middle of its line, or without the result that the game before had
    has_gap: bool = False  # a blank line
    depth: int = 0  # of variations
    size: int = 0

    def comment(self, words: str) -> None:
        at = len(self.moves) - 1
        if self.moves and not self.depth and len(before := self.comments.get(at, "")) < MAX_EXPLANATION:
            self.comments[at] = " ".join(filter(None, [before, *words.split()]))

    def is_title(self) -> bool:
        return not (self.tags or self.fault or any(map(_MOVE_LIKE.search, self.moves)))

    def ends_at(self, tag: str) -> bool:
        """A game without moves ends where its tags start again, but one that is merely repeated replaces the first."""
        return bool(self.moves) or (tag in self.tags and (self.has_gap or (tag == "Event" and len(self.tags) > 1)))

    def add(self, token: str) -> None:
        """Take a word of the main line."""
        word = token if token.isascii() else token.translate(_PLAIN)
        if word in _MARKERS:
            self.marker = _MARKERS[word]
        elif word in _NULL_MOVES or not _REMARK.fullmatch(word):
            self.moves.append(word[:40])


def _tokens(lines: Lines) -> Iterator[tuple[int, str, list[tuple[str, str, str]]]]:
    """Each line's tokens, as (text, tag's name, tag's value). A comment over several lines is one on each."""
    in_comment = after_blank = False
    for number, line in lines:
        if in_comment and after_blank and _TAG_LINE.match(line):
            in_comment = False
            yield number, line, [("}", "", "")]  # which is a fault of the game before
        if in_comment or not line.startswith("%"):
            tokens = _TOKEN.findall("{" + line if in_comment else line)
            in_comment = bool(tokens) and tokens[-1][0].startswith("{") and not tokens[-1][0].endswith("}")
            yield number, line, tokens
        after_blank = line.isspace()
    if in_comment:
        yield number, line, [("}", "", "")]


def split(lines: Lines) -> Iterator[tuple[int, Text]]:
    """A game ends with its result, or else where the next one begins."""
    game, line, was_marked = Text(0), "\n", False
    for number, line, tokens in _tokens(lines):
        game.size += len(line) if game.line else 0
        game.has_gap |= bool(game.line) and line.isspace()
        if game.size > MAX_GAME:
            game = Text(game.line, fault=f"It is longer than the limit of {MAX_GAME:,} characters.")
        for token, tag, value in tokens:
            if not token:
                continue
            restarts = token == "1." and len(game.moves) > 1 and not game.depth and "FEN" not in game.tags
            if restarts or (tag and game.ends_at(tag)):
                if not game.is_title():
                    yield game.line, game
                game, was_marked = Text(0), False
            if tag:
                game.tags[tag] = _one_line(re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value)
            elif token[0] in "{;":
                game.comment(token[1:].removesuffix("}"))
            elif token == ")" and not game.depth:
                game.fault = "Its parentheses do not match."
            elif token in "()":
                game.depth += 1 if token == "(" else -1
            elif token == "}" or token[0] == "[":
                game.fault = "Its braces do not match." if token == "}" else f"Cannot read the tag {shown(token)}."
            elif not game.depth and token != "1.":
                game.add(token)
            if not game.line and (game.tags or game.moves or game.fault):
                game.line = number
            if game.marker or not game.line:
                if game.line:
                    yield game.line, game
                    was_marked = True
                game = Text(0)
    if game.line and not (was_marked and game.is_title()):
        game.cut = was_marked or not line.endswith("\n")
        yield game.line, game


def _one_line(value: str) -> str:
    return _CONTROL.sub(" ", value)


def _as_comment(words: str) -> str:
    return " ".join(words.replace("}", ")").split())[:MAX_EXPLANATION].rstrip()


def _result(text: Text) -> str:
    tag = text.tags.get("Result", "*")
    plain = tag.strip().translate(_PLAIN)
    tag = _MARKERS.get(plain) or _FORFEITS.get(plain, tag)
    if text.marker not in RESULTS:
        return tag
    if tag in RESULTS and tag != text.marker:
        raise SpecError(f"Its Result tag says {tag}, but its moves end with {text.marker}.")
    return text.marker


def _reason(termination: str) -> str:
    """Chess.com writes a name before "won", which may hold any word."""
    words = termination.lower().rpartition(" won ")[2]
    return next((reason for word, reason in _REASONS.items() if word in words), RECORDED)


def _play(state: Any, moves: list[str]) -> None:
    for move in moves:
        try:
            if move in _NULL_MOVES:
                raise IllegalAction("It is a null move, which chess does not have.")
            bare = move.lstrip(".…").rstrip(_MARKS).removesuffix("e.p.").removesuffix("ep")
            legal = [*filter(state.is_legal, san_candidates(state._row, state._row[SIDE], bare))]
            state.apply_action(legal[0] if len(legal) == 1 else state.move_to_action(bare))
        except IllegalAction as error:
            board = state.board()
            raise IllegalAction(
                f"Move {board.fullmove_number}{'.' if board.turn else '...'} {move}: {error}"
            ) from error


def _game_from(fen: str) -> Game:
    """Set-up positions often keep castling or en passant flags that their pieces rule out. Those are dropped."""
    game = load_game("chess(auto_draw=false)")
    try:
        return load_game(game, fen=fen) if fen else game
    except SpecError:
        with contextlib.suppress(ValueError):
            if not (board := chess.Board(fen)).has_chess960_castling_rights():
                return load_game(game, fen=board.fen(promoted=True))
        raise


def main_line(text: Text) -> Any:
    """The state after a game's moves, under rules that do not draw by themselves."""
    if text.fault or text.depth:
        raise SpecError(text.fault or "Its parentheses do not match.")
    if text.tags.get("Variant", "").strip().lower() not in _STANDARD:
        raise Unsupported(f"Its variant is {shown(text.tags['Variant'])}, and only standard chess can be read.")
    game, moves = _game_from(text.tags.get("FEN", "")), text.moves
    if not text.marker and moves[-1:] == [text.tags.get("Result")]:
        moves = moves[:-1]  # a result that PGN does not have, such as the 0-0 of a double forfeit
    if len(moves) > game.max_game_length():
        raise Unsupported(f"It has {len(moves):,} plies, and a match has at most {game.max_game_length():,}.")
    state = game.new_initial_state()
    _play(state, moves)
    return state


def read(text: Text, reader: Reader) -> Entry:
    state, tags = main_line(text), _ROSTER | text.tags | {"Result": _result(text)}
    game, returns = state.get_game(), RESULTS.get(tags["Result"])
    is_whole = not text.cut or state.is_terminal() or text.tags.get("Result") in _FORFEITS
    if not is_whole and (returns or not (text.moves or "FEN" in tags)):
        raise SpecError(f"The file ends before the result, {tags['Result']}, so the game may be cut short.")
    claims = claims_in(tags.pop(MATCH_TAG, None))
    notes = {at: Choice(0, explanation=_as_comment(words) or None) for at, words in text.comments.items()}
    draft = replayed(game, (tags["White"], tags["Black"]), state.history(), Source("pgn", tags), notes)
    return closed(draft, Outcome(_reason(tags.get("Termination", "")), returns) if returns else None, claims)


def _own_tags(record: Record) -> dict[str, str]:
    (white, black), returns = record.setup.seats, result_of(record)
    result = "*"
    if returns:
        result = "1/2-1/2" if returns[0] == returns[1] else "1-0" if returns[0] > returns[1] else "0-1"
    date = time.strftime("%Y.%m.%d", time.gmtime(record.birth.created))
    tags = {"Date": date, "White": white.name, "Black": black.name, "Result": result}
    if (fen := record.birth.start.position) != chess.STARTING_FEN:
        tags |= {"SetUp": "1", "FEN": fen}
    standing = record.head.standing
    reason = standing.outcome.reason if standing.outcome else standing.reason
    return tags | {"Termination": str(reason) if returns else "unterminated", MATCH_TAG: str(record.id)}


def write(reader: Reader, record: Record, number: int) -> Iterator[str]:
    tags = _ROSTER | (source_of(record).tags if is_from(record, "pgn") else _own_tags(record))
    for name, value in tags.items():
        if _TAG_NAME.fullmatch(name):
            escaped = _one_line(value).replace("\\", "\\\\").replace('"', '\\"')
            yield f'[{name} "{escaped}"]\n'
    steps, board = checked_steps(reader, record), chess.Board(record.birth.start.position)
    words, numbered = list[str](), False
    for step in steps:
        if board.turn or not numbered:
            words.append(f"{board.fullmove_number}{'.' if board.turn else '...'}")
        words.append(board.san_and_push(chess.Move.from_uci(step.move)))
        if comment := _as_comment(step.explanation or ""):
            words.append(f"{{ {comment} }}")
        numbered = not comment
    words.append(_MARKERS.get(tags["Result"], "*"))
    yield "\n" + textwrap.fill(" ".join(words), 79, break_long_words=False, break_on_hyphens=False) + "\n\n"
