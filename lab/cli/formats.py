"""`gamelab import` and `gamelab export`"""

import itertools
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .matches import DB, Db, Principal, opened
from .output import Json, progress_bar, report, say

if TYPE_CHECKING:
    from .. import Imported, Lab

Format = Annotated[str | None, typer.Option(help="pgn, phh, phhs, acpc, openspiel or jsonl. By default, the file's.")]
SHOWN = 20  # refusals of one file, without --json


def _import(lab: "Lab", path: Path, options: dict[str, Any]) -> "Imported":
    from rich.markup import escape

    with progress_bar(f"Importing {escape(ascii(path.name))}", path.stat().st_size if path.is_file() else None) as bar:
        return lab.import_file(sys.stdin.buffer if str(path) == "-" else path, progress=bar, **options)


def _print_json(path: Path, done: "Imported") -> None:
    counts = {"file": str(path), "format": done.format, "imported": len(done.matches), "duplicates": done.duplicates}
    sys.stdout.write(json.dumps(counts)[:-1] + ', "refused": [')
    for index, refusal in enumerate(done.refused):
        sys.stdout.write(", " * bool(index) + json.dumps(refusal._asdict()))
    say("]}")


def _print(path: Path, done: "Imported") -> None:
    for refusal in itertools.islice(done.refused, SHOWN):
        say(f"Refused {refusal}")
    if len(done.refused) > SHOWN:
        say(f"Refused {len(done.refused) - SHOWN:,} more, which --json lists.")
    ids = list(dict.fromkeys(done.matches[at].id for at in (0, -1))) if done.matches else []
    summary = done if done.matches or done.duplicates or done.refused else "it holds no games"
    say(f"{path}: {summary}." + f" Match{'es' * (len(ids) > 1)} {' to '.join(ids)}." * bool(ids))


def import_files(
    files: Annotated[list[Path], typer.Argument(help="The files, or - for standard input.")],
    format: Format = None,
    game: Annotated[str | None, typer.Option(help="An ACPC log's stacks and blinds, as a holdem spec.")] = None,
    encoding: Annotated[str, typer.Option(help="By default UTF-8, with other bytes read as Latin-1.")] = "utf-8",
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Bring in games: PGN, PHH, ACPC logs, OpenSpiel's text or JSON Lines. The status is 1 if any is refused."""
    from ...envs import SpecError

    whole = True
    with opened(db, principal) as lab:
        for path in files:
            try:
                done = _import(lab, path, {"format": format, "game": game, "encoding": encoding})
            except SpecError as error:
                if len(files) == 1:
                    raise
                report(as_json, {"file": str(path), "error": str(error)}, f"Error: {error}")
                whole = False
            else:
                (_print_json if as_json else _print)(path, done)
                whole &= not done.refused and bool(done.matches or done.duplicates)
    if not whole:
        raise typer.Exit(1)


def export(
    file: Annotated[Path, typer.Argument(help="The file to write, or - for standard output.")],
    ids: Annotated[list[str] | None, typer.Argument(help="Matches. By default, all that the filters leave.")] = None,
    format: Format = None,
    game: Annotated[str | None, typer.Option(help="A name, or a spec. By default, the format's game.")] = None,
    status: str | None = None,
    player: Annotated[str | None, typer.Option(help="The name of a player in any seat.")] = None,
    origin: Annotated[str | None, typer.Option(help="created, branch, recorded, fixture or imported.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many of the newest.")] = None,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Write matches as PGN, PHH, an ACPC log, OpenSpiel's text or JSON Lines. Nothing is hidden."""
    from ..formats.kinds import named

    piped = str(file) == "-"
    if ids and any(each is not None for each in (game, status, player, origin, limit)):
        raise typer.BadParameter("give ids or filters, not both")
    if piped and as_json:
        raise typer.BadParameter("standard output holds the export", param_hint="--json")
    kind = named(format, str(file))
    with opened(db, principal) as lab:
        game = game or (kind.game if kind else None)
        matches = ids or lab.matches(game=game, status=status, player=player, origin=origin, limit=limit)
        target = sys.stdout.buffer if piped else file
        with progress_bar("Exporting", len(matches)) as progress:
            count = lab.export_file(target, matches, format=format, progress=progress)
    if not piped:
        report(
            as_json, {"file": str(file), "exported": count}, f"Wrote {count:,} match{'es' * (count != 1)} to {file}."
        )
