"""`gamelab tournament ...`"""

import contextlib
import itertools
import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from .matches import (
    DB,
    Db,
    Key,
    MaxBytes,
    MaxDecisions,
    MaxSeconds,
    Principal,
    Revision,
    deleting,
    opened,
    require_revision_with_key,
)
from .output import STYLE, Json, Seed, plain, progress_bar, report, say

if TYPE_CHECKING:
    from .. import Lab, Tournament

INTERRUPTED = 130  # the exit status after Ctrl-C


class _RunByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args and args[0] in self.commands else ["run", *(args or ["--help"])])


app = typer.Typer(cls=_RunByDefault, help="Compare players in a durable round robin or gauntlet.", **STYLE)

Id = Annotated[str, typer.Argument(help="The tournament's id.")]
Csv = Annotated[Path | None, typer.Option(help="Write the results to this CSV file.")]
Html = Annotated[Path | None, typer.Option(help="Write a self-contained report to this file.")]


def _show(tournament: "Tournament", as_json: bool, csv: Path | None = None, html: Path | None = None) -> None:
    report(as_json, tournament.to_dict(), tournament)
    if csv:
        tournament.write_csv(csv)
    if html:
        tournament.write_html(html)


def _named(entry: str) -> tuple[str | None, str]:
    """NAME=SPEC, or a bare spec, whose own = signs come after a bracket."""
    name, equals, spec = entry.partition("=")
    return (name.strip(), spec) if equals and "(" not in name else (None, entry)


def _competitors(entries: list[str]) -> list[str] | dict[str, str]:
    named = [_named(entry) for entry in entries]
    if all(name is None for name, _ in named):
        return entries
    by_name = {spec if name is None else name: spec for name, spec in named}
    if len(by_name) < len(named):
        raise typer.BadParameter("two competitors have one name", param_hint="COMPETITORS")
    return by_name


def _sprt(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(word) for word in text.split(",")]
    except ValueError:
        raise typer.BadParameter("write it as ELO0,ELO1 or ELO0,ELO1,ALPHA,BETA", param_hint="--sprt") from None


def _chosen(lab: "Lab", settings: dict[str, Any], spec: Path | None, id: str | None, key: str | None) -> "Tournament":
    """A new tournament, the one named, or else the newest that has not ended. Flags override a spec."""
    from .. import Experiment, NotFound

    if id is not None and (settings or spec):
        raise typer.BadParameter("a tournament keeps the settings that it was made with", param_hint="--resume")
    if id is not None:
        return lab.inspect_tournament(id)
    if settings or spec:
        settings = (Experiment.read(spec).for_tournament() if spec else {}) | settings
        if "competitors" not in settings:
            raise typer.BadParameter("give a game and at least two competitors, or --spec")
        return lab.inspect_tournament(lab.tournament(**settings, attempt_key=key).id)
    for tournament in lab.tournaments():
        if tournament.status in ("ready", "running", "paused"):
            return tournament
    raise NotFound(f"There is no tournament to continue in {str(lab.path)!r}. Give a game and its competitors.")


def _advise(tournament: "Tournament", db: Path, principal: str) -> None:
    where = f" --db {shlex.quote(str(db))}" * (db != DB) + f" --principal {shlex.quote(principal)}" * (
        principal != "local"
    )
    with contextlib.redirect_stdout(sys.stderr):
        if tournament.reason == "human" and (match := tournament.current):
            say(f"Match {match.id} waits for a human: gamelab match act {match.id} MOVE{where}")
        if tournament.status in ("ready", "paused"):
            say(f"Continue with: gamelab tournament --resume {tournament.id} --until-done{where}")


