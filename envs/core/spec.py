"""Spec strings: `name(key=value,...)`. OpenSpiel's grammar, plus spaces, quotes and [lists]."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .errors import SpecError, shown

MAX_LENGTH = 32_000_000
MAX_DEPTH = 32

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SPACE = re.compile(r"\s*")
_BARE = re.compile(r"[^,()\[\]=]*")
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"' + r"|'((?:[^'\\]++|\\.)*+)'", re.DOTALL)
_INTEGER = re.compile(r"[+-]?\d{1,100}", re.ASCII)
_DECIMAL = re.compile(r"[+-]?(\d++\.?\d*+|\.\d++)([eE][+-]?\d++)?", re.ASCII)
_BOOLEANS = {"True": True, "true": True, "False": False, "false": False}


class Spec(NamedTuple):
    name: str
    parameters: Mapping[str, Any]

    def __str__(self) -> str:
        pairs = (f"{key}={format_value(self.parameters[key])}" for key in sorted(self.parameters))
        return f"{self.name}({','.join(pairs)})"


def format_value(value: Any) -> str:
    if isinstance(value, str):
        if _NAME.fullmatch(value) and value not in _BOOLEANS:
            return value
        return '"' + re.sub(r'(["\\])', r"\\\1", value) + '"'
    if isinstance(value, list):
        return f"[{','.join(map(format_value, value))}]"
    return str(value)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def fail(self, expected: str) -> SpecError:
        found = shown(self.text[self.at : self.at + 20]) if self.at < len(self.text) else "the end"
        return SpecError(
            f"Cannot read the spec {shown(self.text)}: expected {expected} at character {self.at + 1}, found {found}. "
            "A spec looks like name(key=value,other=[1,2])."
        )

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def take(self, mark: str) -> bool:
        self.match(_SPACE)
        found = self.text.startswith(mark, self.at)
        self.at += found
        return found

    def name(self, what: str) -> str:
        self.match(_SPACE)
        if not (found := self.match(_NAME)):
            raise self.fail(what)
        return found[0]

    def more(self, closer: str, first: bool) -> bool:
        if self.take(closer):
            return False
        if not first and not self.take(","):
            raise self.fail(f"',' or '{closer}'")
        return first or not self.take(closer)

    def spec(self, depth: int) -> Spec:
        name = self.name("a name")
        parameters: dict[str, Any] = {}
        if self.take("("):
            while self.more(")", not parameters):
                key = self.name("a parameter name")
                if key in parameters:
                    raise SpecError(f"The spec {shown(self.text)} gives {key!r} twice.")
                if not self.take("="):
                    raise self.fail("'='")
                parameters[key] = self.value(depth + 1)
        return Spec(name, parameters)

    def value(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise SpecError(f"The spec {shown(self.text)} nests deeper than {MAX_DEPTH} levels.")
        if self.take("["):
            items: list[Any] = []
            while self.more("]", not items):
                items.append(self.value(depth + 1))
            return items
        if self.text.startswith(('"', "'"), self.at):
            if not (quoted := self.match(_QUOTED)):
                raise self.fail("a string with a closing quote")
            return re.sub(r"""\\(["'\\])""", r"\1", quoted[0][1:-1])
        start, bare = self.at, self.match(_BARE)
        word = bare[0].strip() if bare else ""
        if self.text.startswith("(", self.at):
            self.at = start
            return self.spec(depth)
        if not word:
            raise self.fail("a value")
        if _INTEGER.fullmatch(word):
            return int(word)
        return float(word) if _DECIMAL.fullmatch(word) else _BOOLEANS.get(word, word)


def parse_spec(text: str) -> Spec:
    if len(text) > MAX_LENGTH:
        raise SpecError(f"A spec may have {MAX_LENGTH:,} characters; this one has {len(text):,}.")
    parser = _Parser(text)
    spec = parser.spec(0)
    parser.match(_SPACE)
    if parser.at < len(text):
        raise parser.fail("the end")
    return spec
