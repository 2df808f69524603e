"""How code gets compiled: the `rule` decorator, kernel templates, and a disk cache that sees through calls.

A *rule* is a function that compiled code may call. A *kernel* is a compiled function that Python calls. Kernels are
written once, in a template module that leaves a global such as `rules` unbound; `Kernels` copies the template's
functions with that name bound. (Functions passed as arguments, or closed over, miss numba's disk cache.)
"""

import functools
import hashlib
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

UNBOUND: Any = None  # a template's global that `Kernels` binds
# `_nrt=False` drops reference counting, and with it the ability to allocate.
OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}
_LIBRARIES = ("numpy", "numba", "llvmlite", "math", "operator")


def rule(function: F) -> F:
    """Let compiled code call `function`. It must not allocate or hold Python objects."""
    register_jitable(**OPTIONS)(function)
    return function


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def fingerprint(function: Callable[..., Any]) -> str:
    """A hash of `function` and of every function, constant and table that it reaches.

    numba checks only a cached function's own file, so on its own it would keep stale machine code after a callee
    changes. The hash goes into the cache file's name.
    """
    digest = hashlib.blake2b(repr((OPTIONS, vars(numba.config)["BOUNDSCHECK"])).encode(), digest_size=8)
    seen: set[int] = set()

    def visit(value: Any, names: tuple[str, ...]) -> None:
        value = getattr(value, "py_func", value) if callable(value) else value
        if isinstance(value, ModuleType):
            if value.__name__.partition(".")[0] not in _LIBRARIES:
                for name in names:
                    if name in vars(value):
                        visit(vars(value)[name], tuple(other for other in names if other != name))
        elif isinstance(value, int | float | str | tuple | np.generic):
            digest.update(repr(value).encode())
        elif isinstance(value, type):
            digest.update(repr((value.__name__, getattr(value, "_fields", None))).encode())
        elif id(value) in seen:
            digest.update(getattr(value, "__name__", "").encode())
        elif isinstance(value, np.ndarray):
            seen.add(id(value))
            digest.update(repr((value.dtype, value.shape)).encode() + value.tobytes())
        elif isinstance(value, FunctionType):
            seen.add(id(value))
            digest.update(value.__module__.encode())  # loading cached code imports the modules that it came from
            for code in _codes(value.__code__):
                constants = [constant for constant in code.co_consts if not isinstance(constant, CodeType | frozenset)]
                digest.update(code.co_code + repr((constants, code.co_names, value.__defaults__)).encode())
                for name in code.co_names:
                    visit(value.__globals__.get(name), code.co_names)
            for cell in value.__closure__ or ():
                visit(cell.cell_contents, value.__code__.co_names)
        elif hasattr(value, "_defn"):
            visit(value._defn, ())  # an intrinsic

    visit(function, ())
    return digest.hexdigest()


def _copy(function: Any, scope: dict[str, Any], suffix: str) -> Any:
    copy = FunctionType(function.__code__, scope, function.__name__, function.__defaults__)
    copy.__qualname__ = f"{function.__name__}_{suffix}"
    return copy


def kernel(function: F, label: str, *, nogil: bool = True, **options: Any) -> F:
    """`function` as a cached entry point from Python. `label` is what a first compile says that it is compiling."""
    entry = _copy(function, function.__globals__, fingerprint(function))
    options |= OPTIONS | {"nogil": nogil}
    try:
        compiled: F = numba.njit(cache=True, **options)(entry)
        entry.label = f"{label}; later runs load it from the cache"
    except RuntimeError:  # numba can write to none of its cache folders
        compiled = numba.njit(**options)(entry)
        entry.label = f"{label}; to keep it for later runs, set NUMBA_CACHE_DIR to a writable folder"
    return compiled


def pinned(function: Any, *arguments: Any) -> Any:
    """A kernel's machine code for arguments typed like these. It skips numba's dispatch, and its type checks."""
    if not hasattr(function, "py_func"):
        return function
    return function.compile(tuple(numba.typeof(argument) for argument in arguments))


def _name(value: Any) -> str:
    return str(value) if type(value) is int else f"{getattr(value, '__module__', '')}_{getattr(value, '__name__', '')}"


class Kernels:
    """A template's functions with its free globals bound. Each compiles when it is first used.

    With `compiled=False` the same source runs as plain Python, which is how games written in Python use it. The
    template's `KEEP_GIL` names the kernels whose calls are shorter than handing the interpreter's lock over.
    """

    def __init__(self, template: ModuleType, label: str, *, compiled: bool = True, **bindings: Any) -> None:
        self._label, self._compiled, self._keeps_gil = label, compiled, getattr(template, "KEEP_GIL", ())
        self._scope = vars(template) | bindings
        origin = "_".join(_name(value) for value in bindings.values())
        self.names: list[str] = []  # of those that Python may call
        for name, value in vars(template).items():
            if isinstance(value, FunctionType) and value.__module__ == template.__name__ and name not in bindings:
                self._scope[name] = _copy(value, self._scope, origin.replace(".", "_"))
                self.names += [] if name.startswith("_") else [name]
                if compiled:
                    register_jitable(forceinline=True, **OPTIONS)(self._scope[name])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        function = self._scope[name]
        if self._compiled:  # with the flags of the template's other functions, so that a rule compiles once for both
            function = kernel(function, self._label, nogil=name not in self._keeps_gil, forceinline=True)
        setattr(self, name, function)
        return function


class Pinned:
    """The same kernels, each `pinned` at its first call. Callers must keep to those types, layouts included."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __init__(self, kernels: Kernels) -> None:
        for name in kernels.names:
            setattr(self, name, functools.partial(self._first_call, kernels, name))

    def _first_call(self, kernels: Kernels, name: str, *arguments: Any) -> Any:
        setattr(self, name, pinned(getattr(kernels, name), *arguments))
        return getattr(self, name)(*arguments)


class _Announcer(event.Listener):
    """Explains the pause of a first compile. numba sends this event only after its cache has missed."""

    def __init__(self) -> None:
        self.announced: set[str] = set()

    def on_start(self, happening: Any) -> None:
        label = getattr(happening.data["dispatcher"].py_func, "label", None)
        if label is not None and label not in self.announced:
            self.announced.add(label)
            print(f"gamelab: compiling {label}", file=sys.stderr, flush=True)

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
