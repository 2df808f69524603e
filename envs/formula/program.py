"""A compiled closure of definitions, and the ways to load one."""

import ast
import functools
import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..core.errors import SpecError, listing, shown, unknown
from ..core.labels import identity_of, label_of
from ..core.parameters import Parameter
from . import syntax
from .closures import Closure
from .compiler import Compiler
from .errors import FAULTS, FormulaError
from .values import FUEL, Function, Meter, from_json, weigh

PARAMETERS = {
    "file": Parameter(str, "", "A .formula file. It is read once, and `source` takes its place.", local=True),
    "source": Parameter(str, doc="The program's text, unless `file` is given."),
}
_CONSTANT = Parameter((bool, int, float, str, list))


class Program:
    """The `required` definitions, the `optional` ones that the text has, and all that they use. It never changes."""

    def __init__(
        self,
        text: str,
        file: str,
        required: Sequence[str],
        optional: Sequence[str],
        constants: Sequence[tuple[str, str]],
    ) -> None:
        statements = syntax.definitions(text, file)
        if absent := [name for name in required if name not in statements]:
            raise FormulaError(
                f"{file} must define {listing(absent)}. It defines {listing(map(shown, statements), 12)}."
            )
        settable = [name for name, statement in statements.items() if isinstance(statement, ast.Assign)]
        for name, value in constants:
            if name not in settable:
                raise unknown("formula parameter", name, [*PARAMETERS, *settable])
            statements |= syntax.definitions(f"{name} = {value}", f"The parameter {name}")
        roots = [*required, *(name for name in optional if name in statements)]
        self._definitions = dict(sorted(Compiler(statements, roots, file).definitions.items()))
        if unused := [name for name, _ in constants if name not in self._definitions]:
            raise FormulaError(f"{file}: setting {listing(unused)} would change nothing, since nothing uses it.")
        self.statements = {name: statements[name] for name in self._definitions}
        self.source = syntax.normal_text(self.statements.values(), file)
        self.identity, self.label = identity_of(self.source), label_of(self.source)
        self._evaluate()

    def _evaluate(self) -> None:
        """All the constants share one call's fuel."""
        meter = Meter()
        for definition in self._definitions.values():
            try:
                definition.evaluate(meter, 0)
            except FAULTS as cause:
                raise _spent(definition.place.error(cause), meter) from None

    def __contains__(self, name: str) -> bool:
        return name in self._definitions

    def error(self, name: str, cause: Exception | str) -> FormulaError:
        return self._definitions[name].place.error(cause)

    def uses(self, name: str, parameters: Sequence[str]) -> list[bool]:
        """Require a function that takes these arguments, and tell which of them it reads."""
        function = self._definitions[name].value
        own = function.routine.parameters if isinstance(function, Closure) else None
        if own is None or not len(own) - len(function.defaults) <= len(parameters) <= len(own):
            raise self.error(name, f"it must be a function of ({', '.join(parameters)})")
        return [each in function.routine.reads for each in own[: len(parameters)]]

    def call(self, name: str, *arguments: Any, meter: Meter | None = None) -> Any:
        """A function's result, or a constant's value. It may share parts with others, so it must not be changed."""
        meter, result = meter or Meter(), self._definitions[name].value
        try:
            if arguments or isinstance(result, Closure):
                if not isinstance(result, Function):
                    raise TypeError("it is not a function")
                result = result.call(meter, list(arguments))
            if type(result) is not str or len(result) > 100:
                weigh(meter, result, written=True)
        except FAULTS as cause:
            raise _spent(self.error(name, cause), meter) from None
        return result


def _spent(error: FormulaError, meter: Meter) -> FormulaError:
    error.fuel = FUEL - meter.fuel
    return error.with_traceback(None)  # the frames would keep a runaway's values alive


_compiled = functools.lru_cache(maxsize=32)(Program)


def load_program(parameters: Mapping[str, Any], required: Sequence[str], optional: Sequence[str] = ()) -> Program:
    """The program of a `formula(...)` spec. Parameters other than `file` and `source` replace its constants."""
    given = {key: PARAMETERS.get(key, _CONSTANT).check(f"formula's {key}", value) for key, value in parameters.items()}
    file, source = given.pop("file", ""), given.pop("source", None)
    if bool(file) == (source is not None):
        raise SpecError("formula needs either the parameter 'file', as in formula(file=nim.formula), or 'source'.")
    constants = tuple(sorted((name, repr(value)) for name, value in given.items()))
    text = syntax.read(file) if file else source
    return _compiled(text, file or "<source>", tuple(required), tuple(optional), constants)


class Formula:
    """One named definition with its closure. Call it with JSON values; a constant takes none."""

    def __init__(self, program: Program, name: str) -> None:
        self._program, self.name = program, name
        self.source, self.identity, self.closure = program.source, program.identity, list(program.statements)

    def __call__(self, *arguments: Any) -> Any:
        try:
            values = from_json(json.dumps(arguments))
        except FAULTS as error:
            raise FormulaError(f"The arguments of {shown(self.name)} must be JSON values: {error}.") from None
        return json.loads(json.dumps(self._program.call(self.name, *values)))


def load_formula(name: str, /, **parameters: Any) -> Formula:
    """The definition `name`, from `file=` or `source=`. Other keywords replace constants."""
    return Formula(load_program(parameters, [Parameter(str).check("A formula's name", name)]), name)
