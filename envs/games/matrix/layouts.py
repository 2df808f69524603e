"""The two layouts of a table: a grid, and one row for each strategy profile."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.errors import SpecError, listing, shown
from .cells import Ambiguous, counts_up, holds, read_cells
from .rules import MAX_SEATS
from .sheets import Sheet
from .table import Labelled, check_shape

SECONDS = {
    "symmetric": "the mirrored cell",
    "zero_sum": "minus the number",
    "complement": "1 minus the number",
    "identical": "the same number",
}
_TOTALS = re.compile(
    r"(grand |row |col(umn)? )?(totals?|sum|mean|average|avg)( result)?:?|(row|col(umn)?) (min|max)\w*|gesamt\w*|summe",
    re.IGNORECASE,
)
_MISSING = re.compile(r"[-+]?(n/?a|nan|null|inf(inity)?|∞)|#\S+", re.IGNORECASE)  # as programs write a failed number
_NO_STRATEGY = re.compile(r"|(note|remark|comment)s?", re.IGNORECASE)
_DIGIT, _LETTER = re.compile(r"\d"), re.compile(r"[^\W\d]")

Column = Sequence[str]


class Options(NamedTuple):
    second: str
    strategy_columns: list[Any]
    payoff_columns: list[Any]
    decimal: str


def _any_holds(cells: Column, count: int) -> bool:
    return any(holds(cell, count) for cell in cells)


def _repeats(column: Column) -> bool:
    return len(set(column)) < len(column)


def _has_digits(column: Column) -> bool:
    return any(map(_DIGIT.search, column))


def _which_columns(header: Column) -> Ambiguous:
    return Ambiguous(
        "it has one row for each strategy pair. Specify the columns to use, one of each kind for each player: "
        f"payoff_columns=[...], and strategy_columns=[...] unless they come first. Its columns: {listing(header)}."
    )


def _mirrored(first: NDArray[np.float64], labels: list[list[str]]) -> NDArray[np.float64]:
    """Strategies are matched by position, unless a name stands in different places for the two players."""
    rows, columns = ([name.casefold() for name in names] for names in labels)
    shared = set(rows) & set(columns)
    is_named = any(row != column and row in shared for row, column in zip(rows, columns, strict=False))
    if first.shape != first.T.shape or (is_named and (sorted(rows) != sorted(columns) or _repeats(rows))):
        found = f"{shown(labels[0])} and {shown(labels[1])}" if is_named else "{} and {}".format(*first.shape)
        raise SpecError(f"second=symmetric needs the same strategies for both players, not {found}.")
    if not is_named:
        return first.T
    return first[np.ix_([rows.index(name) for name in columns], [columns.index(name) for name in rows])].T


def _completed(values: NDArray[np.float64], labels: list[list[str]], second: str) -> Labelled:
    """The table, with the second player's payoffs added if the file has only the first's."""
    if values.shape[-1] > 1:
        if second:
            raise Ambiguous("it has every player's payoffs, so second= does not apply.")
        return Labelled(values, labels)
    if not second:
        choices = ", ".join(f"second={name} ({meaning})" for name, meaning in SECONDS.items())
        raise Ambiguous(
            f"it has one number a cell, which is the first player's payoff. Specify what the second gets: {choices}. "
            "If instead it has one row for each strategy pair, specify strategy_columns and payoff_columns."
        )
    first = values[..., 0]
    others = {"zero_sum": -first, "complement": 1 - first, "identical": first}
    other = _mirrored(first, labels) if second == "symmetric" else others[second]
    return Labelled(np.stack([first, other], axis=-1), labels)


# A grid.


def _has_header(sheet: Sheet, count: int) -> bool:
    first, corner = sheet.rows[0], sheet.rows[0][0]
    if not corner or not _any_holds(first, count):
        return not (count == 2 and _any_holds(first, 2))
    if count == 2 or holds(corner, 1):
        return False
    if [row[0] for row in sheet.rows[1:]] == first[1:]:
        return True
    raise SpecError(
        f"line {sheet.lines[0]} may hold payoffs or the columns' names. Put the names above the payoffs, and if they "
        "are numbers, leave the corner empty."
    )


def _looks_like_names(title: list[str], rows: list[str], separator: str) -> bool:
    """Spaces split any title into cells, so there only a row's name gives it away."""
    names = [cell for cell in title if cell]
    return not set(names).isdisjoint(rows) or (separator != " " and bool(names) and (len(names) > 1 or not title[0]))


def _is_spoilt(header: Column, columns: Sequence[Column], at: int) -> bool:
    """Whether a column seems meant for payoffs, although none can be read. One after a player's name has labels."""
    before = columns[at - 1]
    follows_player = not _has_digits(before) and len(set(before) - {""}) < len(before)
    if not at or follows_player or (header and _NO_STRATEGY.fullmatch(header[at])):
        return False
    return all(_MISSING.fullmatch(cell) or (_DIGIT.search(cell) and not _LETTER.search(cell)) for cell in columns[at])


