"""A local program, in any language, as a player: one line of JSON to it for each decision, and one back."""

import json
from typing import Any

from ...core.errors import shown
from ...core.types import Move
from ..strategy import Strategy
from .player import External
from .process import Fault, Process

_ENDING = b"}\n"


def _require_silence(process: Process) -> None:
    if process.unread:
        extra = process.unread[:200].decode(errors="replace")
        raise Fault(f"wrote extra output, {shown(extra)}. It must write one line for each request; logs go to stderr.")


def _exchange(process: Process, request: bytes) -> bytes:
    # The request's ending is held back until the program is reading. So whatever it had left to say about the last
    # request, however late, comes while it cannot yet be answering this one.
    process.write(request.removesuffix(_ENDING))
    process.await_reader()
    _require_silence(process)
    process.write(_ENDING)
    reply = process.read_line()
    _require_silence(process)
    return reply


def _as_output(reply: Any, depth: int = 2) -> Any:
    """The tuples and moves that a Python strategy would have returned. They nest as in [["raise", 300], memory]."""
    if isinstance(reply, list) and reply and depth:
        return _as_output(reply[0], depth - 1), *reply[1:]
    if isinstance(reply, dict) and reply.keys() == set(Move._fields) and isinstance(reply["id"], str):
        return Move(**reply)
    return reply


class Program(External[Process], Strategy):
    """A local program in any language, which reads a line of JSON for each decision and writes one."""

    name, process_class = "program", Process
    path_hint = 'Give its path, or its interpreter first, as in command="python player.py".'

    def _call(self, view: Any, moves: list[Move], kept: Any, limits: dict[str, Any]) -> tuple[Any, Any, Any]:
        request = {"view": view, "legal_moves": [move._asdict() for move in moves], "memory": kept, "limits": limits}
        line = _exchange(self._running(), json.dumps(request).encode() + b"\n")
        try:
            reply = json.loads(line.decode())
        except (ValueError, RecursionError) as error:
            text = shown(line[:200].decode(errors="replace").rstrip("\n"))
            raise Fault(f"replied {text}, which is not valid JSON ({error}).") from error
        return _as_output(reply), kept, None
