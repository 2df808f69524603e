"""What policies are worth: expected returns, best responses, NashConv and exploitability, as OpenSpiel defines them."""

from typing import Any, Self

from ..core.errors import whole
from ..core.game import Game
from . import passes
from .passes import Floats
from .players import Reader
from .table import PolicyTable
from .tree import Tree, flatten


class Estimate(float):
    """A value for a player whose probabilities had to be estimated, from `samples` decisions in each place."""

    samples: int

    def __new__(cls, value: float, samples: int) -> Self:
        estimate = super().__new__(cls, value)
        estimate.samples = samples
        return estimate

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimate, (float(self), self.samples)

    def __repr__(self) -> str:
        return f"{float(self)!r} (estimated from {self.samples:,} samples)"


class BestResponse(PolicyTable):
    """A table that plays a best response. `value` is its expected return, averaged over the seats that respond."""

    value: float


def _result(reader: Reader, value: float) -> float:
    return Estimate(value, reader.samples) if reader.estimated else float(value)


def _values(tree: Tree, plan: Floats, seat: int, response: Floats) -> tuple[float, float]:
    """A seat's return under a plan, and that of its best response, whose actions go into `response`."""
    passes.gather(tree.nodes, plan, seat, worth := tree.zeros())
    played = float((worth * plan).sum())
    passes.respond(tree.infosets, seat, worth, response)
    return played, float(worth[0])


def assess(game: Game | str, policy: Any, samples: int | None) -> tuple[list[float], list[float], float, float]:
    """Each seat's expected return and its best response's, then NashConv and exploitability, from one reading."""
    reader = Reader(tree := flatten(game), samples)
    plan = tree.plan(reader.profile(policy, range(tree.seats)))
    values = [_values(tree, plan, seat, tree.zeros()) for seat in range(tree.seats)]
    gain = sum(max(best - played, 0.0) for played, best in values)  # rounding may leave an equilibrium just below 0
    returns, responses = ([_result(reader, value) for value in column] for column in zip(*values, strict=True))
    return returns, responses, _result(reader, gain), _result(reader, gain / tree.seats)


def expected_returns(game: Game | str, policy: Any, *, samples: int | None = None) -> list[float]:
    """Each seat's expected return. `policy` is one player for all seats, or a list with one for each."""
    return assess(game, policy, samples)[0]


def nash_conv(game: Game | str, policy: Any, *, samples: int | None = None) -> float:
    """What the seats would gain in all, if each alone changed to a best response."""
    return assess(game, policy, samples)[2]


def exploitability(game: Game | str, policy: Any, *, samples: int | None = None) -> float:
    """NashConv divided by the number of seats: 0 at an equilibrium.

    `policy` is a table, an OpenSpiel policy or any player, or a list with one for each seat. A player that draws its
    moves without giving their probabilities is asked `samples` times in each place, and the result is an `Estimate`.
    """
    return assess(game, policy, samples)[3]


def best_response(
    game: Game | str, policy: Any, seat: int | None = None, *, samples: int | None = None
) -> BestResponse:
    """The best play against `policy`, in every seat. With `seat`, only in that one: the others keep `policy`."""
    reader = Reader(tree := flatten(game), samples)
    seats = list(range(tree.seats)) if seat is None else [whole("The seat", seat, 0, tree.seats - 1)]
    response = reader.profile(policy, [other for other in range(tree.seats) if other != seat]).copy()
    plan = tree.plan(response)
    value = sum(_values(tree, plan, each, response)[1] for each in seats) / len(seats)
    table = BestResponse.of(tree, response)
    table.value = _result(reader, value)
    return table
