"""Declared parameters of games and opponents, and the checking of values against them."""

import math
import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import SpecError, is_integer, shown, unknown
from .spec import MAX_DEPTH, Spec

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list", Spec: "a game"}


class UnknownParameter(SpecError):
    name: str
    declared: list[str]


@dataclass(frozen=True)
class Parameter:
    """A parameter. `kind` is bool, int, float, str, list, Spec (a game), or a tuple of them.

    One without a default is mandatory. `low` and `high` bound numbers, inclusively. A `local` one names
    something on this machine, such as a file. Its owner replaces it with the contents, or else is not `trusted`.
    """

    kind: type | tuple[type, ...]
    default: Any = None
    doc: str = ""
    low: float | None = None
    high: float | None = None
    local: bool = False

    @property
    def is_mandatory(self) -> bool:
        return self.default is None

    @property
    def kinds(self) -> tuple[type, ...]:
        return self.kind if isinstance(self.kind, tuple) else (self.kind,)

    @property
    def allowed(self) -> str:
        bounds = "".join(f" {word} {n:,}" for word, n in (("from", self.low), ("to", self.high)) if n is not None)
        if self.low is not None and self.low == self.high:
            return str(self.kinds[0](self.low))
        return " or ".join(_WORDS[kind] + (bounds if kind in (int, float) else "") for kind in self.kinds)

    def check(self, name: str, given: Any) -> Any:
        value = _plain(name, given, 0)
        if type(value) is float and float not in self.kinds and value.is_integer():
            value = int(value)
        elif type(value) is int and float in self.kinds and int not in self.kinds and abs(value) < 2**63:
            value = float(value)
        elif type(value) is str and Spec in self.kinds:
            return value
        low, high = -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high
        if type(value) not in self.kinds or (isinstance(value, int | float) and not low <= value <= high):
            raise SpecError(f"{name} must be {self.allowed}, not {shown(given)}.")
        return value


def _plain(name: str, value: Any, depth: int) -> Any:
    """A private copy of `value`, made of the types that a spec string can hold."""
    if depth > MAX_DEPTH:
        raise SpecError(f"{name} nests deeper than {MAX_DEPTH} levels.")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool | str | Spec):
        return value
    if isinstance(value, list | tuple):
        return [_plain(name, item, depth + 1) for item in value]
    if is_integer(value):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return getattr(value, "spec", value)


def resolve(owner: str, declared: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every declared parameter's checked value, defaults included."""
    for key in given:
        if key not in declared:
            error = UnknownParameter(*unknown(f"{owner} parameter", key, declared).args)
            error.name, error.declared = key, list(declared)
            raise error
    values = {}
    for key, parameter in declared.items():
        if key not in given and parameter.is_mandatory:
            raise SpecError(f"{owner} needs the parameter {key!r}: {parameter.allowed}. {parameter.doc}".strip())
        values[key] = parameter.check(f"{owner}'s {key}", given.get(key, parameter.default))
    return values


def gives_local(declared: Mapping[str, Parameter], given: Mapping[str, Any]) -> bool:
    return any(each.local and given.get(key, each.default) != each.default for key, each in declared.items())
