"""Operators, indexing and formatting. Each takes the meter, and pays by the size of its operands before it works."""

import ast
import itertools
import operator
import re
from collections.abc import Callable
from typing import Any

from ..core.errors import listing, shown
from .errors import Fault
from .values import CHARACTERS, MAX_BITS, NUMBERS, TOO_LARGE, Meter, kind_of, number, weigh

Operator = Callable[[Meter, Any, Any], Any]
_FORMAT = re.compile(r"(.?[<>=^])?[+ -]?0?[0-9]{0,3}[,_]?(\.[0-9]{1,2})?[bdeEfFgGosxX%]?")


def _size(value: Any) -> int:
    return len(value) // CHARACTERS + 1 if type(value) is str else len(value)


def _arithmetic(symbol: str, function: Callable[[Any, Any], Any]) -> Operator:
    def apply(meter: Meter, left: Any, right: Any) -> Any:
        if type(left) in NUMBERS and type(right) in NUMBERS:
            return number(function(left, right))
        raise Fault(f"{symbol} cannot take {kind_of(left)} and {kind_of(right)}")

    return apply


def _power(base: Any, exponent: Any) -> Any:
    if type(base) is int and type(exponent) is int and (abs(base).bit_length() - 1) * exponent > MAX_BITS > -exponent:
        raise Fault(TOO_LARGE)
    return base**exponent


def _shift(value: Any, places: Any) -> Any:
    if value and places > MAX_BITS:
        raise Fault(TOO_LARGE)
    return value << places


_sum, _product = _arithmetic("+", operator.add), _arithmetic("*", operator.mul)
_raised, _either = _arithmetic("**", _power), _arithmetic("|", operator.or_)


def add(meter: Meter, left: Any, right: Any) -> Any:
    if type(left) is type(right) and type(left) in (str, list):
        meter.spend(_size(left) + _size(right))
        return left + right
    return _sum(meter, left, right)


def multiply(meter: Meter, left: Any, right: Any) -> Any:
    sequence, times = (right, left) if type(left) in NUMBERS else (left, right)
    if type(sequence) in (str, list) and type(times) in (int, bool):
        meter.spend(len(sequence) * max(times, 0) // (CHARACTERS if type(sequence) is str else 1))
        return sequence * times
    return _product(meter, left, right)


def power(meter: Meter, base: Any, exponent: Any) -> Any:
    meter.spend(20)
    return _raised(meter, base, exponent)


def _union(meter: Meter, left: Any, right: Any) -> Any:
    if type(left) is type(right) is dict:
        meter.spend(len(left) + len(right))
        return left | right
    return _either(meter, left, right)


def _comparison(function: Callable[[Any, Any], Any]) -> Operator:
    def compare(meter: Meter, left: Any, right: Any) -> Any:
        kind = type(left)
        if kind is type(right) and kind not in NUMBERS and left is not None:
            if kind is not str:
                weigh(meter, left if kind not in (list, dict) or len(left) <= len(right) else right)
            elif len(left) > CHARACTERS:
                meter.spend(len(left) // CHARACTERS)
        return function(left, right)

    return compare


def pay_search(meter: Meter, within: Any, sought: Any) -> None:
    """Pay for looking through text or a list."""
    if type(within) is str:
        meter.spend(_size(within) * (1 + len(sought) // CHARACTERS if type(sought) is str else 1))
    elif type(sought) in NUMBERS or sought is None:
        meter.spend(len(within))
    elif type(sought) is str:
        meter.spend(len(within) * _size(sought))
    else:
        weigh(meter, within)


def _contains(meter: Meter, sought: Any, within: Any) -> bool:
    if type(within) is dict:
        return type(sought) is str and sought in within
    if type(within) not in (str, list):
        raise Fault(f"`in` needs a list, a record or text, not {kind_of(within)}")
    pay_search(meter, within, sought)
    return sought in within


def missing(within: Any, key: Any) -> str:
    """Why `within[key]` failed."""
    written = shown(key) if type(key) in (str, *NUMBERS) else kind_of(key)
    if type(within) is dict and type(key) is str:
        return f"the record has no key {written}. Its keys: {listing(map(shown, itertools.islice(within, 20)))}"
    if type(within) is dict:
        return f"a record's keys are text, not {kind_of(key)}: use str()"
    if type(within) in (list, str) and type(key) is int:
        return f"the index {written} is outside {kind_of(within)} of length {len(within)}"
    return f"cannot index {kind_of(within)} with {written}"


def cut(meter: Meter, within: Any, bounds: list[Any]) -> Any:
    if type(within) not in (str, list):
        raise Fault(f"cannot slice {kind_of(within)}")
    part = slice(*bounds)
    meter.spend(4 + len(range(len(within))[part]) // (CHARACTERS if type(within) is str else 1))
    return within[part]


def text_of(meter: Meter, value: Any = "") -> str:
    if type(value) is str:
        return value
    weigh(meter, value, written=True)
    text = str(value)
    meter.spend(_size(text))
    return text


def formatted(meter: Meter, value: Any, form: str) -> str:
    if not form:
        return text_of(meter, value)
    if len(form) > 16 or not _FORMAT.fullmatch(form) or type(value) not in (str, *NUMBERS):
        raise Fault(f"cannot format {kind_of(value)} with {shown(form)}")
    meter.spend(150 + (_size(value) if type(value) is str else 0))  # the widest result has about 1,000 characters
    return format(value, form)


OPERATORS: dict[type[ast.AST], Operator] = {
    ast.Add: add,
    ast.Sub: _arithmetic("-", operator.sub),
    ast.Mult: multiply,
    ast.Div: _arithmetic("/", operator.truediv),
    ast.FloorDiv: _arithmetic("//", operator.floordiv),
    ast.Mod: _arithmetic("%", operator.mod),
    ast.Pow: power,
    ast.LShift: _arithmetic("<<", _shift),
    ast.RShift: _arithmetic(">>", operator.rshift),
    ast.BitAnd: _arithmetic("&", operator.and_),
    ast.BitXor: _arithmetic("^", operator.xor),
    ast.BitOr: _union,
    ast.Eq: _comparison(operator.eq),
    ast.NotEq: _comparison(operator.ne),
    ast.Lt: _comparison(operator.lt),
    ast.LtE: _comparison(operator.le),
    ast.Gt: _comparison(operator.gt),
    ast.GtE: _comparison(operator.ge),
    ast.In: _contains,
    ast.NotIn: lambda meter, sought, within: not _contains(meter, sought, within),
    ast.Is: lambda meter, left, right: left is right,
    ast.IsNot: lambda meter, left, right: left is not right,
}
UNARY: dict[type[ast.AST], Callable[[Any], Any]] = {
    ast.Not: operator.not_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: lambda value: number(~value),
}
