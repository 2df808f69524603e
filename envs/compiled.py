"""What a compiled game is written with, for games outside this package."""

from .core.compiled import CompiledGame, CompiledSimultaneousState, CompiledState
from .kernels.bits import as_float, as_word
from .kernels.jit import rule
from .kernels.row import (
    CHANCE,
    COUNT,
    FIRST,
    HEADER,
    PLAYER,
    REASON,
    TERMINAL,
    Row,
    Rules,
    finish,
    is_number_within,
    listed,
    nothing_hidden,
    number_in,
    pick,
    seed_from,
    turn,
)
from .kernels.streams import below, draw, unit

__all__ = [
    "CHANCE",
    "COUNT",
    "FIRST",
    "HEADER",
    "PLAYER",
    "REASON",
    "TERMINAL",
    "CompiledGame",
    "CompiledSimultaneousState",
    "CompiledState",
    "Row",
    "Rules",
    "as_float",
    "as_word",
    "below",
    "draw",
    "finish",
    "is_number_within",
    "listed",
    "nothing_hidden",
    "number_in",
    "pick",
    "rule",
    "seed_from",
    "turn",
    "unit",
]
