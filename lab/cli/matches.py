"""`gamelab match ...`"""

import contextlib
import gc
import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..process.usage import usage_text
from .output import STYLE, GameSpec, Json, Seed, progress_bar, report, say, split_move

if TYPE_CHECKING:
    from .. import Lab, Match

app = typer.Typer(help="Durable matches, kept in one SQLite file.", **STYLE)

Id = Annotated[str, typer.Argument(help="The match's id.")]
Db = Annotated[Path, typer.Option(envvar="GAMELAB_DB", help="The database file.")]
Principal = Annotated[str, typer.Option(envvar="GAMELAB_PRINCIPAL", help="Whose matches.")]
Revision = Annotated[int | None, typer.Option(help="Fail unless it is at this revision. By default, the current one.")]
Key = Annotated[str | None, typer.Option(help="Repeating a command with its key and --revision does it only once.")]
Viewer = Annotated[int | None, typer.Option(help="Show only what this seat can see.")]
At = Annotated[int | None, typer.Option(help="A checkpoint: the number of decisions made. By default, all.")]
Players = Annotated[list[str] | None, typer.Option("--player", help="SEAT=SPEC. Repeat it for several seats.")]
RunRevision = Annotated[int | None, typer.Option(help="The run to end, whatever it has played since.")]
MaxDecisions = Annotated[int | None, typer.Option(help="Truncate after this many decisions.")]
MaxSeconds = Annotated[float | None, typer.Option(help="Pause a run after this long.")]
MaxBytes = Annotated[int | None, typer.Option(help="Truncate before the record grows past this.")]
SECRETS = ("position", "seed")  # a list must not spoil a hand that is being played
DB = Path("lab.db")


@contextlib.contextmanager
def opened(db: Path, principal: str) -> Iterator["Lab"]:
    from .. import Lab

    gc.freeze()  # or leaving takes a quarter of a second, to collect the libraries. No player has been imported yet.
    with Lab(db, principal=principal) as lab:
        yield lab


def heading(match: "Match") -> str:
    from ...envs.formula import shortened
    from ..process.player import label

    status = match.status + (f" ({match.reason})" if match.reason else "")
    revision = f"revision {match.revision}" + (f", run revision {match.run_revision}" if match.run_revision else "")
    seats = "; ".join(f"seat {seat}: {shortened(label(name))}" for seat, name in enumerate(match.seats))
    lines = [f"Match {match.id}, {match.game.partition('(')[0]}: {status}, {match.at} decisions, {revision}", seats]
    return "\n".join(lines + ["Unverified: the rules that made it are not installed."] * (not match.verified))


def result(match: "Match") -> str:
    returns = match.outcome["returns"] if match.outcome else match.returns
    return "Returns: " + ", ".join("?" if value is None else f"{value:+.10g}" for value in returns)


def _show(match: "Match", as_json: bool) -> None:
    if as_json:
        match.write_json(sys.stdout)
        return
    say(f"{heading(match)}\n\n{match.diagram()}\n")
    if match.status == "ready" and match.legal_moves:
        seat = match.actors[0] if match.seat is None else match.seat
        say(f"Seat {seat} to move: {', '.join(map(str, match.legal_moves))}")
    elif match.status == "ready":
        say(f"Waiting for seat {', '.join(map(str, match.actors))}")
    else:
        say(result(match))
    for seat, usage in enumerate(match.usage):
        if usage:
            say(f"Seat {seat}'s model: {usage_text(usage)}")


def _show_receipt(match: "Match", as_json: bool, seat: int | None = None) -> None:
    """Someone who plays a seat is not shown the other's cards. With two human seats, that takes `inspect --seat`."""
    humans = match.humans
    if seat is None and len(humans) > 1:
        seen = match.seen_by(humans[0])
        public = {key: value for key, value in seen.summary().items() if key not in ("seat", "returns")}
        report(as_json, public, f"{heading(seen)}\nA seat's view: gamelab match inspect {match.id} --seat N")
    else:
        _show(match.seen_by(humans[0] if seat is None and humans else seat), as_json)


def _players(pairs: list[str] | None) -> dict[int, str] | None:
    split = [pair.partition("=") for pair in pairs or ()]
    if not all(seat.strip().isdecimal() and len(seat) < 9 and spec for seat, _, spec in split):
        raise typer.BadParameter("write it as SEAT=SPEC, such as 1=equity", param_hint="--player")
    return {int(seat): spec for seat, _, spec in split} or None


