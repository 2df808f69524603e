"""Stepping through a match, and drawing it."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...envs import Game, SpecError
from ...envs.core.files import replacing
from ...envs.core.types import move_text
from .errors import RulesUnavailable
from .match import Match, Played, played
from .reader import Reader
from .records import Record, Step

MAX_GIF_FRAMES = 2000
CAPTION_HEIGHT = 32


class Frame(NamedTuple):
    """A checkpoint as one viewer saw it at the time."""

    at: int
    decision: Played | None  # the one that led here
    view: Any  # without the rules: the recorded position, or a seat's last recorded observation
    game: Game | None  # None without the rules

    @property
    def caption(self) -> str:
        decision = self.decision
        if decision is None:
            return "Start"
        move = "moves unseen" if decision.action is None else move_text(str(decision.action), decision.amount)
        return f"{self.at}. Seat {decision.seat}: {move}"

    def diagram(self) -> str:
        if self.game:
            return self.game.diagram(self.view)
        return self.view if isinstance(self.view, str) else json.dumps(self.view)


def frames(reader: Reader, record: Record, seat: int | None, first: int) -> Iterator[Frame]:
    """From checkpoint `first` on."""

    def shown(at: int, step: Step) -> Played:
        return played(step, at, seat, record.setup.public_moves and not step.after.mid_round)

    def recorded() -> Iterator[Frame]:
        view: Any = record.birth.start.position if seat is None else None
        yield Frame(0, None, view, None)
        for at, step in enumerate(reader.steps(record.id, 0, record.head.standing.decisions), 1):
            view = step.after.position if seat is None else step.view() if step.seat == seat else view
            yield Frame(at, shown(at, step), view, None)

    try:
        playout = reader.bookmarks.playout(reader, record, first - 1) if first else reader.start(record)
    except RulesUnavailable:
        yield from itertools.islice(recorded(), first, None)
        return
    if not first:
        yield Frame(0, None, playout.state.view(seat), playout.game)
    for step in reader.advance(record, playout, record.head.standing.decisions):
        yield Frame(playout.decisions, shown(playout.decisions, step), playout.state.view(seat), playout.game)


def _draw(frame: Frame, caption: str) -> Any:
    from PIL import ImageDraw, ImageOps

    from ...envs.core import drawing

    picture = frame.game.picture(frame.view) if frame.game else drawing.text_picture(frame.diagram())
    image = ImageOps.expand(picture, (0, 0, 0, CAPTION_HEIGHT), drawing.INK)
    drawing.centred(ImageDraw.Draw(image), image.height - CAPTION_HEIGHT / 2, " ".join(caption.split()), size=16)
    return image


def write_gif(path: Path, match: Match, stretch: Iterator[Frame], count: int, seconds: float) -> None:
    """`count` frames of `match`, each shown for `seconds`. The encoder holds them all, hence the limit."""
    if count > MAX_GIF_FRAMES:
        raise SpecError(
            f"A GIF holds up to {MAX_GIF_FRAMES:,} checkpoints, not {count:,}. Choose the first and the last."
        )

    def caption(frame: Frame) -> str:
        ending = f" ({match.reason})" if frame.at == match.at and match.reason else ""
        return frame.caption + ending + ("" if frame.game else " [unverified]")

    images = (_draw(frame, caption(frame)) for frame in stretch)
    durations = [round(seconds * 1000)] * (count - 1) + [round(seconds * 3000)]
    with replacing(path) as file:
        next(images).save(
            file, "GIF", save_all=True, append_images=images, duration=durations if count > 1 else durations[0], loop=0
        )
