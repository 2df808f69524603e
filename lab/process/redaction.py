"""Keeping keys out of all that is stored or logged, even when a provider echoes them."""

import base64
import logging
import re
from collections.abc import Iterable
from contextvars import ContextVar

MARK = b"[key]"
PIECE = 10  # characters of a key that do not occur by chance


def _spellings(letter: str) -> str:
    """As it is, percent-encoded, an HTML entity, or escaped in JSON, which may itself be inside JSON."""
    code = f"(?i:{ord(letter):02x})"
    escapes = r"\\{0,7}" if letter in "/\"'\\" else ""
    return rf"(?:{escapes}{re.escape(letter)}|%{code}|&#x{code};|&#{ord(letter)};|\\{{1,4}}u00{code})"


def _pieces(text: str) -> list[str]:
    return [text[at : at + PIECE] for at in range(0, len(text) - PIECE + 1, PIECE)]


def _traces(key: str) -> list[str]:
    """Pieces that find a key that was split, shortened or encoded. A short key's could be ordinary words."""
    if len(key) < 2 * PIECE:
        return []
    shifted = (base64.b64encode(key[skip:].encode()).decode() for skip in range(3))  # it encodes three bytes at a time
    plain = [piece for piece in _pieces(key) if not piece.isdigit()]  # which may be a time stamp
    return plain + [piece for form in (key.encode().hex(), *shifted) for piece in _pieces(form)]


class Redactor:
    """A key no longer than the mark is a placeholder for a local server, and would match ordinary words."""

    def __init__(self, keys: Iterable[str]) -> None:
        secret = sorted({key for key in keys if len(key) > len(MARK)}, key=len, reverse=True)
        whole = ["".join(map(_spellings, key)) for key in secret]
        pieces = [re.escape(piece) for key in secret for piece in _traces(key)]
        self._pattern = re.compile("|".join(whole + pieces).encode() or b"(?!)")
        self._longest = 9 * max(map(len, secret), default=0)

    def data(self, data: bytes, *, cut: bool = False) -> bytes:
        """Data that was `cut` may end in the beginning of a key, so it also loses its last word."""
        data = self._pattern.sub(MARK, data)
        if cut:
            return data[: max(0, len(data) - self._longest, data.rfind(b" "))]
        return data

    def text(self, text: str) -> str:
        return self.data(text.encode(errors="replace")).decode()


IN_CALL = ContextVar[Redactor | None]("redactor", default=None)


def _redact_log(record: logging.LogRecord) -> bool:
    if redactor := IN_CALL.get():
        record.msg, record.args = redactor.text(record.getMessage()), ()
    return True


for _name in "httpx", "httpcore.http11":  # they log the status line and the headers that come back
    logging.getLogger(_name).addFilter(_redact_log)
