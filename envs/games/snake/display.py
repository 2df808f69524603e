"""A snake view as text and as a picture."""

import itertools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

_LETTERS = "abcd"
_COLOURS = ("#4fa3f7", "#f2c94c", "#5fd08a", "#c58af9")
_SQUARE, _GREY = "#2d323b", "#8a9099"
_DEATHS = {"wall": "hit a wall", "self": "hit itself", "body": "hit a body", "head_on": "died head-on"}
_TOP, _BOARD, _LINE = 34, 396, 20  # pixels: above the board, of the board, and of a line below it


def _caption(view: Any, seat: int) -> str:
    snake = view["snakes"][seat]
    status = _DEATHS[snake["death"]] if snake["death"] else f"length {len(snake['body'])}"
    return f"{status}, total {view['totals'][seat]:g}"


def _name(view: Any, seat: int) -> str:
    return f"Seat {seat} (you)" if view["seat"] == seat else f"Seat {seat}"


def _clock(view: Any) -> str:
    return f"{view['round']} of {view['max_rounds']} rounds played"


def diagram(view: Any) -> str:
    """Each snake is a letter, its head a capital, and food is `*`."""
    signs = dict.fromkeys(map(tuple, view["food"]), "*")
    legend = []
    for seat, snake in enumerate(view["snakes"]):
        letter, chosen = _LETTERS[seat], view["pending"].get(str(seat))
        body = list(map(tuple, snake["body"]))
        signs |= dict.fromkeys(body, letter) | dict.fromkeys(body[:1], letter.upper())
        moves = (f", heading {snake['heading']}" if snake["heading"] else "") + (f", chose {chosen}" if chosen else "")
        legend.append(f"{letter.upper()}  {_name(view, seat)}: {_caption(view, seat)}{moves}")
    rows = (" ".join(signs.get((x, y), ".") for x in range(view["width"])) for y in reversed(range(view["height"])))
    return "\n".join([*rows, *legend, _clock(view)])


def picture(view: Any) -> "Image":
    from ...core.drawing import INK, RED, SIZE, canvas, centred, font

    image, draw = canvas(INK)
    width, height = view["width"], view["height"]
    side = _BOARD // max(width, height)
    left, bottom = (SIZE - width * side) // 2, _TOP + (_BOARD + height * side) // 2

    def box(first: Any, last: Any, share: float) -> list[float]:
        """The rectangle around two points, each drawn as this share of its square."""
        xs = sorted(left + (x + 0.5) * side for x, _ in (first, last))
        ys = sorted(bottom - (y + 0.5) * side for _, y in (first, last))
        reach = share * side / 2
        return [xs[0] - reach, ys[0] - reach, xs[1] + reach - 1, ys[1] + reach - 1]

    for point in itertools.product(range(width), range(height)):
        draw.rectangle(box(point, point, 0.94), _SQUARE)
    for point in view["food"]:
        draw.ellipse(box(point, point, 0.6), RED)
    for seat, snake in enumerate(view["snakes"]):
        for first, last in itertools.pairwise(snake["body"]):
            draw.rounded_rectangle(box(first, last, 0.6), side // 5, _COLOURS[seat])
        for head in snake["body"][:1]:
            draw.ellipse(box(head, head, 0.94), _COLOURS[seat])
            draw.ellipse(box(head, head, 0.34), INK)
        place = SIZE * (1 + 2 * (seat % 2)) / 4, _TOP + _BOARD + _LINE * (seat // 2 + 0.8)
        colour = _GREY if snake["death"] else _COLOURS[seat]
        draw.text(place, f"{_name(view, seat)}: {_caption(view, seat)}", colour, font(13), anchor="mm")
    centred(draw, _TOP / 2, _clock(view), size=16)
    return image
