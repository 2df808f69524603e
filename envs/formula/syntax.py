"""From a file's text to its top-level definitions, and back to one normal text."""

import ast
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.errors import shown
from .errors import FormulaError, Place

MAX_SOURCE = 32_768  # characters
MAX_COMMAS = 5000  # a longer list could not be compiled, and is cheaper to refuse before it is parsed
MAX_BRACES = 1000  # Python 3.11 parses an f-string in time that grows with its fields times the text's length
Statement = ast.FunctionDef | ast.Assign

_ADVICE: list[tuple[tuple[type, ...], str]] = [
    ((ast.Import, ast.ImportFrom), "a formula cannot import: sqrt, log, floor and the like are built in"),
    ((ast.For, ast.While), "loops are not allowed: use a comprehension, reduce() or recursion"),
    ((ast.AugAssign, ast.NamedExpr, ast.AnnAssign, ast.Assign), "the only assignment is a plain `name = value`"),
    ((ast.Global, ast.Nonlocal, ast.Delete), "a formula cannot change anything outside its own call"),
    ((ast.Set, ast.SetComp), "values are JSON, which has no sets: use a list, and unique()"),
    ((ast.Expr,), "a value that is not used does nothing, since formulas have no effects"),
    ((ast.Attribute,), "a field's name cannot start with an underscore"),
    ((ast.FormattedValue,), "an f-string takes no !r, !s, !a or ="),
]


def refusal(node: ast.AST) -> str:
    """Why a piece of syntax is not in the language."""
    kind = type(getattr(node, "op", node)).__name__
    return next((advice for kinds, advice in _ADVICE if isinstance(node, kinds)), f"{kind} syntax is not allowed here")


def is_comment(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def read(file: str) -> str:
    try:
        if (path := Path(os.path.expanduser(file))).exists() and not path.is_file():
            raise ValueError("it is not a regular file")
        with path.open(encoding="utf-8-sig") as stream:
            return stream.read(MAX_SOURCE + 1)
    except (OSError, ValueError) as error:
        raise FormulaError(f"Cannot read the formula {shown(file)}: {getattr(error, 'strerror', error)}.") from error


def parse(text: str, file: str) -> list[ast.stmt]:
    if len(text) > MAX_SOURCE or text.count(",") > MAX_COMMAS or text.count("{") > MAX_BRACES:
        limits = f"{MAX_SOURCE:,} characters, {MAX_COMMAS:,} commas and {MAX_BRACES:,} opening braces"
        raise FormulaError(f"{file}: a formula may have {limits}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # the caller's filters must not decide what parses
            return ast.parse(text.removeprefix("\ufeff")).body
    except SyntaxError as error:
        raise Place(file, error.lineno or 1, "").error(error.msg) from None
    except (RecursionError, MemoryError):
        raise FormulaError(f"{file}: the syntax nests too deeply.") from None
    except ValueError as error:
        raise FormulaError(f"{file}: {error}.") from None


def assignment(name: str, value: ast.expr, line: int) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=line)


def _named(node: ast.stmt, file: str) -> Iterator[tuple[str, Statement]]:
    match node:
        case ast.FunctionDef():
            yield node.name, node
        case ast.Assign(targets=[ast.Name(id=name)]):
            yield name, node
        case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)) if len(names) == len(values):
            for target, value in zip(names, values, strict=True):
                yield from _named(ast.Assign([target], value, lineno=node.lineno), file)
        case _ if not is_comment(node):
            raise Place(file, node.lineno, "").error(refusal(node))


def definitions(text: str, file: str) -> dict[str, Statement]:
    found: dict[str, Statement] = {}
    for node in parse(text, file):
        for name, statement in _named(node, file):
            if name in found:
                raise Place(file, node.lineno, name).error(f"it is already defined on line {found[name].lineno}")
            found[name] = statement
    return found


def normal_text(statements: Iterable[Statement], file: str) -> str:
    """One text for these definitions, whatever their comments and layout. It is checked to parse again."""
    try:
        text = "\n".join(map(ast.unparse, statements)) + "\n"
    except (ValueError, RecursionError) as error:
        raise FormulaError(f"{file}: the program cannot be written out: {error}.") from None
    parse(text, f"{file}, once normalised")
    return text
