"""Writing a file so that a failure leaves the old one in place."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ..envs import SpecError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that becomes `path` if the block succeeds. A bad path fails on entry, before any long work."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        if path.is_dir():
            raise IsADirectoryError(0, "it is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("xb")
    except OSError as error:
        raise SpecError(f"Cannot write {str(path)!r}: {error.strerror}.") from error
    try:
        with file:
            yield file
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
