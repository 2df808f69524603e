"""How a broken rule is reported."""

from typing import Any

from ..core.errors import GamelabError
from ..core.state import State


class ConformanceError(GamelabError, AssertionError):
    """A game breaks the contract of `Game` or `State`."""


def require(holds: Any, claim: str, state: State) -> None:
    if not holds:
        raise ConformanceError(f"{state.get_game()}: {claim}. The history is {state.history()}.")