@app.command(epilog="Also: gamelab tournament list | show | fixtures | spec | pause | stop | delete.")
def run(
    game: Annotated[str | None, typer.Argument(help="A name or a spec, such as 'holdem(stack=1000)'.")] = None,
    competitors: Annotated[
        list[str] | None, typer.Argument(help="Two or more players, each SPEC or NAME=SPEC.")
    ] = None,
    spec: Annotated[Path | None, typer.Option(help="A TOML file with the settings. Flags override it.")] = None,
    pairs: Annotated[int | None, typer.Option(help="Seat-swapped pairs for each pairing; 100 by default.")] = None,
    gauntlet: Annotated[bool, typer.Option("--gauntlet", help="Only the first competitor meets the others.")] = False,
    opening: Annotated[int | None, typer.Option(help="Random decisions that open each pair.")] = None,
    book: Annotated[Path | None, typer.Option(help="Chess openings, in an EPD or PGN file.")] = None,
    sprt: Annotated[str | None, typer.Option(help="Stop at a verdict: ELO0,ELO1 or ELO0,ELO1,ALPHA,BETA.")] = None,
    seed: Seed = None,
    max_decisions: MaxDecisions = None,
    max_seconds: MaxSeconds = None,
    max_bytes: MaxBytes = None,
    resume: Annotated[str | None, typer.Option(help="The id of a tournament to continue.")] = None,
    until_done: Annotated[bool, typer.Option("--until-done", help="Play to the end. Ctrl-C pauses.")] = False,
    seconds: Annotated[float | None, typer.Option(help="Pause after this long; 60 by default.")] = None,
    workers: Annotated[int | None, typer.Option(help="Local processes. By default one a core, once that pays.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to play on.")] = None,
    player: Annotated[list[str] | None, typer.Option(help="NAME=SPEC: supplies a stored competitor again.")] = None,
    csv: Csv = None,
    html: Html = None,
    revision: Revision = None,
    attempt_key: Annotated[str | None, typer.Option(help="A repeat with this key continues the same one.")] = None,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Start a tournament, and play it for a burst. With no game, continue the newest that has not ended."""
    from ...envs import GamelabError
    from ..tournaments.runner import Options

    flags: dict[str, Any] = {
        "game": game,
        "competitors": _competitors(competitors) if competitors else None,
        "pairs": pairs,
    }
    flags |= {"gauntlet": gauntlet or None, "opening": opening, "book": book, "sprt": _sprt(sprt), "seed": seed}
    flags |= {"max_decisions": max_decisions, "max_seconds": max_seconds, "max_bytes": max_bytes}
    supplied = {name or each: each for name, each in map(_named, player or ())}
    how: dict[str, Any] = {"seconds": seconds, "until_done": until_done, "workers": workers, "scheduler": scheduler}
    Options.of(**how)  # refuses bad ones before a tournament is made
    settings, interrupted = {name: value for name, value in flags.items() if value is not None}, False
    with opened(db, principal) as lab:
        # What a player prints goes to standard error, where it cannot break the JSON.
        with contextlib.redirect_stdout(sys.stderr):
            tournament = _chosen(lab, settings, spec, resume, attempt_key)
            try:
                if tournament.status != "completed":
                    with progress_bar(f"Tournament {tournament.id}", tournament.total) as progress:
                        tournament = lab.run_tournament(
                            tournament.id,
                            revision=tournament.revision if revision is None else revision,
                            competitors=supplied,
                            progress=lambda now: progress(now.played),
                            **how,
                        )
            except KeyboardInterrupt:
                tournament, interrupted = lab.inspect_tournament(tournament.id), True
            except GamelabError:
                with contextlib.suppress(GamelabError):  # it may have been deleted
                    if (kept := lab.inspect_tournament(tournament.id)).status in ("ready", "paused"):
                        say(f"Tournament {kept.id} is kept, with {kept.played:,} of {kept.total:,} games played.")
                        _advise(kept, db, principal)
                raise
        _show(tournament, as_json, csv, html)
        _advise(tournament, db, principal)
    if interrupted:
        raise typer.Exit(INTERRUPTED)


@app.command()
def show(
    id: Id, csv: Csv = None, html: Html = None, db: Db = DB, principal: Principal = "local", as_json: Json = False
) -> None:
    """Show the results so far."""
    with opened(db, principal) as lab:
        _show(lab.inspect_tournament(id), as_json, csv, html)


@app.command("list")
def list_tournaments(
    limit: Annotated[int, typer.Option(min=1)] = 50, db: Db = DB, principal: Principal = "local", as_json: Json = False
) -> None:
    """List tournaments, newest first. JSON output has one line for each."""
    from ...envs.core.text import table

    with opened(db, principal) as lab:
        found = lab.tournaments(limit=limit)
    rows = [["ID", "GAME", "COMPETITORS", "GAMES", "STATUS", "REASON"]]
    for each in found:
        game, games = each.game.partition("(")[0], f"{each.played:,} of {each.total:,}"
        rows.append([each.id, game, ", ".join(each.competitors)[:60], games, each.status, each.reason or ""])
        if as_json:
            say(json.dumps(each.summary()))
    if not as_json:
        say(table(rows) if found else f"No tournaments in {db}.")


@app.command()
def fixtures(
    id: Id,
    competitors: Annotated[list[str] | None, typer.Argument(help="Only the games of one or two, by name.")] = None,
    status: Annotated[str | None, typer.Option(help="completed, incomplete or failed.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """List the games that have ended, with their matches' ids. JSON output has one line for each."""
    from ...envs.core.text import table

    with opened(db, principal) as lab:
        found = lab.inspect_tournament(id).fixtures(*competitors or (), status=status)
        rows: list[list[Any]] = [["MATCH", "ROUND", "SEATS", "RETURNS", "STATUS", "REASON"]]
        for each in itertools.islice(found, limit):
            if as_json:
                say(json.dumps(vars(each)))
                continue
            returns = ", ".join(f"{value:+.10g}" for value in each.returns or ())
            rows.append(
                [each.id, each.round, ", ".join(each.seats), returns, each.status, " ".join(each.reason.split())]
            )
        if not as_json:
            more = f"\nThe first {limit:,} of {len(found):,}. See more with --limit." * (len(found) > limit)
            say(table(rows) + more if found else "No such games.")


@app.command("spec")
def write_spec(id: Id, db: Db = DB, principal: Principal = "local") -> None:
    """Print the TOML spec that plays a tournament again."""
    with opened(db, principal) as lab:
        sys.stdout.buffer.write(plain(lab.inspect_tournament(id).spec.to_toml()).encode())  # TOML is UTF-8 anywhere


def _naming(lab: "Lab", id: str, revision: int | None, key: str | None) -> dict[str, Any]:
    require_revision_with_key(revision, key)
    if revision is not None:
        return {"revision": revision, "attempt_key": key}
    now = lab.inspect_tournament(id)
    return {"revision": now.revision, "run_revision": now.run_revision}


def _halting(command: str, description: str) -> None:
    @app.command(command, help=description)
    def halt(
        id: Id,
        revision: Revision = None,
        attempt_key: Key = None,
        db: Db = DB,
        principal: Principal = "local",
        as_json: Json = False,
    ) -> None:
        with opened(db, principal) as lab:
            _show(getattr(lab, f"{command}_tournament")(id, **_naming(lab, id, revision, attempt_key)), as_json)


_halting("pause", "Pause a tournament, even one that another terminal is running.")
_halting("stop", "End a tournament for good, keeping its results.")
deleting(
    app,
    "tournament",
    "inspect_tournament",
    "delete_tournament",
    "Remove a tournament and its fixtures. Their branches stay.",
)
