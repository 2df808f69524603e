"""A formula's values, and the meter that every operation on them pays before it starts."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from ..core.errors import shown
from .errors import Fault

FUEL = 250_000  # for one call. A unit is about one node of syntax, one item of a list or CHARACTERS of text.
CHARACTERS = 8
MAX_FRAMES = 560  # of Python's stack, which holds 1,000: the rest is for the last call's syntax, and for our caller
MAX_BITS, MAX_VALUE_DEPTH, MAX_KEY = 256, 64, 1000
INTEGER_LIMIT = 2**MAX_BITS
LONG_NUMBER_COST, SHORT_LIMIT = 12, 10**9  # writing out a float or a long integer is slow
NUMBERS = (int, float, bool)
OUT_OF_FUEL = f"out of fuel: one call may spend {FUEL:,} units"
TOO_DEEP = "calls nest too deeply: use a comprehension or reduce() in place of long recursion"
TOO_LARGE = f"a number is too large: integers have at most {MAX_BITS} bits, and floats must be finite"
_KINDS = {bool: "a truth value", int: "a number", float: "a number", str: "text", list: "a list", dict: "a record"}


class Meter:
    """What one call has left, and how many of Python's frames its nested calls hold."""

    __slots__ = ("frames", "fuel")

    def __init__(self) -> None:
        self.fuel, self.frames = FUEL, 0

    def spend(self, units: int) -> None:
        if units > self.fuel:
            raise Fault(OUT_OF_FUEL)
        self.fuel -= units


class Function(ABC):
    """The one kind of value that is not JSON. It can be passed and called, but not compared, shown or returned."""

    __slots__ = ()

    @abstractmethod
    def call(self, meter: Meter, arguments: list[Any], keywords: dict[str, Any] | None = None) -> Any: ...


def kind_of(value: Any) -> str:
    """For messages, which cannot show a value that nobody has paid to walk."""
    return "None" if value is None else _KINDS.get(type(value), "a function")


def number(value: Any) -> Any:
    """A result of arithmetic, if it is within bounds."""
    if type(value) is float:
        if math.isfinite(value):
            return value
    elif type(value) is complex:
        raise Fault("the result is not a real number")
    elif -INTEGER_LIMIT < value < INTEGER_LIMIT:
        return value
    raise Fault(TOO_LARGE)


def weigh(meter: Meter, value: Any, *, written: bool = False) -> None:
    """Pay for walking a value, or for writing it out. A part that is shared is paid for each time it appears."""
    level, rate = [value], 2 if written else 1
    per_unit = 2 if written else CHARACTERS  # an escape makes up to twelve characters of one
    for depth in range(1, MAX_VALUE_DEPTH + 2):
        rate += depth % 4 == 0  # Python orders nested lists by scanning the deep parts again at each level
        deeper: list[Any] = []
        characters = 0
        for item in level:
            kind = type(item)
            if kind is str:
                characters += len(item)
            elif kind is list:
                meter.spend(rate * len(item) + 2)
                deeper += item
            elif kind is dict:
                meter.spend(2 * rate * len(item) + 3)
                deeper += item
                deeper += item.values()
            elif kind is int or kind is float:
                if written and (kind is float or abs(item) > SHORT_LIMIT):
                    meter.spend(LONG_NUMBER_COST)
            elif kind is not bool and item is not None:
                raise Fault("a function is not a value: it cannot be compared, shown or returned")
        meter.spend(characters // per_unit)
        if not (level := deeper):
            return
    raise Fault(f"a value nests deeper than {MAX_VALUE_DEPTH} levels")


def items_of(meter: Meter, value: Any, rate: int = 1) -> list[Any]:
    """A list's items, a record's keys or a text's characters, paid for. The caller must not change the result."""
    kind = type(value)
    if kind is not list and kind is not dict and kind is not str:
        raise Fault(f"expected a list, a record or text, not {kind_of(value)}")
    meter.spend(rate * len(value))
    return value if kind is list else list(value)


def key_of(key: Any) -> str:
    """Keys are short, so that no look-up has to be paid for by size."""
    if type(key) is not str:
        raise Fault(f"a record's keys are text, not {kind_of(key)}: use str()")
    if len(key) > MAX_KEY:
        raise Fault(f"a record's key has at most {MAX_KEY:,} characters")
    return key


def record_of(pairs: Iterable[Any]) -> dict[str, Any]:
    record = {}
    for key, value in pairs:
        if key_of(key) in record:
            raise Fault(f"the key {shown(key)} appears twice")
        record[key] = value
    return record


def integer(what: str, value: Any, low: int, high: int) -> int:
    """An integer field of a result. 3.0 counts as 3."""
    if type(value) not in (int, float) or not low <= value <= high or value != int(value):
        raise Fault(f"{what} must be a whole number from {low:,} to {high:,}, not {shown(value)}")
    return int(value)


def _read_float(text: str) -> Any:
    return number(float(text))


_DECODER = json.JSONDecoder(
    parse_int=lambda text: number(int(text)), parse_float=_read_float, parse_constant=_read_float
)


def from_json(text: str) -> Any:
    """A value from outside, with its numbers checked. Its size and depth are checked when it is walked."""
    return _DECODER.decode(text)
