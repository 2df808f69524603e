"""`gamelab process ...`"""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .matches import DB, At, Db, Principal, Viewer, opened
from .output import STYLE, Json, report, say

if TYPE_CHECKING:
    from ..process.report import ProcessReport

app = typer.Typer(help="The evidence of language-model players.", **STYLE)

Id = Annotated[str, typer.Argument(help="The Process's id.")]


def _heading(process: "ProcessReport") -> str:
    from ..process.usage import usage_text

    place = f"match {process.match}, seat {process.seat}, checkpoint {process.at}"
    lines = f"Process {process.id} ({place}): {process.status}", process.reason, process.note, usage_text(process.usage)
    return "\n".join(filter(None, lines))


def _call(number: int, call: dict[str, Any]) -> str:
    facts = call["outcome"], call["http_status"] and f"HTTP {call['http_status']}", call["invalid"], call["detail"]
    request = call["request"]
    messages = [{"role": "system", "content": request.get("system")}, *request.get("messages", ())]
    messages.append({"role": "reply", "content": call["response"] if call["text"] is None else call["text"]})
    title = f"Call {number}, {call['step']}, {call['model']} on {call['connection']}: {', '.join(filter(None, facts))}"
    return "\n".join([title, *(f"[{each['role']}]\n{each['content']}" for each in messages if each["content"])])


@app.command("list")
def list_processes(
    match: Annotated[str | None, typer.Argument(help="A match's id. By default, all matches.")] = None,
    seat: Viewer = None,
    at: At = None,
    limit: Annotated[int, typer.Option(min=1)] = 50,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """List Processes, newest first. JSON output has one line for each."""
    from ...envs.core.text import table
    from ..process.usage import usage_text

    with opened(db, principal) as lab:
        found = lab.processes(match, seat=seat, at=at, limit=limit + 1)
    if as_json:
        for process in found[:limit]:
            say(json.dumps(process.summary()))
        return
    rows = ([p.id, p.match, p.seat, p.at, p.status, usage_text(p.usage)] for p in found[:limit])
    say(table([["ID", "MATCH", "SEAT", "AT", "STATUS", "USAGE"], *rows]) if found else f"No Processes in {db}.")
    if len(found) > limit:
        say(f"The newest {limit:,}. See more with --limit.")


@app.command()
def show(
    id: Id, seat: Viewer = None, at: At = None, db: Db = DB, principal: Principal = "local", as_json: Json = False
) -> None:
    """Show a Process's prompts and replies. --json exports all its evidence."""
    with opened(db, principal) as lab:
        process = lab.inspect_process(id, seat=seat, at=at)
        data = process.to_dict()
    calls = (_call(number, call) for number, call in enumerate(data["calls"], 1))
    report(as_json, data, "\n\n".join([_heading(process), *calls]))


@app.command()
def reconcile(
    id: Id,
    outcome: Annotated[str, typer.Argument(help="'retry' lets a resume ask anew. 'abandon' stops the match.")],
    note: Annotated[str | None, typer.Option(help="Kept with the evidence, such as what the provider billed.")] = None,
    attempt_key: Annotated[str | None, typer.Option(help="A repeat with this key does it only once.")] = None,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Settle a Process whose outcome is unknown. This sends nothing."""
    with opened(db, principal) as lab:
        process = lab.reconcile_process(id, outcome, note=note, attempt_key=attempt_key)
    report(as_json, process.summary(), _heading(process))
