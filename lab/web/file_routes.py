"""Pictures, and files that go in and out."""

import contextlib
import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response

from ...envs import GamelabError, SpecError
from ..formats import kinds, reading
from . import shapes, views
from .admission import Admission
from .errors import NotAdmitted, TooCostly
from .service import At, Id, MatchOwner, Owner, Viewer

IMPORT_SECONDS, LISTED = 60, 100
MatchFormat = Literal["json", "gif", "pgn", "phh", "acpc", "openspiel", "jsonl"]
router = APIRouter()
_TYPES = {"json": "application/json", "gif": "image/gif", "csv": "text/csv", "html": "text/html"}


def _answers(*types: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {each: {} for each in types}}}}


@contextlib.contextmanager
def _scratch(name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, name)


def _download(path: Path) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
    return Response(path.read_bytes(), headers=headers, media_type=_TYPES.get(path.suffix[1:], "text/plain"))


@router.get("/matches/{id}/picture", **_answers("image/png"))
def picture(viewer: Viewer, id: Id, at: At = None) -> Response:
    """The view, as the game draws it."""
    match, file = views.checkpoint(viewer.lab.get(id), at).seen_by(viewer.seat), io.BytesIO()
    match.get_game().picture(match.view).save(file, "PNG")
    return Response(file.getvalue(), media_type="image/png")


@router.get("/matches/{id}/export", **_answers("application/json", "image/gif", "text/plain"))
def export_match(owner: MatchOwner, id: Id, format: MatchFormat = "json") -> Response:
    """The match as a file. Only json and gif can be narrowed to a seat's view."""
    match = owner.lab.get(id).seen_by(owner.seat)
    with owner.background.jobs.held(), _scratch(f"match-{match.id}.{format}") as path:
        if format == "gif":
            owner.lab.write_gif(id, path, seat=owner.seat)
        elif format == "json":
            with path.open("w", encoding="utf-8") as file:
                match.revisit().write_json(file)
        elif owner.seat is None:
            owner.lab.export_file(path, match, format=format)
        else:
            raise SpecError(f"{format} hides nothing, so it cannot be a seat's view. Use json, or leave out the seat.")
        return _download(path)


@router.get("/tournaments/{id}/export", **_answers("text/csv", "text/html", "text/plain"))
def export_tournament(owner: Owner, id: Id, format: Literal["csv", "html", "toml"] = "csv") -> Response:
    """The results, a report with plots, or the spec that plays it again."""
    found = owner.lab.inspect_tournament(id)
    with owner.background.jobs.held(), _scratch(f"tournament-{found.id}.{format}") as path:
        if format == "toml":
            path.write_text(found.spec.to_toml(), encoding="utf-8")
        else:
            (found.write_csv if format == "csv" else found.write_html)(path)
        return _download(path)


class _Line(msgspec.Struct):
    game: str


def _admitted_format(admission: Admission, data: bytes, name: str) -> str:
    """The format of a file that names only games that a request may."""
    with reading.opened(data, "utf-8") as source:
        kind, lines = source.lines(kinds.named(None, name))
        if kind.name == "openspiel":
            raise NotAdmitted("OpenSpiel's text can name any of its games. Bring it in with `gamelab import`.")
        for _, text in kind.split(lines) if kind.name == "jsonl" else ():
            try:
                admission.game(msgspec.json.decode(text, type=_Line).game)
            except NotAdmitted:
                raise
            except (GamelabError, msgspec.DecodeError, RecursionError, UnicodeError):
                pass  # the import refuses this game, and says why
    return kind.name


async def _upload(request: Request) -> bytes:
    return await request.body()


_BYTES = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}


@router.post("/imports", response_model=shapes.Imported, openapi_extra=_BYTES)
def import_file(
    owner: Owner,
    data: Annotated[bytes, Depends(_upload)],
    name: Annotated[str, Query(description="The file's name, whose suffix gives the format.")] = "",
) -> Any:
    """Store the games that the lab does not have, so a repeat adds nothing. It lists the first 100 of each kind."""

    def progress(_: int) -> None:
        if time.monotonic() > deadline:
            raise TooCostly(f"The import stopped after {IMPORT_SECONDS} seconds. For the rest, use `gamelab import`.")

    with owner.background.jobs.held():
        deadline = time.monotonic() + IMPORT_SECONDS
        done = owner.lab.import_file(data, format=_admitted_format(owner.admission, data, name), progress=progress)
    return {
        "total": len(done.matches),
        "items": [views.summary(owner, match) for match in done.matches[:LISTED]],
        "duplicates": done.duplicates,
        "refused": [*map(str, done.refused[:LISTED])],
    }
