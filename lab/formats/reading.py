"""A path, bytes or an open file as numbered lines."""

import codecs
import contextlib
import io
import itertools
import os
from collections.abc import Iterator
from typing import IO, Any

from ...envs import SpecError
from ...envs.core.errors import shown
from ...envs.core.files import as_path
from . import kinds
from .entry import MAX_GAME, OR_LATIN_1, Lines


def is_path(file: Any) -> bool:
    return isinstance(file, str | os.PathLike)


def name_of(file: Any) -> str:
    name = file if is_path(file) else getattr(file, "name", None)
    return str(as_path(name)) if is_path(name) else ""


class Input:
    def __init__(self, text: IO[str], title: str) -> None:
        self._text, self.title, self._max_line = text, title, MAX_GAME
        self.done = 0  # characters

    def _lines(self) -> Iterator[tuple[int, str]]:
        for number in itertools.count(1):
            try:
                line = self._text.readline(self._max_line + 1)
            except (OSError, EOFError, ValueError) as error:
                raise SpecError(f"Cannot read {self.title} from line {number}: {error}.") from error
            if not line:
                return
            if len(line) > self._max_line:
                raise SpecError(f"Line {number} of {self.title} is longer than {self._max_line:,} characters.")
            if number == 1 and "\0" in line:
                raise SpecError(f"{self.title} is not UTF-8 text. Unpack it, or give its encoding, such as utf-16.")
            self.done += len(line)
            yield number, line.removeprefix("\ufeff") if number == 1 else line

    def lines(self, format: kinds.Format | None) -> tuple[kinds.Format, Lines]:
        """Without a format, the first line that is not a comment tells it."""
        self._max_line = (format or kinds.FORMATS["jsonl"]).max_line
        lines, comment = self._lines(), list[tuple[int, str]]()
        if format:
            return format, lines
        for number, line in lines:
            if line.strip()[:1] not in ("", "#", "%", ";"):
                format = kinds.opened_by(line, self.title)
                self._max_line = format.max_line
                return format, itertools.chain(comment if format.name == "acpc" else (), [(number, line)], lines)
            comment = [(number, line)] if line.startswith("#") else comment
        return kinds.FORMATS["jsonl"], ()


@contextlib.contextmanager
def opened(file: Any, encoding: str) -> Iterator[Input]:
    """A caller's open file stays open."""
    title = repr(name) if (name := name_of(file)) else "The file"
    with contextlib.ExitStack() as stack:
        try:
            if is_path(file):
                file = stack.enter_context(open(name, "rb"))
            elif isinstance(file, bytes | bytearray | memoryview):
                file = io.BytesIO(file)
            elif not hasattr(file, "read"):
                raise SpecError(f"Give a path, bytes or an open file, not {shown(file)}.")
            if isinstance(file.read(0), bytes):
                errors = OR_LATIN_1 if codecs.lookup(encoding).name.startswith("utf-8") else "strict"
                file = io.TextIOWrapper(file, encoding, errors)
                stack.callback(file.detach)
        except SpecError:
            raise
        except (OSError, LookupError, TypeError, ValueError) as error:
            raise SpecError(f"Cannot read {title}: {getattr(error, 'strerror', None) or error}.") from error
        yield Input(file, title)