def _may_be_index(cells: Column, leaves_square: bool) -> bool:
    return counts_up(cells) and (leaves_square or (cells[0] == "0" and len(cells) > 2))


def _paying(header: Column, columns: Sequence[Column], count: int, options: Options) -> list[int]:
    """The columns of payoffs. The first one of numbers may name the rows instead."""
    paying = [
        at
        for at, column in enumerate(columns)
        if _any_holds(column, count) or not any(column) or _is_spoilt(header, columns, at)
    ]
    height, first = len(columns[0]), paying[0] if paying else 0
    if header and paying[:1] == [0] and (not header[0] or _any_holds(header[1:], count)):
        return paying[1:]
    if header and first and not header[first] and len(set(columns[first - 1]) - {""}) < height:
        return paying[1:]  # they follow the player's own name
    if count == 1 and options.second and len(paying) == len(columns):
        is_wide, is_smallest = len(columns) == height + 1, len(columns) == height == 2
        if (is_wide or (counts_up(columns[0]) and not is_smallest)) if header else _may_be_index(columns[0], is_wide):
            raise Ambiguous(
                "the first column may hold payoffs or the rows' names. If names, leave the corner above them empty; "
                "if payoffs, put a column of names before it."
            )
        if not header and _may_be_index([column[0] for column in columns], height == len(columns) + 1):
            raise Ambiguous(
                "the first row may hold payoffs or the columns' names. Name both rows and columns, and leave the "
                "corner empty."
            )
    return paying


def _refuse_totals(names: list[str], values: NDArray[np.float64]) -> None:
    """Along the first axis. pandas calls its margins "All", which suits a strategy too, so there the numbers decide."""
    name, rest = "".join(names[-1:]), values[:-1]
    if len(rest) < 2:
        return
    adds_up = name == "All" and any(np.allclose(values[-1], each, 0.01) for each in (rest.sum(0), rest.mean(0)))
    if adds_up or _TOTALS.fullmatch(name):
        raise SpecError(f"{shown(name)} seems to sum up the table. Remove it, or rename it if it is a strategy.")


def _grid(sheet: Sheet, count: int, options: Options) -> Labelled:
    skip = int(_has_header(sheet, count))
    header, body, lines = sheet.rows[0] * skip, sheet.rows[skip:], sheet.lines[skip:]
    columns = list(zip(*body, strict=True))
    if not (paying := _paying(header, columns, count, options)):
        raise SpecError(f"line {lines[0]} has no payoffs.")
    # The rows' names stand beside the payoffs. A column of remarks is ignored only if it has no digit.
    first, stop = paying[0], paying[-1] + 1
    names = first - 1 if first else len(columns) - 1 if stop < len(columns) else None
    stop = max([stop, *(at + 1 for at in range(stop, len(columns)) if at != names and _has_digits(columns[at]))])
    labels = [[] if names is None else list(columns[names]), header[first:stop]]
    if not header and _looks_like_names(sheet.title, labels[0], sheet.separator):
        raise Ambiguous(
            f"line {lines[0]} has {stop - first} columns of payoffs, but the line above does not have as many names. "
            "Name each column, or begin that line with '# ' if it is a title."
        )
    words = [column for at, column in enumerate(columns) if at not in paying and len(set(column)) > 1]
    if sum(all(column) and _repeats(column) for column in words) > 1:
        raise _which_columns(sheet.rows[0])
    if sheet.separator == " " and _repeats(labels[0]):
        raise Ambiguous(f"its rows are named {listing(labels[0], 4)}. Put names that have spaces in double quotes.")
    check_shape([len(body), stop - first, 2])
    cells = [cell for row in body for cell in row[first:stop]]
    places = [line for line in lines for _ in range(first, stop)]
    values = read_cells(cells, places, count, options.decimal, sheet.separator).reshape(len(body), -1, count)
    _refuse_totals(labels[0], values)
    _refuse_totals(labels[1], values.swapaxes(0, 1))
    return _completed(values, labels, options.second)


# One row for each strategy profile.


def _find(header: Column, wanted: list[Any]) -> list[int]:
    def key(name: Any) -> str:
        return " ".join(str(name).replace("_", " ").casefold().split())

    keys = [key(name) for name in header]
    for name in wanted:
        if (count := keys.count(key(name))) != 1:
            raise SpecError(f"it has {count or 'no'} columns named {shown(name)}. Its columns: {listing(header)}.")
    return [keys.index(key(name)) for name in wanted]


