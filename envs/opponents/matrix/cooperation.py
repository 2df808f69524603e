"""Reading a payoff table as a dilemma."""

import itertools
from typing import NamedTuple

from ...core.errors import SpecError, listing
from ...games.matrix.table import PayoffTable


class Stakes(NamedTuple):
    """A seat's payoffs, by whether it cooperates and whether the other seat does."""

    reward: float  # both cooperate
    sucker: float  # it cooperates alone
    temptation: float  # it defects alone
    punishment: float  # both defect

    def __str__(self) -> str:
        return listing(f"{name} {payoff:g}" for name, payoff in self._asdict().items())


def stakes(table: PayoffTable, cooperate: list[int]) -> list[Stakes]:
    """Both seats' stakes, given the action with which each cooperates."""
    payoffs = table.payoffs[[cooperate[0], 1 - cooperate[0]]][:, [cooperate[1], 1 - cooperate[1]]]
    return [Stakes(*payoffs[..., 0].ravel().tolist()), Stakes(*payoffs[..., 1].T.ravel().tolist())]


def named_cooperation(moves: list[str]) -> int | None:
    names = [move.lower() for move in moves]
    if "cooperate" in names:
        return names.index("cooperate")
    if "defect" in names and len(names) == 2:
        return 1 - names.index("defect")
    return names.index("c") if sorted(names) == ["c", "d"] else None


def _gains_from_cooperation(seat: Stakes) -> bool:
    return seat.reward > max(seat.sucker, seat.punishment) and seat.temptation >= seat.punishment


def cooperation(table: PayoffTable, player: str) -> list[int]:
    """The action with which each seat cooperates: the one so named, or else the one that is good for the other seat."""
    if any(len(moves) != 2 for moves in table.moves):
        sizes = " by ".join(str(len(moves)) for moves in table.moves)
        raise SpecError(f"{player} needs two moves for each seat, to cooperate and to defect; this table is {sizes}.")
    named = [action for action in map(named_cooperation, table.moves) if action is not None]
    if len(named) == table.seats:
        return named
    if table.seats == 2:
        for first, second in itertools.product(range(2), repeat=2):
            if all(map(_gains_from_cooperation, stakes(table, [first, second]))):
                return [first, second]
    raise SpecError(
        f"{player} cannot tell from this table's payoffs which move is cooperation. "
        "If one is, name the moves cooperate and defect."
    )
