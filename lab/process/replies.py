"""Reading a model's reply. Nothing is searched for, guessed or clamped: the whole reply must be one decision."""

import json
import re
from collections.abc import Callable
from typing import Any, Literal

from ...envs import IllegalAction, Move
from ...envs.core.errors import shown
from ...envs.core.opponent import MAX_EXPLANATION, Choice, memory_text
from .prompts import MAX_NOTES
from .wire import Completion, storable

MAX_CONTRIBUTION = 64 * 1024
Flaw = Literal["empty", "truncated", "unparsable", "illegal"]
Check = Callable[[Any, Any], int]  # the action id of a move and its amount, or else IllegalAction

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_BARE = re.compile(r"(.{1,200}?)(?: (-?\d{1,18}))?")


class Invalid(Exception):
    """Its text says why, to the model. It is made from the reply alone, so it can reveal nothing."""

    def __init__(self, flaw: Flaw, why: str) -> None:
        super().__init__(why)
        self.flaw = flaw


def contribution(completion: Completion) -> str:
    """A step's text, without the thoughts that some servers put before it."""
    text = completion.text or ""
    if completion.cut_short:
        raise Invalid("truncated", "it was cut off before its end")
    if len(text.encode()) > MAX_CONTRIBUTION:
        raise Invalid("truncated", "it is longer than 64 KiB")
    text = text.strip()
    # Some chat templates open the thoughts themselves, so that the reply has only their end.
    if text.startswith("<think>") or ("</think>" in text and not text.startswith(("{", "```"))):
        text = text.partition("</think>")[2].strip()
    if not text:
        raise Invalid("empty", "it is empty")
    return text


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise Invalid("unparsable", "it gives a key twice")
    return fields


def _bare_move(text: str, moves: list[Move], check: Check) -> int:
    """A reply that is only a legal move, such as `raise 300`, has one meaning too."""
    readings: list[tuple[str, int | None]] = [(text, None)]
    if (found := _BARE.fullmatch(text)) and found[2]:
        readings.append((found[1], int(found[2])))
    for reading in readings:
        try:
            return check(*reading)
        except IllegalAction:
            continue
    if any(move.id == readings[-1][0] and type(move.min) is int for move in moves):
        raise Invalid("illegal", f"{shown(text)} does not have a legal amount")
    raise Invalid("unparsable", "it is not one JSON object and nothing else")


def decision(text: str, moves: list[Move], check: Check, memory: str | None, remembers: bool) -> Choice:
    text = fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text
    try:
        fields = json.loads(text, object_pairs_hook=_unique)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        return Choice(_bare_move(text, moves, check), memory)
    move, amount, explanation = map(fields.get, ("action", "amount", "explanation"))
    notes = fields.get("memory") if remembers else None
    if move is None:
        raise Invalid("unparsable", 'it has no "action"')
    if not (isinstance(explanation, str | None) and isinstance(notes, str | None)) or len(notes or "") > MAX_NOTES:
        raise Invalid("unparsable", f'"explanation" must be text, and "memory" text of up to {MAX_NOTES} characters')
    try:
        action = check(str(move) if type(move) is int else move, amount)
    except IllegalAction:
        with_amount = "" if amount is None else f" with the amount {shown(amount)}"
        raise Invalid("illegal", f"{shown(move)}{with_amount} is not a legal move") from None
    explanation = explanation and storable(explanation)[:MAX_EXPLANATION]
    return Choice(action, memory if notes is None else memory_text(storable(notes)), explanation)
