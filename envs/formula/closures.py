"""What compiled formulas are made of: each function here builds the closure that evaluates one kind of syntax.

A closure takes a frame, which is a list: the meter, the enclosing frame, and then the local variables. A block pays
for all of its syntax on entry, so the closures pay only for what depends on the size of values.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..core.errors import listing, shown
from .errors import FAULTS, Fault, Place
from .library import CALL_COST, unpacked
from .operators import Operator, missing
from .values import MAX_FRAMES, OUT_OF_FUEL, TOO_DEEP, Function, Meter, items_of, key_of, kind_of, record_of

Frame = list[Any]
Code = Callable[[Frame], Any]
Store = Callable[[Frame, Any], None]
METER, OUTER, LOCALS = range(3)
UNSET: Any = object()  # a variable with no value yet, and the result of a statement that does not return


class Routine(NamedTuple):
    """A compiled `def` or `lambda`."""

    name: str
    parameters: list[str]
    spare: list[Any]  # an UNSET for each other local variable
    body: Code
    reads: set[str]  # the local variables that the body uses


class Closure(Function):
    __slots__ = ("defaults", "outer", "routine")

    def __init__(self, routine: Routine, defaults: list[Any], outer: Frame) -> None:
        self.routine, self.defaults, self.outer = routine, defaults, outer

    def call(self, meter: Meter, arguments: list[Any], keywords: dict[str, Any] | None = None) -> Any:
        _, parameters, spare, body, _ = self.routine
        if keywords or len(arguments) != len(parameters):
            arguments = self._bound(meter, arguments, keywords or {})
        result = body([meter, self.outer, *arguments, *spare])
        return None if result is UNSET else result

    def _bound(self, meter: Meter, arguments: list[Any], keywords: dict[str, Any]) -> list[Any]:
        names = self.routine.parameters
        meter.spend(2 * CALL_COST + 2 * len(names))
        rest = names[len(arguments) :]
        given = dict(zip(reversed(names), reversed(self.defaults), strict=False)) | keywords
        if len(arguments) > len(names) or not keywords.keys() <= set(rest) <= given.keys():
            found = f"{len(arguments)} arguments" + (f" and {listing(keywords)}" if keywords else "")
            raise Fault(f"{self.routine.name}({', '.join(names)}) cannot take {found}")
        return [*arguments, *(given[name] for name in rest)]


class Definition:
    """A top-level name. It is evaluated once, when the program is loaded."""

    code: Code
    place: Place

    def __init__(self) -> None:
        self.value, self._started = UNSET, False

    def evaluate(self, meter: Meter, frames: int) -> Any:
        if self.value is UNSET:
            meter.frames += frames
            if self._started or meter.frames > MAX_FRAMES:
                raise self.place.error(
                    "its value depends on itself" if self._started else "definitions nest too deeply"
                )
            self._started = True
            self.value = self.code([meter, None])
            meter.frames -= frames
        return self.value


def constant(value: Any) -> Code:
    return lambda frame: value


def defined(definition: Definition, frames: int) -> Code:
    return lambda frame: definition.evaluate(frame[METER], frames) if definition.value is UNSET else definition.value


def variable(name: str, hops: int, slot: int, is_set: bool, place: Place) -> Code:
    if is_set and hops < 2:
        return (lambda frame: frame[OUTER][slot]) if hops else (lambda frame: frame[slot])

    def run(frame: Frame) -> Any:
        for _ in range(hops):
            frame = frame[OUTER]
        if frame[slot] is UNSET:
            raise place.error(f"{shown(name)} is used before it has a value")
        return frame[slot]

    return run


def unary(function: Callable[[Any], Any], operand: Code, place: Place) -> Code:
    def run(frame: Frame) -> Any:
        try:
            return function(operand(frame))
        except FAULTS as error:
            raise place.error(error) from None

    return run


def binary(function: Operator, left: Code, right: Code, place: Place) -> Code:
    def run(frame: Frame) -> Any:
        try:
            return function(frame[METER], left(frame), right(frame))
        except FAULTS as error:
            raise place.error(error) from None

    return run


def chain(first: Code, links: Sequence[tuple[Operator, Code]], place: Place) -> Code:
    def run(frame: Frame) -> Any:
        left = first(frame)
        try:
            for compare, code in links:
                if not compare(frame[METER], left, left := code(frame)):
                    return False
        except FAULTS as error:
            raise place.error(error) from None
        return True

    return run


def logic(operands: Sequence[Code], stops_at: bool) -> Code:
    def run(frame: Frame) -> Any:
        for operand in operands:
            if bool(value := operand(frame)) is stops_at:
                break
        return value

    return run


def choice(test: Code, then: Code, otherwise: Code) -> Code:
    return lambda frame: then(frame) if test(frame) else otherwise(frame)


def item(within: Code, key: Code, place: Place) -> Code:
    def run(frame: Frame) -> Any:
        container, at = within(frame), key(frame)
        try:
            return container[at]
        except FAULTS:
            raise place.error(missing(container, at)) from None

    return run


def sequence(parts: Sequence[tuple[bool, Code]], place: Place) -> Code:
    """`parts` are (whether it is starred, its code)."""

    def run(frame: Frame) -> Any:
        items = []
        try:
            for starred, code in parts:
                if starred:
                    items += items_of(frame[METER], code(frame))
                else:
                    items.append(code(frame))
        except Fault as error:
            raise place.error(error) from None
        return items

    return run


def record(parts: Sequence[tuple[Code | None, Code]], place: Place) -> Code:
    """A part without a key is `**record`. Only such a part may repeat a key."""

    def run(frame: Frame) -> Any:
        fields: dict[str, Any] = {}
        written = []
        try:
            for key, code in parts:
                if key is not None:
                    written.append(pair := (key(frame), code(frame)))
                    fields[key_of(pair[0])] = pair[1]
                elif type(other := code(frame)) is dict:
                    frame[METER].spend(len(other))
                    fields |= other
                else:
                    raise Fault(f"** needs a record, not {kind_of(other)}")
            record_of(written)
        except Fault as error:
            raise place.error(error) from None
        return fields

    return run


def call(callee: Code, positional: Code, named: Code | None, frames: int, place: Place) -> Code:
    def run(frame: Frame) -> Any:
        meter, function, arguments, keywords = frame[METER], callee(frame), positional(frame), named and named(frame)
        meter.frames += frames
        try:
            if meter.frames > MAX_FRAMES:
                raise Fault(TOO_DEEP)
            if not isinstance(function, Function):
                raise Fault(f"cannot call {kind_of(function)}")
            result = function.call(meter, arguments, keywords)
        except FAULTS as error:
            raise place.error(error) from None
        meter.frames -= frames
        return result

    return run


def function(routine: Routine, defaults: Code) -> Code:
    return lambda frame: Closure(routine, defaults(frame), frame)


def store(slot: int) -> Store:
    def run(frame: Frame, value: Any) -> None:
        frame[slot] = value

    return run


def unpack(targets: Sequence[Store], place: Place) -> Store:
    def run(frame: Frame, value: Any) -> None:
        try:
            items = unpacked(frame[METER], value, len(targets))
        except Fault as error:
            raise place.error(error) from None
        for at, target in enumerate(targets):
            target(frame, items[at])

    return run


def assignment(target: Store, value: Code) -> Code:
    def run(frame: Frame) -> Any:
        target(frame, value(frame))
        return UNSET

    return run


def block(statements: Sequence[Code], cost: int, place: Place) -> Code:
    def run(frame: Frame) -> Any:
        meter = frame[METER]
        if cost > meter.fuel:
            raise place.error(OUT_OF_FUEL)
        meter.fuel -= cost
        for statement in statements:
            if (result := statement(frame)) is not UNSET:
                return result
        return UNSET

    return run


class Loop(NamedTuple):
    """One `for` of a comprehension."""

    source: Code
    target: Store
    test: Code | None
    cost: int  # for each item


def comprehension(loops: Sequence[Loop], element: Code, slots: int, place: Place) -> Code:
    """As in Python, the first source is evaluated outside the comprehension's own frame."""

    def fill(found: list[Any], frame: Frame, level: int, source: Any) -> None:
        _, target, test, cost = loops[level]
        is_last = level + 1 == len(loops)
        for value in items_of(frame[METER], source, cost):
            target(frame, value)
            if test is None or test(frame):
                if is_last:
                    found.append(element(frame))
                else:
                    fill(found, frame, level + 1, loops[level + 1].source(frame))

    def run(frame: Frame) -> Any:
        found: list[Any] = []
        try:
            fill(found, [frame[METER], frame, *[UNSET] * slots], 0, loops[0].source(frame))
        except Fault as error:
            raise place.error(error) from None
        return found

    return run