def _leading(columns: Sequence[Column], start: int) -> list[int]:
    """The strategy columns: those of text from `start`, or else as many as tell the rows apart."""
    stop = min(len(columns), start + MAX_SEATS)
    text = list(itertools.takewhile(lambda at: not _any_holds(columns[at], 1), range(start, stop - 1)))
    for end in range(start + max(2, len(text)), stop):
        if len(text) > 1 or len(set(zip(*columns[start:end], strict=True))) == len(columns[0]):
            return list(range(start, end))
    return [start, start + 1]


def _roles(header: Column, columns: Sequence[Column], start: int, options: Options) -> tuple[list[int], list[int]]:
    """The columns of the strategies and of the payoffs."""
    strategies, payoffs = _find(header, options.strategy_columns), _find(header, options.payoff_columns)
    if not strategies:
        strategies = list(range(start, start + max(2, len(payoffs)))) if payoffs else _leading(columns, start)
    payoffs = payoffs or [at for at in range(start, len(columns)) if at not in strategies and _has_digits(columns[at])]
    fits = len(payoffs) == len(strategies) > 1 or (len(payoffs), len(strategies)) == (1, 2)
    chosen = strategies + payoffs
    if not fits or len(set(chosen)) < len(chosen) or max(chosen) >= len(columns):
        raise _which_columns(header)
    return strategies, payoffs


def _order(named: Sequence[Column], labels: list[list[str]], lines: list[int]) -> list[int]:
    """The row of each profile, with the last player's strategy varying fastest."""
    rows: dict[tuple[str, ...], int] = {}
    advice = "Give each exactly one row, and specify strategy_columns unless they come first."
    for at, profile in enumerate(zip(*named, strict=True)):
        if not all(profile):
            raise SpecError(f"line {lines[at]} lacks a strategy's name.")
        if rows.setdefault(profile, at) != at:
            raise SpecError(f"lines {lines[rows[profile]]} and {lines[at]} are both for {shown(profile)}. {advice}")
    if len(rows) < math.prod(map(len, labels)):
        missing = next(profile for profile in itertools.product(*labels) if profile not in rows)
        raise SpecError(f"it has no row for the strategies {shown(missing)}. {advice}")
    return [rows[profile] for profile in itertools.product(*labels)]


def _profiles(sheet: Sheet, start: int, options: Options) -> Labelled:
    skip = int(not (holds(sheet.rows[0][-1], 1) or holds(sheet.rows[0][-1], 2)))
    header, lines = sheet.rows[0] * skip, sheet.lines[skip:]
    columns = list(zip(*sheet.rows[skip:], strict=True))
    strategies, payoffs = _roles(header, columns, start, options)
    named = [columns[at] for at in strategies]
    labels = [list(dict.fromkeys(column)) for column in named]
    order, sizes = _order(named, labels, lines), [len(names) for names in labels]
    check_shape([*sizes, len(sizes)])
    cells = [cell for at in payoffs for cell in columns[at]]
    count = _count(cells, options) if len(payoffs) == 1 else 1
    values = read_cells(cells, lines * len(payoffs), count, options.decimal, sheet.separator)
    return _completed(np.hstack(np.split(values, len(payoffs)))[order].reshape(*sizes, -1), labels, options.second)


# Telling them apart.


def _count(cells: Column, options: Options) -> int:
    """How many numbers a cell has. 3,2 is two, unless the options or the other cells say that it is one."""
    doubles = [holds(cell, 1) for cell in cells if holds(cell, 2)]
    if not all(doubles):
        return 2
    return 1 if options.second or options.decimal == "," or 2 * len(doubles) < len(cells) else 2


def _start_of_profiles(sheet: Sheet, options: Options) -> int | None:
    """The first strategy column, if the rows are profiles. A column that numbers the rows may come before it."""
    first, body = sheet.rows[0], sheet.rows[1:]
    start = int(not first[0] and all(row[0].isdecimal() for row in body))
    if options.strategy_columns or options.payoff_columns:
        return start
    if len(first) < start + 3 or not all(first[start:]):
        return None
    one, two = ([row[at] for row in sheet.rows] for at in (start, start + 1))
    if not (_repeats(one) and _repeats(two)) or _any_holds(one, 2) or _any_holds(two, 2):
        return None
    if not _any_holds(two, 1):
        return start
    is_square = options.second and len(body) == len(first) - start
    return None if is_square or _any_holds(first, 1) else start


def read_sheet(sheet: Sheet, options: Options) -> Labelled:
    if (start := _start_of_profiles(sheet, options)) is not None:
        return _profiles(sheet, start, options)
    sample = [cell for row in sheet.rows[1:50] for cell in row[1:50] if holds(cell, 1) or holds(cell, 2)]
    return _grid(sheet, _count(sample, options) if sample else 2, options)
