"""`gamelab serve`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .matches import DB, Db
from .output import Json, report


def _admit(flag: str, shape: str, what: str) -> Any:
    return typer.Option(flag, metavar=shape, help=f"{what} Repeat it for several.", show_default=False)


def _named(flag: str, entries: list[str] | None) -> dict[str, str]:
    from ...envs import SpecError

    named = {}
    for entry in entries or []:
        name, equals, value = entry.partition("=")
        if not equals or "(" in name or name.strip() in named:
            raise SpecError(f"{flag} takes NAME=VALUE, with each name once, not {entry!r}.")
        named[name.strip()] = value
    return named


def _files(flag: str, entries: list[str] | None) -> dict[str, Path]:
    return {name: Path(value).expanduser() for name, value in _named(flag, entries).items()}


def serve(
    db: Db = DB,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. 0 takes a free one.")] = 8765,
    principals: Annotated[
        list[str] | None,
        typer.Option("--principal", envvar="GAMELAB_PRINCIPAL", help="Whose matches. Each one gets a link."),
    ] = None,
    players: Annotated[list[str] | None, _admit("--player", "NAME=SPEC", "Admit a program, model or Process.")] = None,
    games: Annotated[list[str] | None, _admit("--game", "NAME=SPEC", "Admit a game from a file or OpenSpiel.")] = None,
    books: Annotated[list[str] | None, _admit("--book", "NAME=FILE", "Admit a book of chess openings.")] = None,
    analyses: Annotated[list[str] | None, _admit("--analysis", "NAME=FILE", "Show the formula NAME(view).")] = None,
    renderers: Annotated[list[str] | None, _admit("--renderer", "GAME=FILE", "Draw a game with an ES module.")] = None,
    as_json: Json = False,
) -> None:
    """Play, watch, replay and compare in a browser."""
    from ...wrappers.extra import require_web

    require_web()
    from ..web.admission import Admission
    from ..web.server import Server
    from ..web.service import Service

    admission = Admission(
        players=_named("--player", players),
        games=_named("--game", games),
        books=_files("--book", books),
        analyses=_files("--analysis", analyses),
        renderers=_files("--renderer", renderers),
    )
    server = Server(Service(db, principals or ["local"], admission), port)
    links = {name: server.link(name) for name in server.service.labs}
    lines = [f"{name}: {link}" for name, link in links.items()]
    report(as_json, {"url": server.url, "links": links}, "\n".join([*lines, f"Serving {db}. Ctrl-C stops it."]))
    server.serve_until_stopped()
