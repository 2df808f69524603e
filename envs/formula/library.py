"""The built-in functions and the read-only methods. Each takes the meter first, and pays before it works."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

from .errors import Fault
from .operators import add, missing, multiply, pay_search, power, text_of
from .values import (
    CHARACTERS,
    MAX_FRAMES,
    NUMBERS,
    TOO_DEEP,
    Function,
    Meter,
    items_of,
    key_of,
    kind_of,
    number,
    record_of,
    weigh,
)

CALL_COST, PAIR_COST = 8, 4  # the second is for each half of a new pair
CALLBACK_FRAMES = 7  # the most of Python's that a built-in holds while it calls a function
_ABSENT: Any = object()


class Builtin(Function):
    __slots__ = ("function", "name")

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function

    def call(self, meter: Meter, arguments: list[Any], keywords: dict[str, Any] | None = None) -> Any:
        meter.spend(CALL_COST)
        try:
            return self.function(meter, *arguments, **keywords) if keywords else self.function(meter, *arguments)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
            raise Fault(f"{self.name}() does not take these arguments") from None


def _call(meter: Meter, function: Any, *arguments: Any) -> Any:
    if not isinstance(function, Function):
        raise Fault(f"expected a function, not {kind_of(function)}")
    meter.frames += CALLBACK_FRAMES
    if meter.frames > MAX_FRAMES:
        raise Fault(TOO_DEEP)
    result = function.call(meter, list(arguments))
    meter.frames -= CALLBACK_FRAMES
    return result


def _keys(meter: Meter, items: list[Any], key: Any, rate: int) -> list[Any]:
    """What the items are ordered by, paid for at `rate` comparisons each."""
    keys = items if key is None else [_call(meter, key, item) for item in items]
    before = meter.fuel
    weigh(meter, keys)
    meter.spend((before - meter.fuel) * (rate - 1))
    return keys


def _sorted(meter: Meter, values: Any, /, *, key: Any = None, reverse: Any = False) -> list[Any]:
    items = items_of(meter, values)
    keys = _keys(meter, items, key, 1 + len(items).bit_length() // 2)
    return [items[at] for at in sorted(range(len(items)), key=keys.__getitem__, reverse=bool(reverse))]


def _extreme(pick: Callable[..., int]) -> Callable[..., Any]:
    def extreme(meter: Meter, /, *values: Any, key: Any = None, default: Any = _ABSENT) -> Any:
        items = items_of(meter, values[0] if len(values) == 1 else list(values))
        if not items and default is not _ABSENT:
            return default
        meter.spend(CALL_COST)
        return items[pick(range(len(items)), key=_keys(meter, items, key, 1).__getitem__)]

    return extreme


def _fold(meter: Meter, operation: Callable[[Meter, Any, Any], Any], values: Any, total: Any) -> Any:
    for item in items_of(meter, values, 3):
        total = operation(meter, total, item)
    return total


def _reduce(meter: Meter, function: Any, values: Any, first: Any = _ABSENT, /) -> Any:
    items = items_of(meter, values, 2)
    return functools.reduce(functools.partial(_call, meter, function), items, *([] if first is _ABSENT else [first]))


def _range(meter: Meter, /, *bounds: Any) -> list[int]:
    numbers = range(*bounds)
    meter.spend(max(0, -((numbers.start - numbers.stop) // numbers.step)))
    return list(numbers)


def _zip(meter: Meter, /, *columns: Any) -> list[list[Any]]:
    meter.spend(CALL_COST * len(columns))
    return list(map(list, zip(*(items_of(meter, column, PAIR_COST) for column in columns), strict=False)))


def _enumerate(meter: Meter, values: Any, /, start: Any = 0) -> list[list[Any]]:
    return [[number(at), item] for at, item in enumerate(items_of(meter, values, 2 * PAIR_COST), start)]


def _next(meter: Meter, values: Any, default: Any = _ABSENT, /) -> Any:
    if not (items := items_of(meter, values)) and default is _ABSENT:
        raise Fault("next() found no item, and has no default")
    return items[0] if items else default


def unpacked(meter: Meter, value: Any, count: int) -> list[Any]:
    if len(items := items_of(meter, value)) != count:
        raise Fault(f"expected {count} values to unpack, not {len(items)}")
    return items


def _dict(meter: Meter, pairs: Any = _ABSENT, /, **fields: Any) -> dict[str, Any]:
    items = [] if pairs is _ABSENT else items_of(meter, pairs, 2 * PAIR_COST)
    return (pairs if type(pairs) is dict else record_of(unpacked(meter, pair, 2) for pair in items)) | fields


def _put(meter: Meter, within: Any, key: Any, value: Any, /) -> Any:
    """A copy of a list or record, with one item replaced."""
    if type(within) is dict:
        meter.spend(len(within))
        return within | {key_of(key): value}
    if type(within) is not list or type(key) is not int or not -len(within) <= key < len(within):
        raise Fault(missing(within, key))
    copy = items_of(meter, within).copy()
    copy[key] = value
    return copy


def _numeric(function: Callable[..., Any], cost: int = 0, *, reads_text: bool = False) -> Callable[..., Any]:
    def apply(meter: Meter, /, *values: Any) -> Any:
        meter.spend(cost + len(values))
        for value in values:
            if type(value) not in NUMBERS and not (reads_text and type(value) is str and len(value) <= 100):
                raise Fault(f"{function.__name__.lstrip('_')}() cannot take {kind_of(value)}")
            meter.spend(len(value) if type(value) is str else 0)
        return number(function(*values))

    return apply


def _round(meter: Meter, value: Any, digits: Any = None, /) -> Any:
    if digits is not None:
        meter.spend(100)
        if type(digits) is not int or abs(digits) > 20:
            raise Fault("round() takes from -20 to 20 digits")
    return number(round(value, digits))


def _comb(meter: Meter, total: Any, chosen: Any, /) -> Any:
    if not 0 <= total <= 1000:
        raise Fault("comb() takes a total from 0 to 1,000")
    meter.spend(int(total))
    return number(math.comb(total, chosen))


def _chr(meter: Meter, code: Any, /) -> str:
    if 0xD800 <= code <= 0xDFFF:
        raise Fault("chr() cannot make a surrogate")
    return chr(code)


_MATH = ("ceil", "cos", "exp", "floor", "log", "log2", "sin", "sqrt", "tanh")
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": _numeric(abs),
    "all": lambda meter, values: all(items_of(meter, values)),
    "any": lambda meter, values: any(items_of(meter, values)),
    "bool": lambda meter, value=False: bool(value),
    "chr": _chr,
    "comb": _comb,
    "dict": _dict,
    "divmod": lambda meter, left, right: list(map(number, divmod(left, right))),
    "enumerate": _enumerate,
    "filter": lambda meter, test, values: [
        item for item in items_of(meter, values) if (item if test is None else _call(meter, test, item))
    ],
    "float": _numeric(float, reads_text=True),
    "int": _numeric(int, reads_text=True),
    "len": lambda meter, value: len(value),
    "list": lambda meter, values="": items_of(meter, values),
    "map": lambda meter, function, *columns: [_call(meter, function, *row) for row in _zip(meter, *columns)],
    "max": _extreme(max),
    "min": _extreme(min),
    "next": _next,
    "ord": lambda meter, character: ord(character),
    "pow": power,
    "prod": lambda meter, values: _fold(meter, multiply, values, 1),
    "put": _put,
    "range": _range,
    "reduce": _reduce,
    "reversed": lambda meter, values: items_of(meter, values)[::-1],
    "round": _round,
    "sorted": _sorted,
    "str": text_of,
    "sum": lambda meter, values, start=0: _fold(meter, add, values, start),
    "tuple": lambda meter, values="": items_of(meter, values),
    "unique": lambda meter, values: [item for item, _ in itertools.groupby(_sorted(meter, values))],
    "zip": _zip,
    **{name: _numeric(getattr(math, name), 2) for name in _MATH},
}
BUILTINS: dict[str, Any] = {name: Builtin(name, function) for name, function in _FUNCTIONS.items()} | {"pi": math.pi}


def _text_method(name: str) -> Callable[..., Any]:
    """One whose result is no more than a few times as large as the text."""

    def apply(meter: Meter, text: str, /, *arguments: Any) -> Any:
        meter.spend(len(text))
        pay_search(meter, text, arguments[0] if arguments else None)
        result = getattr(text, name)(*arguments)
        return list(result) if type(result) is tuple else result

    return apply


def _replace(meter: Meter, text: str, old: Any, new: Any, count: Any = -1, /) -> str:
    pay_search(meter, text, old)
    meter.spend(text.count(old) * (CHARACTERS + len(new)) // CHARACTERS)
    return text.replace(old, new, count)


def join(meter: Meter, separator: str, values: Any, /) -> str:
    parts = items_of(meter, values)
    if not all(type(part) is str for part in parts):
        raise Fault("join() takes only text: use str()")
    meter.spend((sum(map(len, parts)) + len(separator) * len(parts)) // CHARACTERS)
    return separator.join(parts)


def _count(meter: Meter, items: list[Any], sought: Any, /) -> int:
    pay_search(meter, items, sought)
    return items.count(sought)


def _index(meter: Meter, items: list[Any], sought: Any, /) -> int:
    # Python's own error would write out the sought value, which may be vast.
    if not _count(meter, items, sought):
        raise Fault("index() did not find the item in the list")
    return items.index(sought)


_TEXT = ["count", "endswith", "find", "index", "isalpha", "isdigit", "islower", "isupper", "lower", "lstrip"]
_TEXT += ["partition", "rstrip", "split", "startswith", "strip", "title", "upper"]
_Table = dict[str, Callable[..., Any]]
_OF_TEXT: _Table = {"join": join, "replace": _replace, **{name: _text_method(name) for name in _TEXT}}
_OF_LISTS: _Table = {"count": _count, "index": _index}
_OF_RECORDS: _Table = {
    "get": lambda meter, record, key, default=None: record.get(key, default) if type(key) is str else default,
    "items": lambda meter, record: [[key, record[key]] for key in items_of(meter, record, 2 * PAIR_COST)],
    "keys": lambda meter, record: items_of(meter, record),
    "values": lambda meter, record: [record[key] for key in items_of(meter, record)],
}
_METHODS: dict[type, _Table] = {str: _OF_TEXT, list: _OF_LISTS, dict: _OF_RECORDS}


def _method(name: str) -> Builtin:
    by_kind = {kind: Builtin(name, methods[name]) for kind, methods in _METHODS.items() if name in methods}

    def apply(meter: Meter, /, *arguments: Any) -> Any:
        if (method := by_kind.get(type(arguments[0]))) is None:
            raise Fault(f"{kind_of(arguments[0])} has no method {name}()")
        return method.call(meter, list(arguments))

    return Builtin(name, apply)


METHODS = {name: _method(name) for methods in _METHODS.values() for name in methods}
