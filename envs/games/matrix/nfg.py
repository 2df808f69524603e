"""Gambit's .nfg files, in payoff form and in outcome form."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from ...core.errors import SpecError, shown
from .cells import read_cells
from .table import Labelled, check_shape

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}"]|[^\s{}",]++', re.DOTALL)


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text, self._found, self._at = text, _TOKEN.finditer(text), 0
        self.next, self.line = "", 1  # the token to come, which is empty at the end
        self.take()

    def take(self) -> str:
        taken, found = self.next, next(self._found, None)
        self.next, start = (found[0], found.start()) if found else ("", self._at)
        self.line += self._text.count("\n", self._at, start)
        self._at = start
        return taken

    def fail(self, expected: str) -> SpecError:
        found = shown(self.next) if self.next else "the end"
        return SpecError(f"line {self.line}: expected {expected}, found {found}.")

    def expect(self, *words: str) -> None:
        if self.next not in words:
            raise self.fail(" or ".join(map(repr, words)))
        self.take()

    def string(self) -> str:
        if len(self.next) < 2 or self.next[0] != '"':
            raise self.fail("text in quotes")
        return re.sub(r'\\(["\\])', r"\1", self.take()[1:-1])

    def strings(self) -> list[str]:
        self.expect("{")
        items = []
        while self.next != "}":
            items.append(self.string())
        self.take()
        return items

    def whole(self, what: str, most: float = math.inf) -> int:
        if not (self.next.isdecimal() and len(self.next) < 18 and int(self.next) <= most):
            raise self.fail(what)
        return int(self.take())

    def numbers(self, count: int, words: list[str], lines: list[int]) -> None:
        for done in range(count):
            if self.next in ("", "{", "}"):
                raise self.fail(f"payoff {done + 1:,} of {count:,}")
            lines.append(self.line)
            words.append(self.take())


def _payoff_form(tokens: _Tokens, profiles: int, players: int) -> NDArray[np.float64]:
    words: list[str] = []
    lines: list[int] = []
    tokens.numbers(profiles * players, words, lines)
    return read_cells(words, lines, 1, ".")


def _outcome_form(tokens: _Tokens, profiles: int, players: int) -> NDArray[np.float64]:
    words, lines = ["0"] * players, [0] * players  # outcome 0 pays nothing
    tokens.expect("{")
    while tokens.next != "}":
        tokens.expect("{", "}")
        tokens.string()
        tokens.numbers(players, words, lines)
        tokens.expect("}")
    tokens.take()
    outcomes = read_cells(words, lines, 1, ".").reshape(-1, players)
    last = len(outcomes) - 1
    what = f"an outcome from 0 to {last} for each of {profiles:,} strategy profiles"
    return outcomes[[tokens.whole(what, last) for _ in range(profiles)]]


def read_nfg(text: str) -> Labelled:
    tokens = _Tokens(text)
    tokens.expect("NFG")
    tokens.expect("1")
    tokens.expect("R", "D")
    tokens.string()
    players = len(tokens.strings())
    labels, sizes = [], []
    tokens.expect("{")
    is_named = tokens.next == "{"
    for _ in range(players):
        labels.append(tokens.strings() if is_named else [])
        sizes.append(len(labels[-1]) if is_named else tokens.whole(f"a number of strategies for {players} players"))
    tokens.expect("}")
    check_shape([*sizes, players])
    if tokens.next.startswith('"'):
        tokens.string()  # a comment
    values = (_outcome_form if tokens.next == "{" else _payoff_form)(tokens, math.prod(sizes), players)
    if tokens.next:
        raise tokens.fail(f"the end, after {math.prod(sizes):,} strategy profiles")
    # The first player's strategy varies fastest.
    return Labelled(values.reshape(*reversed(sizes), players).transpose(*reversed(range(players)), players), labels)
