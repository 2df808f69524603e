"""The errors that gamelab raises for bad input, and helpers that word them."""

import difflib
import numbers
import reprlib
from collections.abc import Iterable
from typing import Any

from .labels import shortened


class GamelabError(Exception):
    """The base of every error that names a cause the caller can fix."""

    def __str__(self) -> str:
        return shortened(super().__str__())


class SpecError(GamelabError, ValueError):
    """A spec string, name, parameter or option is not valid."""


class IllegalAction(GamelabError, ValueError):
    """An action or move cannot be played. Nothing has changed."""


class SnapshotError(GamelabError, ValueError):
    """A snapshot or serialized state is damaged, or belongs to something else. Nothing has changed."""


class ResetNeeded(GamelabError, RuntimeError):
    """The environment has not been reset, or its episode is over."""

    def __str__(self) -> str:
        return "There is no episode in progress: call reset() first."


class PlayerError(GamelabError, RuntimeError):
    """A player raised an exception, or returned something that is not a legal decision."""


class Unsupported(GamelabError, NotImplementedError):
    """The game does not provide what was asked for."""


_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 120
_SHORT.maxlevel = 4


def shown(value: object) -> str:
    """A repr short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"a number of {value.bit_length()} bits"
    return _SHORT.repr(shortened(value) if type(value) is str else value)


def listing(items: Iterable[object], most: int = 60) -> str:
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "") or "none"


def unknown(what: str, name: object, known: Iterable[str]) -> SpecError:
    choices = sorted(known)
    close = difflib.get_close_matches(str(name)[:100].lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return SpecError(f"Unknown {what} {shown(name)}.{hint} Allowed: {listing(choices)}.")


def is_integer(value: object) -> bool:
    return type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool))


def whole(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int, if it is one from `low` to `high`."""
    if not (type(value) is int or is_integer(value)) or not low <= value <= high:
        raise SpecError(f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}.")
    return int(value)


def one_of(name: str, value: Any, choices: Iterable[Any]) -> Any:
    allowed = list(choices)
    if value not in allowed:
        raise SpecError(f"{name} must be one of {listing(map(repr, allowed))}, not {shown(value)}.")
    return value
