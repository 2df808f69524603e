"""Tokens. Each is its holder's rights, signed, so nothing is stored and a link outlives the server."""

import base64
import hmac
import json
from pathlib import Path
from typing import NamedTuple

from ..matches import trust
from ..matches.errors import StorageError
from ..matches.match import Match
from .errors import Unauthorized

KEY_FILE = "web-key"


class Caller(NamedTuple):
    """A principal, or the guest who holds one seat of that principal's match."""

    principal: str
    match: str | None = None
    seat: int | None = None
    birthmark: str | None = None  # tells the match from one with the same id in a database that took the file's place

    @property
    def is_guest(self) -> bool:
        return self.match is not None


def _text(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class Tokens:
    """Those of one database."""

    def __init__(self, database: Path) -> None:
        path = trust.key_path().with_name(KEY_FILE)
        try:
            if not path.exists():
                trust.create_key(path)
            key = trust.read_key(path)
        except OSError as error:
            raise StorageError(
                f"Cannot use the key file {str(path)!r}: {error.strerror}. XDG_CONFIG_HOME moves it."
            ) from error
        self._key = hmac.digest(key, bytes(database), "sha256")

    def _sign(self, message: str) -> str:
        return _text(hmac.digest(self._key, message.encode(), "sha256")[:18])

    def birthmark(self, match: Match) -> str:
        return self._sign(f"birth {match.seed} {match.created}")[:8]

    def issue(self, caller: Caller) -> str:
        rights = _text(json.dumps([each for each in caller if each is not None], separators=(",", ":")).encode())
        return f"{rights}_{self._sign(rights)}"

    def holder(self, token: str) -> Caller:
        rights = token[:-25]
        if not hmac.compare_digest(token.encode(), f"{rights}_{self._sign(rights)}".encode()):
            raise Unauthorized("This needs the token from the link that `gamelab serve` printed, as a bearer token.")
        return Caller(*json.loads(base64.urlsafe_b64decode(rights + "==")))
