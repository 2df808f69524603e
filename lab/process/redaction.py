"""Keeping keys out of all that is stored or logged, even when a provider echoes them."""

import logging
import re
from collections.abc import Iterable
from contextvars import ContextVar

MARK = b"[key]"


def _spellings(letter: str) -> str:
    """As it is, percent-encoded, or escaped in JSON, which may itself be inside JSON."""
    code = f"(?i:{ord(letter):02x})"
    escapes = r"\\{0,7}" if letter in "/\"'\\" else ""
    return rf"(?:{escapes}{re.escape(letter)}|%{code}|\\{{1,4}}u00{code})"


class Redactor:
    """A key no longer than the mark is a placeholder for a local server, and would match ordinary words."""

    def __init__(self, keys: Iterable[str]) -> None:
        secret = sorted({key for key in keys if len(key) > len(MARK)}, key=len, reverse=True)
        self._pattern = re.compile("|".join("".join(map(_spellings, key)) for key in secret).encode() or b"(?!)")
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
