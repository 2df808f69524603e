"""Splitting a CSV or text table into cells."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...core.errors import SpecError
from .cells import Ambiguous, counts_up, holds
from .table import MAX_PAYOFFS

SEPARATORS = "\t;|, "
MAX_CELLS = 4 * MAX_PAYOFFS
SAMPLE_ROWS = 50
# Comments, code fences, Excel's sep= line, and the rules of a drawn table.
_NOT_DATA = re.compile(r"^(?:(?:# |```|sep=).*|(?=.*[-=]{3})[-=+|: ]++)$", re.MULTILINE)
_SPACED_PAIR = re.compile(r"(?<=\d), ++(?=[-+\d])")


class Sheet(NamedTuple):
    """Rows of equal length, with no empty row or column. The first may be a header."""

    rows: list[list[str]]
    lines: list[int]
    separator: str
    title: list[str]  # the row above them, if there is one


def _rejoined(cells: list[str], separator: str) -> Iterator[str]:
    """An unquoted (3, 2) is one cell."""
    rest = iter(cells)
    for cell in rest:
        parts = [cell]
        if cell.startswith("(") and ")" not in cell:
            for part in rest:
                parts.append(part)
                if ")" in part:
                    break
        yield separator.join(parts).strip()


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    stream = io.StringIO(_SPACED_PAIR.sub(",", text.expandtabs(1)) if separator == " " else text)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(row := list(_rejoined(cells, separator))):
                yield reader.line_num, [cell for cell in row if cell] if separator == " " else row
    except csv.Error as error:
        raise SpecError(f"line {reader.line_num}: {error}.") from error


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_title(row: list[str], width: int, separator: str) -> bool:
    """A header lacks at most its corner. Spaces split a title too, so that it may have too many cells."""
    is_misfit = _filled(row) < max(2, width - 1) or (separator == " " and len(row) > width)
    return is_misfit and not any(holds(cell, 1) or holds(cell, 2) for cell in row)


def _lacks_corner(header: list[str], body: list[list[str]]) -> bool:
    """As R and pandas print a table. Numbers above numbered rows must be those numbers, or both must count up."""
    names = [row[0] for row in body]
    is_short = len(header) == len(body[0]) - 1 and bool(header[0] and body[0][-1])
    is_numeric = holds(names[0], 1) and any(holds(cell, 1) for cell in header)
    return is_short and (not is_numeric or header == names or (counts_up(header) and counts_up(names)))


def split(text: str, separator: str) -> Sheet:
    numbered, cells = [], 0
    for line, row in _rows(text, separator):
        numbered.append((line, row))
        if (cells := cells + len(row)) > MAX_CELLS:
            raise SpecError(f"it has more than {MAX_CELLS:,} cells, which is the limit.")
    width = _filled(numbered[-1][1])
    table = list(itertools.dropwhile(lambda each: _is_title(each[1], width, separator), numbered))
    if len(table) < 2:
        raise SpecError("it has no rows of payoffs.")
    lines, rows = [line for line, _ in table], [row for _, row in table]
    title = numbered[-len(table) - 1][1] if len(table) < len(numbered) else []
    if _lacks_corner(rows[0], rows[1:]):
        names, is_indented = [row[0] for row in rows[1:]], text.split("\n")[lines[0] - 1][:1].isspace()
        if separator == " " and holds(names[0], 1) and not (is_indented or counts_up(names) or names == rows[0]):
            raise Ambiguous(f"line {lines[0]} may be a title or names. Begin a title with '# ', and indent names.")
        rows[0].insert(0, "")
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    for line, row in zip(lines, rows, strict=True):
        if len(row) <= used[-1]:
            other = next(at for at, each in zip(lines, rows, strict=True) if any(each[used[-1] :]))
            raise SpecError(f"line {line} has {len(row)} cells, but line {other} has {used[-1] + 1}.")
    return Sheet([[row[column] for column in used] for row in rows], lines, separator, title)


def without_notes(text: str) -> str:
    """The text with lines that hold no cells left blank, so that the others keep their numbers."""
    return _NOT_DATA.sub("", text)


def separators(text: str) -> Iterator[str]:
    """Those that split at least two of the first rows, likeliest first."""
    for separator in SEPARATORS:
        if separator in text:
            try:
                splits = sum(any(row[1:]) for _, row in itertools.islice(_rows(text, separator), SAMPLE_ROWS))
            except SpecError:  # a whole line is too long for one cell
                continue
            if splits > 1:
                yield separator
