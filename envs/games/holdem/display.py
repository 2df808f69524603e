"""A hold'em view as text and as a picture."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

_POSITIONS = ("big blind", "button")


def _hand(view: Any, seat: int) -> list[str]:
    return (view["hole"] if view["seat"] == seat else view["shown"][seat]) or ["??", "??"]


def _caption(view: Any, seat: int) -> str:
    chips = f"bet {view['bets'][seat]}" if view["returns"] is None else f"result {view['returns'][seat]:+.0f}"
    return f"Seat {seat} ({_POSITIONS[seat]}): stack {view['stacks'][seat]}, {chips}"


def _betting(moves: Any) -> str:
    return ", ".join(f"seat {seat} {move}" + (f" {amount}" if amount else "") for seat, move, amount in moves)


def diagram(view: Any) -> str:
    streets = zip(("Preflop", "Flop", "Turn", "River", "Showdown"), view["history"], strict=False)
    return "\n".join(
        [
            *(f"{' '.join(_hand(view, seat))}  {_caption(view, seat)}" for seat in (0, 1)),
            f"Board: {' '.join(view['board']) or '-'}   Pot: {view['pot']}",
            *(f"{street}: {_betting(moves)}" for street, moves in streets if moves),
        ]
    )


def picture(view: Any) -> "Image":
    from ...core.drawing import card_table

    latest: Any = next((moves for moves in reversed(view["history"]) if moves), [])
    middle = f"Pot {view['pot']}\n{_betting(latest[-2:])}"
    return card_table(
        [_hand(view, s) for s in (0, 1)], [_caption(view, s) for s in (0, 1)], view["board"], middle, view
    )