def require_revision_with_key(revision: int | None, key: str | None) -> None:
    if key is not None and revision is None:
        raise typer.BadParameter(
            "it needs --revision, so that a repeat is the same request", param_hint="--attempt-key"
        )


def _naming(lab: "Lab", id: str, revision: int | None, key: str | None) -> dict[str, Any]:
    require_revision_with_key(revision, key)
    return {"revision": lab.get(id).revision if revision is None else revision, "attempt_key": key}


@app.command()
def create(
    game: GameSpec,
    seats: Annotated[list[str], typer.Argument(help="For each seat, 'human' or a player.")],
    seed: Seed = None,
    max_decisions: MaxDecisions = None,
    max_seconds: MaxSeconds = None,
    max_bytes: MaxBytes = None,
    attempt_key: Key = None,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Start a match."""
    limits: dict[str, Any] = {"max_decisions": max_decisions, "max_seconds": max_seconds, "max_bytes": max_bytes}
    with opened(db, principal) as lab:
        _show_receipt(lab.create(game, seats, seed=seed, attempt_key=attempt_key, **limits), as_json)


def _typed_move(lab: "Lab", id: str, words: list[str]) -> tuple[str, int | None]:
    """It looks at the match's start, so that a repeated command is read the same way."""
    text = " ".join(words)
    if len(words) == 1 and not text.startswith("raise "):
        return text, None
    takes_vectors = any(isinstance(move.min, list) for move in lab.inspect(id, at=0).legal_moves)
    return (text, None) if takes_vectors else split_move(text)


@app.command(context_settings={"ignore_unknown_options": True})  # so that -0.5 is a move
def act(
    id: Id,
    move: Annotated[list[str], typer.Argument(help="A move, such as e2e4, raise 300 or the vector -0.5 1.")],
    seat: Annotated[int | None, typer.Option(help="By default, the human seat that is to act.")] = None,
    revision: Revision = None,
    attempt_key: Key = None,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Play a human seat's move."""
    for word in move:
        if word.startswith("--"):
            raise typer.BadParameter(f"there is no option {word}")
    with opened(db, principal) as lab:
        if seat is None:
            match = lab.get(id)
            humans = match.humans
            waiting = (
                humans if len(humans) == 1 or attempt_key else [index for index in humans if index in match.actors]
            )
            if len(waiting) != 1:
                raise typer.BadParameter("name the human seat that is to act", param_hint="--seat")
            seat = waiting[0]
        action, amount = _typed_move(lab, id, move)
        receipt = lab.act(id, seat=seat, action=action, amount=amount, **_naming(lab, id, revision, attempt_key))
        _show_receipt(receipt, as_json, seat)


def _automatic(command: str, description: str) -> None:
    @app.command(command, help=description)
    def play_on(
        id: Id,
        players: Players = None,
        revision: Revision = None,
        attempt_key: Key = None,
        db: Db = DB,
        principal: Principal = "local",
        as_json: Json = False,
    ) -> None:
        with opened(db, principal) as lab:
            # What a seat prints goes to standard error, where it cannot break the JSON.
            with progress_bar("Playing", None) as progress, contextlib.redirect_stdout(sys.stderr):
                watch = {} if command == "step" else {"progress": lambda match: progress(match.at)}
                naming = _naming(lab, id, revision, attempt_key)
                try:
                    receipt = getattr(lab, command)(id, seats=_players(players), **watch, **naming)
                except KeyboardInterrupt:
                    match = lab.get(id)
                    advice = f" Continue with: gamelab match resume {id}" * (match.status == "paused")
                    say(f"Interrupted. Match {id} is {match.status}, with {match.at} decisions kept.{advice}")
                    raise
            _show_receipt(receipt, as_json)


def _halting(command: str, description: str) -> None:
    @app.command(command, help=description)
    def halt(
        id: Id,
        revision: Revision = None,
        run_revision: RunRevision = None,
        attempt_key: Key = None,
        db: Db = DB,
        principal: Principal = "local",
        as_json: Json = False,
    ) -> None:
        with opened(db, principal) as lab:
            if revision is None and run_revision is None and attempt_key is None:
                match = lab.get(id)
                revision, run_revision = match.revision, match.run_revision
            naming = (
                _naming(lab, id, revision, attempt_key)
                if run_revision is None
                else {"revision": revision, "attempt_key": attempt_key}
            )
            _show_receipt(getattr(lab, command)(id, run_revision=run_revision, **naming), as_json)


_automatic("step", "Make one automatic decision.")
_automatic("run", "Play a ready match until it ends, pauses or needs a human.")
_automatic("resume", "Play on from a pause or an interruption.")
_halting("pause", "Pause a match, even one that another terminal is running.")
_halting("stop", "End a match for good.")


@app.command()
def branch(
    id: Id,
    at: At = None,
    players: Players = None,
    seed: Annotated[int | None, typer.Option(help="Deal a fresh future.")] = None,
    resample: Annotated[int | None, typer.Option(help="The seed that draws an imported hand's unknown cards.")] = None,
    max_decisions: MaxDecisions = None,
    max_seconds: MaxSeconds = None,
    max_bytes: MaxBytes = None,
    revision: Revision = None,
    attempt_key: Key = None,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Start a new match from a checkpoint of this one, with other players if you name any."""
    limits: dict[str, Any] = {"max_decisions": max_decisions, "max_seconds": max_seconds, "max_bytes": max_bytes}
    with opened(db, principal) as lab:
        naming = _naming(lab, id, revision, attempt_key)
        receipt = lab.branch(id, at=at, seats=_players(players), seed=seed, resample=resample, **limits, **naming)
        _show_receipt(receipt, as_json)


@app.command()
def inspect(
    id: Id, seat: Viewer = None, at: At = None, db: Db = DB, principal: Principal = "local", as_json: Json = False
) -> None:
    """Show a match. Without --seat, nothing is hidden. --json exports the whole record."""
    with opened(db, principal) as lab:
        _show(lab.inspect(id, seat=seat, at=at), as_json)


@app.command("list")
def list_matches(
    game: Annotated[str | None, typer.Option(help="A name, or a spec for exact parameters.")] = None,
    status: str | None = None,
    player: Annotated[str | None, typer.Option(help="The name of a player in any seat.")] = None,
    origin: Annotated[str | None, typer.Option(help="created, branch, recorded, fixture or imported.")] = None,
    limit: Annotated[int, typer.Option(min=1)] = 50,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """List matches, newest first. JSON output has one line for each."""
    from ...envs.core.text import table

    with opened(db, principal) as lab:
        matches = lab.matches(game=game, status=status, player=player, origin=origin, limit=limit if as_json else None)
        shown = itertools.islice(matches, limit)
        if as_json:
            for match in shown:
                say(json.dumps({key: value for key, value in match.summary().items() if key not in SECRETS}))
            return
        rows = (
            [
                m.id,
                m.game.partition("(")[0],
                ", ".join(name.partition("(")[0] for name in m.seats),
                m.at,
                m.status,
                (m.reason or "")[:60],
            ]
            for m in shown
        )
        say(
            table([["ID", "GAME", "SEATS", "DECISIONS", "STATUS", "REASON"], *rows])
            if matches
            else f"No matches in {db}."
        )
        if len(matches) > limit:
            say(f"The newest {limit:,} of {len(matches):,}. See more with --limit.")


def deleting(group: typer.Typer, what: str, read: str, remove: str, description: str) -> None:
    """Give a group its `delete`. `read` and `remove` name methods of `Lab`."""

    @group.command(help=description)
    def delete(
        id: Annotated[str, typer.Argument(help=f"The {what}'s id.")],
        revision: Revision = None,
        attempt_key: Key = None,
        db: Db = DB,
        principal: Principal = "local",
        as_json: Json = False,
    ) -> None:
        from .. import Damaged

        require_revision_with_key(revision, attempt_key)
        with opened(db, principal) as lab:
            if revision is None:
                try:
                    revision = getattr(lab, read)(id).revision
                except Damaged:  # which goes at any revision
                    revision = 0
            getattr(lab, remove)(id, revision=revision, attempt_key=attempt_key)
        report(as_json, {"deleted": id}, f"Deleted {what} {id}.")


deleting(app, "match", "get", "delete", "Remove a match. Its branches stay.")
