"""Writing a file so that a failure leaves the old one in place."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from .errors import SpecError, shown

_SQLITE = b"SQLite format 3\0"


def as_path(path: Any) -> Path:
    """A user's path, with `~` expanded."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise SpecError(f"A path is text without NUL, not {shown(path)}.")
    return Path(os.path.expanduser(text))


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SpecError(f"Cannot write {str(path)!r}: {error.strerror}.") from error


def _is_database(path: Path) -> bool:
    """One with a log may be open here, and closing another handle on it would drop this process's locks."""
    if Path(f"{path}-wal").exists():
        return True
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that becomes `path` if the block succeeds. A bad path fails on entry, before any long work."""
    target = Path(os.path.realpath(path))  # so that a link stays a link
    with _writing(path):
        if target.exists() and not target.is_file():
            raise OSError(0, "it is a folder" if target.is_dir() else "it is not a regular file")
        if target.exists() and _is_database(target):
            raise OSError(0, "it is a database, such as a lab")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".gamelab-{secrets.token_hex(8)}")
        file = draft.open("xb")
    try:
        with file:
            yield file
        with _writing(path):
            os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Any, content: bytes) -> None:
    path = as_path(path)
    with _writing(path), replacing(path) as file:
        file.write(content)
