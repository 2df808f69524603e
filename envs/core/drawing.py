"""What the games' pictures share."""

import functools
import textwrap
from typing import Any

from PIL import Image, ImageDraw, ImageFont

SIZE = 480
INK, PAPER, FELT, RED, GOLD = "#1d2025", "#f6f4ee", "#1f5c43", "#c22f2f", "#f2c94c"
CARD_WIDTH, CARD_HEIGHT = 62, 88

Span = tuple[float, float]  # from left to right
ACROSS = (10, SIZE - 10)


@functools.cache
def font(size: int) -> Any:
    return ImageFont.load_default(size)


def canvas(colour: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGB", (SIZE, SIZE), colour)
    return image, ImageDraw.Draw(image)


def centred(
    draw: ImageDraw.ImageDraw, y: float, text: str, colour: str = PAPER, size: int = 18, span: Span = ACROSS
) -> None:
    """One line in the middle of a span, in a smaller size if it would not fit."""
    while size > 8 and draw.textlength(text, font(size)) > span[1] - span[0]:
        size -= 1
    draw.text((sum(span) / 2, y), text, colour, font(size), anchor="mm")


def board_cells(board: list[str]) -> list[tuple[str, tuple[float, float, float]]]:
    """Each letter of a board, with its square's centre and half side. There is room for a line above and below."""
    rows, columns = len(board), len(board[0])
    side = min((SIZE - 32) / columns, (SIZE - 88) / rows)
    return [
        (letter, (SIZE / 2 + (x - (columns - 1) / 2) * side, SIZE / 2 + (y - (rows - 1) / 2) * side, side / 2))
        for y, line in enumerate(board)
        for x, letter in enumerate(line)
    ]


def text_picture(text: str) -> Image.Image:
    """Text on a grid of equal cells, so that boards drawn in characters line up."""
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, 64, drop_whitespace=False) or [""]][:48]
    columns = max(map(len, lines), default=1) or 1
    size = int(min(26, (SIZE - 32) / columns / 0.62, (SIZE - 32) / max(len(lines), 1) / 1.3))
    image, draw = canvas(PAPER)
    for y, line in enumerate(lines):
        for x, letter in enumerate(line):
            draw.text((16 + (x + 0.5) * size * 0.62, 16 + (y + 1) * size * 1.3), letter, INK, font(size), anchor="ms")
    return image


def _suit(draw: ImageDraw.ImageDraw, x: float, y: float, suit: str, colour: str) -> None:
    if suit == "d":
        draw.polygon([(x, y - 16), (x + 12, y), (x, y + 16), (x - 12, y)], colour)
        return
    lobes = {"h": [(-7, -6), (7, -6)], "s": [(-7, 3), (7, 3)], "c": [(-8, 3), (8, 3), (0, -9)]}[suit]
    for dx, dy in lobes:
        draw.ellipse([x + dx - 7, y + dy - 7, x + dx + 7, y + dy + 7], colour)
    if suit == "h":
        draw.polygon([(x - 13, y - 2), (x, y - 6), (x + 13, y - 2), (x, y + 15)], colour)
        return
    if suit == "s":
        draw.polygon([(x - 13, y - 1), (x, y - 17), (x + 13, y - 1), (x, y + 3)], colour)
    draw.polygon([(x, y - 4), (x + 5, y + 16), (x - 5, y + 16)], colour)


def cards(draw: ImageDraw.ImageDraw, top: float, names: list[str], span: Span = ACROSS) -> None:
    """A centred row of cards, named like "As" or "K". One that starts with "?" lies face down."""
    pitch = CARD_WIDTH + 8
    for index, name in enumerate(names):
        left = (sum(span) - len(names) * pitch + 8) / 2 + index * pitch
        hidden = name.startswith("?")
        draw.rounded_rectangle(
            [left, top, left + CARD_WIDTH, top + CARD_HEIGHT], 7, "#35507a" if hidden else PAPER, PAPER, 3
        )
        if not hidden:
            x, colour = left + CARD_WIDTH / 2, RED if name[1:] in ("d", "h") else INK
            draw.text((x, top + (24 if name[1:] else 44)), name[0].replace("T", "10"), colour, font(30), anchor="mm")
            if name[1:]:
                _suit(draw, x, top + 62, name[1], colour)


def card_table(hands: list[list[str]], captions: list[str], board: list[str], middle: str, view: Any) -> Image.Image:
    """Hands around a table: the viewer's at the bottom, the others in turn along the top, the seat to act in gold."""
    image, draw = canvas(FELT)
    near, width = view["seat"] or 0, (ACROSS[1] - ACROSS[0]) / (len(hands) - 1)
    colours = [GOLD if view["to_act"] == seat else PAPER for seat in range(len(hands))]
    cards(draw, 352, hands[near])
    centred(draw, 460, captions[near], colours[near])
    for place in range(len(hands) - 1):
        seat, span = (near + 1 + place) % len(hands), (ACROSS[0] + place * width, ACROSS[0] + (place + 1) * width)
        cards(draw, 40, hands[seat], span)
        if width > 2 * CARD_WIDTH:
            centred(draw, 20, captions[seat], colours[seat], span=span)
        else:
            for y, part in zip((24, 144), captions[seat].split(": ", 1), strict=True):
                centred(draw, y, part, colours[seat], 12, span)
    cards(draw, 172, board)
    for index, line in enumerate(middle.splitlines()):
        centred(draw, (284 if board else 226) + 26 * index, line, size=17)
    return image
