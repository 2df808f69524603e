"""The text that a template's values stand for, and the shape in which a decision is asked for."""

import json
from typing import Any, NamedTuple

from ...envs import Game, Move
from ..matches.records import encode
from .briefings import rules
from .definition import Definition

MAX_VIEW, MAX_NOTES = 32_000, 4000  # characters
MAX_ENUM = 250  # providers bound the size of a schema


class Arguments(NamedTuple):
    """All that a Process reads of a match."""

    view: Any
    legal_moves: list[Move]
    memory: Any
    limits: dict[str, Any]

    def encode(self) -> bytes:
        return encode(self._asdict() | {"legal_moves": [move._asdict() for move in self.legal_moves]})


class Field(NamedTuple):
    schema: dict[str, Any]
    meaning: str


def _bounded(text: str) -> str:
    """Some games' views grow with every round."""
    if len(text) <= MAX_VIEW:
        return text
    return f"{text[: MAX_VIEW // 4]} [... left out ...] {text[-3 * MAX_VIEW // 4 :]}"


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _move(move: Move) -> str:
    if isinstance(move.min, list):
        return f"a list of numbers from {move.min} to {move.max}"
    return move.id if move.min is None else f"{move.id} (with an amount from {move.min} to {move.max})"


def legal_text(moves: list[Move]) -> str:
    return ", ".join(map(_move, moves))


def _fields(definition: Definition, moves: list[Move]) -> dict[str, Field]:
    """In the order in which a model should write them."""
    fields = {"explanation": Field({"type": "string"}, "your reasoning, in brief")} if definition.explain else {}
    if isinstance(moves[0].min, list):
        fields["action"] = Field({"type": "array", "items": {"type": "number"}}, "your list of numbers")
    else:
        choices = {"enum": [move.id for move in moves]} if len(moves) <= MAX_ENUM else {}
        fields["action"] = Field({"type": "string", **choices}, "the name of one legal move, as a string")
        if any(move.min is not None for move in moves):
            either = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
            fields["amount"] = Field(either, "a whole number if that move takes an amount, or else null")
    if definition.memory:
        fields["memory"] = Field({"type": "string"}, f"notes for your next turn, up to {MAX_NOTES} characters")
    return fields


def schema(definition: Definition, moves: list[Move]) -> dict[str, Any]:
    properties = {name: field.schema for name, field in _fields(definition, moves).items()}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def values(definition: Definition, game: Game, seat: int, arguments: Arguments) -> dict[str, str]:
    view, diagram = _text(arguments.view), game.diagram(arguments.view)
    keys = (f'"{name}": {field.meaning}' for name, field in _fields(definition, arguments.legal_moves).items())
    return {
        "rules": rules(game, seat),
        "view": _bounded(view),
        "diagram": "" if diagram in (view, json.dumps(arguments.view)) else _bounded(diagram),
        "legal_moves": legal_text(arguments.legal_moves),
        "memory": "none" if arguments.memory is None else _text(arguments.memory),
        "limits": _text(arguments.limits),
        "format": "\n".join(["Reply with one JSON object and nothing else. Its keys:", *keys]),
    }
