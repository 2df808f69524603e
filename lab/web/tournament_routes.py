"""Making, reading and running tournaments."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool

from ...envs.core.registry import load_stored_game
from ..tournaments.tournament import Fixture, Tournament
from . import costs, shapes, views
from .service import Access, After, Id, Limit, Offset, Owner, Wait

router = APIRouter(prefix="/tournaments")


def _heading(access: Access, tournament: Tournament) -> dict[str, Any]:
    extra = {"seed": str(tournament.seed), "created": tournament.created}
    return tournament.summary() | views.game_names(access, tournament.game) | extra


def _standings(access: Access, tournament: Tournament) -> dict[str, Any]:
    current = tournament.current
    return _heading(access, tournament) | {
        "analyses": [*tournament.analyses],
        "current": current and current.id,
        "reconciled": current is not None and views.is_reconciled(access, current),
        "results": tournament.results.to_dict(),
    }


def _players(competitors: list[str] | dict[str, str]) -> list[str]:
    return [*competitors.values()] if isinstance(competitors, dict) else competitors


def start(access: Access, found: Tournament, **options: Any) -> None:
    """Return once its run has begun."""
    access.admission.require_stored(_players(found.spec.competitors), load_stored_game(found.game))
    access.background.run_tournament(access.lab, found.id, **options)


def _numbered(names: list[str]) -> list[str]:
    counts = (names[: at + 1].count(name) for at, name in enumerate(names))
    return [name if count == 1 else f"{name} #{count}" for name, count in zip(names, counts, strict=True)]


@router.get("", response_model=shapes.Page[shapes.Heading])
def list_tournaments(owner: Owner, offset: Offset = 0, limit: Limit = 50) -> Any:
    """This principal's tournaments, newest first."""
    found = owner.lab.tournaments()
    return {"total": len(found), "items": [_heading(owner, each) for each in found[offset : offset + limit]]}


@router.post("", response_model=shapes.Standings)
def create_tournament(owner: Owner, body: shapes.NewTournament) -> Any:
    """A new round robin or gauntlet."""
    admission, typed = owner.admission, shapes.each_competitor(str, body.competitors)
    with owner.background.jobs.held():
        game = admission.game(str(body.game))
        costs.require_short(game, body.limits.max_decisions)
        texts = _players(typed)
        specs = admission.lineup(texts, game)
        # An admitted player goes by the name that it was asked for by.
        names = typed if isinstance(typed, dict) else None if specs == texts else _numbered(texts)
        competitors = specs if names is None else dict(zip(names, specs, strict=True))
        settings = body.model_dump(exclude={"game", "competitors", "book", "limits"}, exclude_none=True)
        if body.analyses:
            settings["analyses"] = [*map(admission.analysis, body.analyses)]
        made = owner.lab.tournament(game, competitors, book=admission.book(body.book), **settings, **dict(body.limits))
    return _standings(owner, made)


@router.get("/{id}", response_model=shapes.Standings)
async def inspect_tournament(owner: Owner, id: Id, after: After = None, wait: Wait = 20) -> Any:
    """The standings and the cross-table. With `after`, the answer waits for a change."""
    found = await owner.service.changed(lambda: owner.lab.inspect_tournament(id), after, wait)
    return await run_in_threadpool(_standings, owner, found)


@router.get("/{id}/fixtures", response_model=shapes.Page[Fixture])
def list_fixtures(
    owner: Owner,
    id: Id,
    competitor: Annotated[list[str], Query(description="One for its games, or two for a cell's.")] = [],  # noqa: B006
    status: str | None = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> Any:
    """The games that have ended, in schedule order."""
    found = owner.lab.inspect_tournament(id).fixtures(*competitor, status=status)
    return {"total": len(found), "items": found[offset : offset + limit]}


@router.post("/{id}/run", response_model=shapes.Standings)
def run_tournament(owner: Owner, id: Id, body: shapes.RunTournament) -> Any:
    """Start a ready or paused tournament. It goes on in the background, for a burst of `seconds` or until done."""
    lab, found = owner.lab, owner.lab.inspect_tournament(id)
    if found.revision > body.revision:  # a repeat or a stale request, and neither plays anything
        return _standings(owner, lab.run_tournament(id, **dict(body)))
    start(owner, found, **dict(body))
    return _standings(owner, lab.inspect_tournament(id))


@router.post("/{id}/pause", response_model=shapes.Standings)
def pause_tournament(owner: Owner, id: Id, body: shapes.Halt) -> Any:
    """Pause it."""
    return _standings(owner, owner.lab.pause_tournament(id, **dict(body)))


@router.post("/{id}/stop", response_model=shapes.Standings)
def stop_tournament(owner: Owner, id: Id, body: shapes.Halt) -> Any:
    """End it for good. Its results so far are kept."""
    return _standings(owner, owner.lab.stop_tournament(id, **dict(body)))


@router.post("/{id}/delete", response_model=shapes.Gone)
def delete_tournament(owner: Owner, id: Id, body: shapes.Change) -> Any:
    """Remove one that is not running, with its games."""
    owner.lab.delete_tournament(id, **dict(body))
    return {"id": id}
