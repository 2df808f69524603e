"""The formats, and telling which one a file has."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

from ...envs import SpecError
from ...envs.core.errors import listing, one_of, shown
from ..matches.reader import Reader
from ..matches.records import Record
from . import acpc, jsonl, openspiel, pgn, phh
from .entry import MAX_GAME, Entry, Lines


class Format(NamedTuple):
    name: str
    split: Callable[[Lines], Iterator[tuple[int, Any]]]  # each game's first line and text; it refuses nothing
    read: Callable[[Any, Reader], Entry]
    write: Callable[[Reader, Record, int], Iterator[str]]  # the last is the match's place in the file, from 1
    game: str | None = None  # the only one that it holds
    single: bool = False  # whether other tools read only one game from a file
    max_line: int = MAX_GAME


FORMATS = {
    each.name: each
    for each in (
        Format("pgn", pgn.split, pgn.read, pgn.write, "chess"),
        Format("phh", phh.split, phh.read, phh.write_one, "holdem", single=True),
        Format("phhs", phh.split, phh.read, phh.write, "holdem"),
        Format("acpc", acpc.split, acpc.read, acpc.write, "holdem"),
        Format("openspiel", openspiel.split, openspiel.read, openspiel.write, single=True),
        Format("jsonl", jsonl.split, jsonl.read, jsonl.write, max_line=jsonl.MAX_LINE),
    )
}
SUFFIXES = {f".{name}": name for name in FORMATS} | {".ndjson": "jsonl", ".log": "acpc"}
_OPENINGS = {
    "acpc": re.compile(r"STATE:"),
    "openspiel": re.compile(r"\[Meta\]"),
    "jsonl": re.compile(r'\{\s*"'),
    "pgn": re.compile(r'\[\s*\w+\s*"|1\.'),
    "phhs": re.compile(rf"{phh.SECTION.pattern}|\w+\s*="),
}


def named(format: str | None, file: str) -> Format | None:
    """The format that was asked for, or else the one that a file's name gives."""
    name = SUFFIXES.get(PurePath(file).suffix.lower()) if format is None else one_of("format", format, FORMATS)
    return FORMATS[name] if name else None


def opened_by(line: str, file: str) -> Format:
    """The format whose games begin like this."""
    for name, opening in _OPENINGS.items():
        if opening.match(line.lstrip()):
            return FORMATS[name]
    raise SpecError(f"{file} begins with {shown(line.strip())}, as none of these formats does: {listing(FORMATS)}.")
