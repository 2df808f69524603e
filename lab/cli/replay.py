"""`gamelab replay`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .matches import DB, Db, Principal, Viewer, heading, opened, result
from .output import Json, progress_bar, say


def replay(
    id: Annotated[str | None, typer.Argument(help="The match's id. By default, the newest.")] = None,
    seat: Viewer = None,
    first: Annotated[int, typer.Option(help="The first checkpoint to show.")] = 0,
    last: Annotated[int | None, typer.Option(help="The last checkpoint to show.")] = None,
    gif: Annotated[Path | None, typer.Option(help="Write an animation here instead of showing the steps.")] = None,
    wait: Annotated[bool, typer.Option(help="In a terminal, wait for Enter after each step.")] = True,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Check a match against the rules, then step through it."""
    from .. import NotFound

    with opened(db, principal) as lab:
        if id is None:
            if not (newest := lab.matches(limit=1)):
                raise NotFound(f"There are no matches in {str(db)!r}.")
            id = newest[0].id
        with progress_bar("Checking", None):
            match = lab.get(id).seen_by(seat).revisit()  # which leaves bookmarks for all that follows
            title = heading(match)
            if gif:
                lab.write_gif(id, gif, seat=seat, first=first, last=last)
        if as_json and first:
            raise typer.BadParameter("JSON holds a match from its start", param_hint="--first")
        end = match if last is None else match.revisit(last)
        if as_json:
            end.write_json(sys.stdout)
            return
        frames = () if gif else lab.frames(id, seat=seat, first=first, last=end.at)
        say(title)
        wait = wait and sys.stdin.isatty() and sys.stdout.isatty()
        for frame in frames:
            why = f"  ({frame.decision.explanation})" if frame.decision and frame.decision.explanation else ""
            say(f"\n{frame.caption}{why}\n{frame.diagram()}")
            if wait and frame.at < end.at:
                answer = typer.prompt("Enter: next, a: all, q: quit", "", show_default=False).strip().lower()
                if answer == "q":
                    return
                wait = answer != "a"
        say(f"Wrote {gif}" if gif else f"\n{result(end)}")
