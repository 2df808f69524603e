"""From syntax to closures. Whatever has no rule here is refused before anything runs."""

import ast
import contextlib
import difflib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..core.errors import listing, shown
from . import closures
from .closures import LOCALS, UNSET, Code, Definition, Loop, Routine, Store
from .errors import Fault, FormulaError, Place
from .library import BUILTINS, CALL_COST, METHODS, join
from .operators import OPERATORS, UNARY, cut, formatted
from .syntax import Statement, is_comment, refusal
from .values import number, record_of

MAX_NESTING, MAX_NODES = 120, 5000  # nesting counts Python's frames: one for most syntax, two for brackets and calls


class _Scope(NamedTuple):
    slots: dict[str, int]
    always_set: set[str]
    reads: set[str]


def _names_in(target: ast.expr) -> list[str]:
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]


def _assigned(body: Sequence[ast.stmt]) -> list[str]:
    names, pending = [], list(body)
    for statement in pending:
        if isinstance(statement, ast.If):
            pending += statement.body + statement.orelse
        elif isinstance(statement, ast.FunctionDef):
            names.append(statement.name)
        elif isinstance(statement, ast.Assign):
            names += _names_in(statement.targets[0])
    return names


class Compiler:
    """Compiles some definitions and those that they reach. It drops their docstrings and annotations on the way."""

    def __init__(self, statements: Mapping[str, Statement], roots: Sequence[str], file: str) -> None:
        self._statements, self._file = statements, file
        self._scopes: list[_Scope] = []
        self._frames = self._nesting = self._cost = self._nodes = 0  # `_frames` counts from the start of a function
        self.definitions = {name: Definition() for name in roots}
        self._pending = list(roots)
        while self._pending:
            self._name = self._pending.pop()
            definition, node = self.definitions[self._name], statements[self._name]
            definition.place, self._cost = self._at(node), 0
            code = self._function(node) if isinstance(node, ast.FunctionDef) else self._expression(node.value)
            definition.code = closures.block([code], self._cost, definition.place)

    def _at(self, node: ast.stmt | ast.expr) -> Place:
        return Place(self._file, node.lineno, self._name)

    def _refuse(self, node: ast.stmt | ast.expr, cause: str = "") -> FormulaError:
        return self._at(node).error(cause or refusal(node))

    @contextlib.contextmanager
    def _inside(self, node: ast.stmt | ast.expr, frames: int) -> Iterator[None]:
        self._frames, self._nesting = self._frames + frames, self._nesting + frames
        if self._nesting > MAX_NESTING:
            raise self._refuse(node, "the syntax nests too deeply: give some of its parts names")
        yield
        self._frames, self._nesting = self._frames - frames, self._nesting - frames

    @contextlib.contextmanager
    def _scope(self, always_set: list[str], others: list[str]) -> Iterator[_Scope]:
        slots = {name: slot for slot, name in enumerate(dict.fromkeys(always_set + others), LOCALS)}
        self._scopes.append(_Scope(slots, set(always_set), set()))
        yield self._scopes[-1]
        self._scopes.pop()

    # Functions and statements.

    def _function(self, node: ast.FunctionDef | ast.Lambda) -> Code:
        given, names = node.args, [each.arg for each in node.args.args]
        if given.posonlyargs or given.vararg or given.kwonlyargs or given.kwarg or len(set(names)) < len(names):
            raise self._refuse(node, "a function takes plain, distinct parameters, with or without defaults")
        if getattr(node, "decorator_list", None) or getattr(node, "type_params", None):
            raise self._refuse(node, "decorators and type parameters are not allowed")
        for each in given.args:
            each.annotation = None
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        body: Any = node.body if isinstance(node.body, list) else [ast.copy_location(ast.Return(node.body), node)]
        defaults = self._sequence(node, given.defaults)
        self._cost += CALL_COST
        outer_frames, self._frames = self._frames, 0
        with self._scope(names, _assigned(body)) as scope:
            code = self._block(node, body, CALL_COST + len(scope.slots))
        self._frames, spare = outer_frames, [UNSET] * (len(scope.slots) - len(names))
        return closures.function(Routine(getattr(node, "name", "lambda"), names, spare, code, scope.reads), defaults)

    def _block(self, owner: ast.stmt | ast.expr, body: list[ast.stmt], cost: int = 1) -> Code:
        body[:] = [statement for statement in body if not is_comment(statement)]
        if not body:
            raise self._refuse(owner, "a block needs a statement")
        outer_cost, self._cost = self._cost, cost
        with self._inside(owner, 1):
            statements = [self._statement(statement) for statement in body]
        cost, self._cost = self._cost, outer_cost
        return closures.block(statements, cost, self._at(owner))

    def _statement(self, node: ast.stmt) -> Code:
        self._cost += 1
        if isinstance(node, ast.Return):
            return self._expression(node.value) if node.value else closures.constant(None)
        with self._inside(node, 1):
            match node:
                case ast.Assign(targets=[target]):
                    return closures.assignment(self._target(target), self._expression(node.value))
                case ast.FunctionDef():
                    return closures.assignment(closures.store(self._scopes[-1].slots[node.name]), self._function(node))
                case ast.If():
                    test, then = self._expression(node.test), self._block(node, node.body)
                    otherwise = self._block(node, node.orelse) if node.orelse else closures.constant(UNSET)
                    return closures.choice(test, then, otherwise)
        raise self._refuse(node)

    def _target(self, node: ast.expr) -> Store:
        self._cost += 2
        if isinstance(node, ast.Name):
            return closures.store(self._scopes[-1].slots[node.id])
        if not isinstance(node, ast.Tuple | ast.List):
            raise self._refuse(node, "only names can be assigned, since values never change: see put() and {**a, ...}")
        with self._inside(node, 2):
            return closures.unpack([self._target(each) for each in node.elts], self._at(node))

    # Expressions.

    def _expression(self, node: ast.expr) -> Code:
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise self._refuse(node, f"a program may have {MAX_NODES:,} expressions")
        self._cost += 1 if isinstance(node, ast.Constant | ast.Name) else 2
        with self._inside(node, 1):
            return self._rule(node, self._at(node))

    def _rule(self, node: ast.expr, place: Place) -> Code:
        compiled = self._expression
        match node:
            case ast.Constant():
                return closures.constant(self._literal(node))
            case ast.Name():
                return self._lookup(node)
            case ast.List() | ast.Tuple():
                return self._sequence(node, node.elts)
            case ast.Dict():
                self._cost += 2 + 3 * len(node.keys)
                pairs = zip(node.keys, node.values, strict=True)
                parts = [(compiled(key) if key else None, compiled(value)) for key, value in pairs]
                return closures.record(parts, place)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float()) as operand):
                return closures.constant(-self._literal(operand))
            case ast.UnaryOp():
                return closures.unary(UNARY[type(node.op)], compiled(node.operand), place)
            case ast.BinOp() if type(node.op) in OPERATORS:
                self._cost += 1
                return closures.binary(OPERATORS[type(node.op)], compiled(node.left), compiled(node.right), place)
            case ast.BoolOp():
                return closures.logic([compiled(each) for each in node.values], isinstance(node.op, ast.Or))
            case ast.Compare():
                return self._comparison(node)
            case ast.IfExp():
                return closures.choice(compiled(node.test), compiled(node.body), compiled(node.orelse))
            case ast.Attribute() if not node.attr.startswith("_"):
                return closures.item(compiled(node.value), closures.constant(node.attr), place)
            case ast.Subscript(slice=ast.Slice() as part):
                ends = [each or ast.Constant(None, lineno=node.lineno) for each in (part.lower, part.upper, part.step)]
                return closures.binary(cut, compiled(node.value), self._sequence(node, ends), place)
            case ast.Subscript():
                return closures.item(compiled(node.value), compiled(node.slice), place)
            case ast.Call():
                return self._call(node)
            case ast.Lambda():
                with self._inside(node, 1):
                    return self._function(node)
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node, node.elt)
            case ast.DictComp():
                pair = ast.copy_location(ast.List([node.key, node.value], ast.Load()), node)
                return closures.unary(record_of, self._comprehension(node, pair), place)
            case ast.JoinedStr():
                return closures.binary(join, closures.constant(""), self._sequence(node, node.values), place)
            case ast.FormattedValue(conversion=-1):
                form = compiled(node.format_spec) if node.format_spec else closures.constant("")
                return closures.binary(formatted, compiled(node.value), form, place)
        raise self._refuse(node)

    def _literal(self, node: ast.Constant) -> Any:
        value = node.value
        node.kind = None
        try:
            if isinstance(value, str):
                value.encode()
            elif isinstance(value, int | float):
                number(value)
            elif value is not None:
                raise Fault("values are JSON: None, truth values, numbers, text, lists and records")
        except ValueError as error:
            raise self._at(node).error(error) from None
        return value

    def _lookup(self, node: ast.Name) -> Code:
        name = node.id
        for hops, scope in enumerate(reversed(self._scopes)):
            if name in scope.slots:
                scope.reads.add(name)
                self._cost += 1 + hops // 2 if hops > 1 else 0
                return closures.variable(name, hops, scope.slots[name], name in scope.always_set, self._at(node))
        if name in self._statements:
            if name not in self.definitions:
                self.definitions[name] = Definition()
                self._pending.append(name)
            return closures.defined(self.definitions[name], self._frames + 2)
        if name in BUILTINS:
            return closures.constant(BUILTINS[name])
        known = [*(each for scope in self._scopes for each in scope.slots), *self._statements, *BUILTINS]
        close = difflib.get_close_matches(name[:40], [each[:40] for each in known[-500:]], n=1)
        raise self._refuse(node, f"unknown name {shown(name)}" + "".join(f" (did you mean {c!r}?)" for c in close))

    def _sequence(self, owner: ast.stmt | ast.expr, nodes: Sequence[ast.expr]) -> Code:
        self._cost += 2
        with self._inside(owner, 1):
            parts = [
                (True, self._expression(node.value))
                if isinstance(node, ast.Starred)
                else (False, self._expression(node))
                for node in nodes
            ]
        return closures.sequence(parts, self._at(owner))

    def _comparison(self, node: ast.Compare) -> Code:
        first, links = self._expression(node.left), []
        for operator, right in zip(node.ops, node.comparators, strict=True):
            is_singleton = isinstance(right, ast.Constant) and (right.value is None or isinstance(right.value, bool))
            if isinstance(operator, ast.Is | ast.IsNot) and not is_singleton:
                raise self._refuse(node, "`is` is only for None, True and False: use ==")
            self._cost += 2
            links.append((OPERATORS[type(operator)], self._expression(right)))
        if len(links) == 1:
            return closures.binary(links[0][0], first, links[0][1], self._at(node))
        return closures.chain(first, links, self._at(node))

    def _call(self, node: ast.Call) -> Code:
        arguments, place = node.args, self._at(node)
        if isinstance(node.func, ast.Attribute):
            if node.func.attr not in METHODS:
                self._expression(node.func.value)  # an unknown `math` or `os` is the better cause
                raise self._refuse(node, f"unknown method {shown(node.func.attr)}. Allowed: {listing(sorted(METHODS))}")
            callee, arguments = closures.constant(METHODS[node.func.attr]), [node.func.value, *arguments]
        else:
            callee = self._expression(node.func)
        positional, named = self._sequence(node, arguments), None
        if node.keywords:
            keys: Any = [each.arg and ast.Constant(each.arg, lineno=node.lineno) for each in node.keywords]
            named = self._expression(ast.Dict(keys, [each.value for each in node.keywords], lineno=node.lineno))
        return closures.call(callee, positional, named, self._frames + 1, place)

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp, element: ast.expr) -> Code:
        clauses, loops = node.generators, []
        names = [name for clause in clauses for name in _names_in(clause.target)]
        with self._inside(node, 1 + len(clauses)):
            source = self._expression(clauses[0].iter)
            outer_cost = self._cost + 2 * CALL_COST + len(names)
            sure = _names_in(clauses[0].target)
            with self._scope(sure, names) as scope:
                for clause, following in zip(clauses, [*(each.iter for each in clauses[1:]), element], strict=True):
                    if clause.is_async:
                        raise self._refuse(node, "async is not allowed")
                    self._cost = 0 if following is element else CALL_COST
                    target, tests = self._target(clause.target), [self._expression(test) for test in clause.ifs]
                    test = closures.logic(tests, False) if tests else None
                    code = self._expression(following)
                    loops.append(Loop(source, target, test, self._cost))
                    source = code
        self._cost = outer_cost
        return closures.comprehension(loops, source, len(scope.slots), self._at(node))
