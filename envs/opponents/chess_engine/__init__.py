"""The chess engine behind `alphabeta`."""

from .engine import Engine

__all__ = ["Engine"]
