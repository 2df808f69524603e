"""Making, reading and changing matches."""

import contextlib
import dataclasses
import functools
import itertools
import math
from concurrent.futures import Future
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from ...envs import GamelabError, SpecError
from ...envs.core.errors import shown, whole
from ..matches.errors import NotFound
from ..matches.ledger import checked_name
from ..matches.match import Match
from ..process.report import ProcessReport
from ..tournaments.runner import HUMAN
from . import analyses, costs, shapes, tournament_routes, views
from .background import log_failure
from .errors import Forbidden
from .service import Access, After, At, Id, Limit, MatchOwner, Offset, Owner, Seat, Viewer, Wait
from .tokens import Caller

router = APIRouter(prefix="/matches")


def _key(access: Access, id: str, body: shapes.Attempt) -> str:
    """A guest's keys are kept apart, or it could find out, or use up, those of the principal."""
    key = checked_name("attempt_key", body.attempt_key)
    return f"guest {id} {access.seat} {key}" if access.guest else key


def _start(access: Access, command: str, id: str, revision: int, key: str) -> Future[Match]:
    """A step, a run or a resumption. The future gets its first receipt."""
    match = access.lab.get(id)
    call = functools.partial(getattr(access.lab, command), id, revision=revision, attempt_key=key)
    if match.revision > revision:  # a repeat or a stale request plays nothing, so it needs no slot
        (done := Future[Match]()).set_result(call())
        return done
    players = [name for seat, name in enumerate(match.seats) if seat not in match.humans]
    access.admission.require_stored(players, match.get_game())
    return access.background.run_match(lambda progress: call() if command == "step" else call(progress=progress))


def _continue(access: Access, tournament: str, receipt: Match, key: str) -> None:
    """Run a fixture's tournament, if it paused only for this move."""
    found = access.lab.inspect_tournament(tournament)
    current = found.current
    if found.reason == HUMAN and current and (current.id, current.revision) == (receipt.id, receipt.revision):
        tournament_routes.start(access, found, revision=found.revision, attempt_key=key)


def _answer(access: Access, receipt: Match, *, run: bool) -> Any:
    """The run's key and revision follow from the receipt, so a repeated request cannot start another."""
    answer = views.snapshot(access, receipt)
    is_ready, key = receipt.status == "ready", f"run after {receipt.attempt_key}"
    if not run or (is_ready and set(receipt.actors) <= set(receipt.humans)):
        return answer
    with contextlib.suppress(GamelabError):  # the change stands, and an explicit run says why it waits
        if tournament := views.tournament_of(receipt):
            _continue(access, tournament, receipt, key)
        elif is_ready:
            _start(access, "run", receipt.id, receipt.revision, key).add_done_callback(log_failure)
    return answer


