"""Seals, which show that this user chose a seat. Their key is kept outside every database."""

import contextlib
import hmac
import os
import secrets
import tempfile
from pathlib import Path

from .errors import StorageError


def key_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "gamelab" / "key"


def create_key(path: Path) -> None:
    """Link a finished file into place, so that processes that race here all end up with one key."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(secrets.token_bytes(32))
        draft.flush()
        os.fsync(draft.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)


def read_key(path: Path) -> bytes:
    key = path.read_bytes()
    if len(key) < 32:
        raise OSError(0, "it is too short to be a key")
    return key


def _sign(message: bytes) -> str:
    return hmac.new(read_key(key_path()), message, "sha256").hexdigest()[:32]


def seal(message: bytes) -> str:
    path = key_path()
    try:
        if not path.exists():
            create_key(path)
        return _sign(message)
    except OSError as error:
        raise StorageError(
            f"Cannot use the key file {str(path)!r}: {error.strerror}. XDG_CONFIG_HOME moves it."
        ) from error


def is_sealed(message: bytes, mark: str | None) -> bool:
    try:
        return mark is not None and hmac.compare_digest(_sign(message).encode(), mark.encode())
    except OSError:
        return False
