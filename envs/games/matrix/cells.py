"""Numbers as people write them in payoff files."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.errors import SpecError, shown
from .table import MAX_PAYOFF

_HARD_SPACES = "\u00a0\u202f"
_MINUS = "\u2212\u2013"
_SPELLINGS = {
    mark: str.maketrans(dict.fromkeys(group + _HARD_SPACES) | dict.fromkeys(_MINUS, "-") | {mark: "."})
    for mark, group in (".,", ",.")
}
_BARE_COMMA = re.compile(r"[+-]?(\d++),(\d++)")


class Ambiguous(SpecError):
    """A table can be read in several ways, and a parameter must say which."""


def _patterns(mark: str, group: str) -> dict[int, list[re.Pattern[str]]]:
    """For cells of one number and of two, given the decimal mark and the mark between thousands."""
    sign, fraction = f"[-+{_MINUS}]?", rf"[{mark}]\d++"
    plain = rf"{sign}(?:\d++(?:{fraction}|\.)?|{fraction})(?:[eE][-+]?\d++|/\d++)?"
    number = rf"({sign}[1-9]\d{{0,2}}(?:[{group}{_HARD_SPACES}]\d{{3}})++(?:{fraction})?|{plain})"
    pairs = [rf"{number}(?:\s*+[;|]\s*+|\s*+,\s++|(?![{_HARD_SPACES}]\d{{3}})\s++){number}"]
    if mark == ".":
        pairs.append(rf"({plain})\s*+,(?!0\d)({plain})")  # 0,05 is no pair
    return {1: [re.compile(number)], 2: [re.compile(rf"[(\[]?\s*+{pair}\s*+[)\]]?") for pair in pairs]}


_PATTERNS = {".": _patterns(".", ","), ",": _patterns(",", ".")}


def _words(cell: str, count: int, mark: str) -> tuple[str, ...] | None:
    for pattern in _PATTERNS[mark][count]:
        if found := pattern.fullmatch(cell):
            return found.groups()
    return None


def holds(cell: str, count: int) -> bool:
    """Whether a cell can be read as `count` numbers."""
    return bool(_words(cell, count, ".") or _words(cell, count, ","))


def _value(word: str, mark: str) -> float:
    top, _, bottom = word.translate(_SPELLINGS[mark]).partition("/")
    return float(top) / (float(bottom) or math.nan) if bottom else float(top)


def _values(cells: Sequence[str], count: int, mark: str) -> list[float]:
    """As far as the first cell that cannot be read."""
    values: list[float] = []
    for cell in cells:
        if not (words := _words(cell, count, mark)):
            break
        values += [_value(word, mark) for word in words]
    return values


def counts_up(cells: Sequence[str]) -> bool:
    """Whether they are numbered from 0 or from 1, as pandas and R name rows and columns."""
    return len(cells) > 1 and any(all(cell == str(at) for at, cell in enumerate(cells, start)) for start in (0, 1))


def _may_be_single(cells: Sequence[str], separator: str) -> bool:
    """Whether cells such as 3,2 may each be one number. 5,0 or 1,-1 shows them to be pairs, as do equal sides.

    Where decimal commas are unusual they are pairs too, unless all are like 0,62 or all like 1,200.
    """
    parts = [found.groups() for cell in cells if (found := _BARE_COMMA.fullmatch(cell))]
    firsts, seconds = {first for first, _ in parts}, {second for _, second in parts}
    is_thousands = {*map(len, seconds)} == {3} and max(map(len, firsts)) < 3
    is_usual = separator in ";\t" or firsts == {"0"} or is_thousands
    return is_usual and len(parts) == len(cells) and "0" not in seconds and firsts != seconds


def read_cells(
    cells: Sequence[str], lines: Sequence[int], count: int, decimal: str, separator: str = ","
) -> NDArray[np.float64]:
    """[cell, count]. One decimal mark serves all cells: `decimal`, or else the only one that fits."""
    if count == 2 and not decimal and _may_be_single(cells, separator):
        raise Ambiguous(
            f"line {lines[0]}: {shown(cells[0])} may be two payoffs, or one with a decimal comma or thousands. "
            'Specify decimal="." for two, or second= for one.'
        )
    marks = decimal or (".," if separator == ";" or any("," in cell for cell in cells) else ".")
    readings = [np.reshape(_values(cells, count, mark), (-1, count)) for mark in marks]
    values = max(readings, key=len)
    if (at := len(values)) < len(cells):
        wanted = "a number" if count == 1 else 'two payoffs, such as "3 2", "3,2" or "(3, 2)"'
        cause = "has another decimal mark than expected" if holds(cells[at], count) else f"is not {wanted}"
        raise SpecError(f"line {lines[at]}: {shown(cells[at]) if cells[at] else 'an empty cell'} {cause}.")
    if not (sound := np.abs(values) <= MAX_PAYOFF).all():
        at = int(sound.all(axis=1).argmin())
        raise SpecError(f"line {lines[at]}: {shown(cells[at])} is not a finite number within ±{MAX_PAYOFF:g}.")
    if len(readings[0]) == len(readings[-1]) and (differs := readings[0] != readings[-1]).any():
        at = int(differs.any(axis=1).argmax())
        raise Ambiguous(
            f"line {lines[at]}: {shown(cells[at])} may have decimals or thousands. "
            'Specify the decimal mark: decimal="." or decimal=",".'
        )
    return values