@router.get("", response_model=shapes.Page[shapes.Summary])
def list_matches(
    owner: Owner,
    game: Annotated[str | None, Query(pattern="^[A-Za-z_][A-Za-z0-9_]*$", description="A name.")] = None,
    status: str | None = None,
    player: str | None = None,
    origin: str | None = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Any:
    """This principal's matches, newest first."""
    admission = owner.admission
    if player in admission.players:
        player = admission.players[player or ""].name
    found = owner.lab.matches(game=admission.games.get(game or "", game), status=status, player=player, origin=origin)
    return {"total": len(found), "items": [views.summary(owner, match) for match in found[offset : offset + limit]]}


@router.post("", response_model=shapes.Snapshot)
def create_match(owner: Owner, body: shapes.NewMatch, seat: Seat = None) -> Any:
    """A new match. Each seat is "human" or a player."""
    with owner.background.jobs.held():
        game = owner.admission.game(str(body.game))
        if seat is not None:
            whole("The seat", seat, 0, game.num_players() - 1)
        costs.require_short(game, body.limits.max_decisions)
        seats = owner.admission.lineup([*map(str, body.seats)], game)
        match = owner.lab.create(game, seats, seed=body.seed, attempt_key=body.attempt_key, **dict(body.limits))
    return _answer(dataclasses.replace(owner, seat=seat), match, run=body.run)


@router.get("/{id}", response_model=shapes.Snapshot)
async def inspect_match(viewer: Viewer, id: Id, at: At = None, after: After = None, wait: Wait = 20) -> Any:
    """The match at a checkpoint. With `after`, the answer waits for a change."""
    head = await viewer.service.changed(lambda: viewer.lab.get(id), after, wait)
    return await run_in_threadpool(views.snapshot, viewer, head, at)


@router.get("/{id}/summary", response_model=shapes.Summary)
def summarize_match(owner: Owner, id: Id) -> Any:
    """Its entry in the list. It holds no position, so a client can learn who plays before it asks for a view."""
    return views.summary(owner, owner.lab.get(id))


@router.get("/{id}/game", response_model=shapes.Rules)
def game_of_match(viewer: Viewer, id: Id) -> Any:
    """Its game, with the payoff table if it has one."""
    return views.rules(viewer, viewer.lab.get(id).get_game())


@router.get("/{id}/decisions", response_model=shapes.Page[shapes.Decision])
def list_decisions(viewer: Viewer, id: Id, offset: Offset = 0, limit: Limit = 500) -> Any:
    """The moves, in order."""
    match = viewer.lab.get(id)
    return {"total": match.at, "items": views.decisions(viewer, match, offset, offset + limit)}


@router.get("/{id}/rewards", response_model=shapes.Rewards)
def rewards(viewer: Viewer, id: Id, points: Annotated[int, Query(ge=1, le=5000)] = 500) -> Any:
    """The returns so far, at the start and at up to `points` evenly spaced checkpoints, of which the last is one."""
    match = viewer.lab.get(id).seen_by(viewer.seat)
    stride = max(1, math.ceil(match.at / points))
    every = enumerate(match.returns_after(0, match.at), 1)
    kept = [(0, match.revisit(0).returns)]
    kept += itertools.islice(every, (match.at - 1) % stride, None, stride)
    return {"at": [at for at, _ in kept], "returns": [returns for _, returns in kept]}


@router.get("/{id}/analyses/{name}", response_model=shapes.Analysis)
def analyse(owner: MatchOwner, id: Id, name: str, at: At = None) -> Any:
    """One analysis of a position, from what the viewer may see."""
    with owner.background.jobs.held():
        match = views.checkpoint(owner.lab.get(id), at)
        value = analyses.analyse(owner, match, name)
    return {"name": name, "title": analyses.title(name), "at": match.at, "value": value}


@router.get("/{id}/links/{seat}", response_model=shapes.Link)
def seat_link(owner: Owner, request: Request, id: Id, seat: int) -> Any:
    """The link with which a second person plays a human seat. It stores nothing, and is the same each time."""
    match, tokens = owner.lab.get(id), owner.service.tokens
    if seat not in match.humans:
        raise SpecError(f"Only a human seat has a link, and those of match {match.id} are {match.humans}.")
    token = tokens.issue(Caller(owner.lab.principal, match.id, seat, tokens.birthmark(match)))
    return {"seat": seat, "token": token, "url": f"{request.base_url}#token={token}"}


@router.get("/{id}/evidence", response_model=shapes.Page[shapes.Process])
def list_evidence(viewer: Viewer, id: Id, at: At = None, offset: Offset = 0, limit: Limit = 50) -> Any:
    """The viewer's Processes up to a checkpoint, newest first."""
    found = viewer.lab.processes(id, seat=viewer.seat, at=at)
    return {"total": len(found), "items": [each.summary() for each in found[offset : offset + limit]]}


def _process(access: Access, id: str, process: str, at: int | None = None) -> ProcessReport:
    """Its id alone would find one of any match."""
    match = access.lab.get(id)
    with contextlib.suppress(NotFound):
        if access.lab.inspect_process(process).match == match.id:
            return access.lab.inspect_process(process, seat=access.seat, at=at)
    raise NotFound(f"There is no Process {shown(process)} in this view of match {match.id}.")


@router.get("/{id}/evidence/{process}", response_model=shapes.Evidence)
def inspect_evidence(viewer: Viewer, id: Id, process: str, at: At = None) -> Any:
    """One Process, with its arguments, prompts and replies."""
    return _process(viewer, id, process, at).to_dict()


@router.post("/{id}/reconcile", response_model=shapes.Snapshot)
def reconcile(owner: MatchOwner, id: Id, body: shapes.Reconcile) -> Any:
    """Settle a Process whose outcome is unknown. After "retry", resume the match; "abandon" stops it."""
    _process(dataclasses.replace(owner, seat=None), id, body.process)
    owner.lab.reconcile_process(body.process, body.outcome, note=body.note, attempt_key=body.attempt_key)
    return views.snapshot(owner, owner.lab.get(id))


@router.post("/{id}/act", response_model=shapes.Snapshot)
def act(viewer: Viewer, id: Id, body: shapes.Act) -> Any:
    """Play a human seat's move. The answer is that seat's view."""
    if viewer.guest and body.seat != viewer.seat:
        raise Forbidden(f"This link plays seat {viewer.seat}.")
    move: dict[str, Any] = body.model_dump(include={"seat", "action", "amount", "revision"})
    receipt = viewer.lab.act(id, attempt_key=_key(viewer, id, body), **move)
    return _answer(dataclasses.replace(viewer, seat=body.seat), receipt, run=body.run)


@router.post("/{id}/step", response_model=shapes.Snapshot)
def step(owner: MatchOwner, id: Id, body: shapes.Change) -> Any:
    """Make one automatic decision."""
    return views.snapshot(owner, _start(owner, "step", id, body.revision, body.attempt_key).result())


@router.post("/{id}/run", response_model=shapes.Snapshot)
def run(viewer: Viewer, id: Id, body: shapes.Change) -> Any:
    """Start a ready match. It goes on in the background until it ends, pauses or needs a human."""
    return views.snapshot(viewer, _start(viewer, "run", id, body.revision, _key(viewer, id, body)).result())


@router.post("/{id}/resume", response_model=shapes.Snapshot)
def resume(owner: MatchOwner, id: Id, body: shapes.Change) -> Any:
    """As run, for a paused or interrupted match."""
    return views.snapshot(owner, _start(owner, "resume", id, body.revision, body.attempt_key).result())


@router.post("/{id}/pause", response_model=shapes.Snapshot)
def pause(owner: MatchOwner, id: Id, body: shapes.Halt) -> Any:
    """Pause a ready or running match."""
    return views.snapshot(owner, owner.lab.pause(id, **dict(body)))


@router.post("/{id}/stop", response_model=shapes.Snapshot)
def stop(owner: MatchOwner, id: Id, body: shapes.Stop) -> Any:
    """End a match for good. `outcome` records a result such as a resignation."""
    return views.snapshot(owner, owner.lab.stop(id, **body.model_dump()))


@router.post("/{id}/branch", response_model=shapes.Snapshot)
def branch(owner: MatchOwner, id: Id, body: shapes.Branch) -> Any:
    """A new match that shares the first `at` decisions."""
    with owner.background.jobs.held():
        game = owner.lab.get(id).get_game()
        if body.limits.max_decisions:
            costs.require_short(game, body.limits.max_decisions)
        named = None if body.seats is None else [None if each is None else str(each) for each in body.seats]
        seats = named and owner.admission.lineup(named, game)
        same: dict[str, Any] = body.model_dump(include={"attempt_key", "revision", "at", "seed", "resample"})
        match = owner.lab.branch(id, seats=seats, **same, **dict(body.limits))
    return _answer(owner, match, run=body.run)


@router.post("/{id}/delete", response_model=shapes.Gone)
def delete_match(owner: Owner, id: Id, body: shapes.Change) -> Any:
    """Remove a match that is not running. Its branches stay."""
    owner.lab.delete(id, **dict(body))
    return {"id": id}
