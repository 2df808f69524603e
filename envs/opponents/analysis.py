"""What a depth-limited search is asked, and what it reports."""

from typing import NamedTuple


class Budget(NamedTuple):
    """A search stops at whichever limit comes first. It always completes depth 1, so that it has a move."""

    depth: int
    nodes: int
    seconds: float  # infinite unless the user asked for a time limit


class Analysis(NamedTuple):
    """The result of the deepest pass that finished. Scores are the mover's, and are estimates."""

    depth: int
    score: float  # in chess, pawns; elsewhere, the game's returns
    nodes: int  # all that were visited, the unfinished pass's too
    line: list[int]  # the expected actions; the first is the choice
    mate: int | None = None  # chess: moves to the mate that the line reaches, negative if the mover is mated
