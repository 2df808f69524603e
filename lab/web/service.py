"""What the routes share, and the only two ways for one to reach a `Lab`: as its owner, or as a viewer of one match."""

import asyncio
import contextlib
import dataclasses
import os
import time
from collections.abc import Callable, Sequence
from typing import Annotated, Protocol, TypeVar

from fastapi import Depends, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from ...envs import SpecError
from ..matches.errors import NotFound
from ..matches.lab import Lab
from .admission import Admission
from .background import Background
from .errors import Forbidden, Unauthorized
from .shapes import MAX_NUMBER
from .tokens import Caller, Tokens

POLL_SECONDS = 0.04

Id = Annotated[str, Path(examples=["1"])]
At = Annotated[int | None, Query(ge=0, le=MAX_NUMBER, description="The number of decisions made. By default, all.")]
Offset = Annotated[int, Query(ge=0, le=MAX_NUMBER)]
Limit = Annotated[int, Query(ge=0, le=1000)]
After = Annotated[int | None, Query(description="Wait until the revision is another than this.")]
Wait = Annotated[float, Query(ge=0, le=60, description="The most seconds to wait.")]


class Changing(Protocol):
    @property
    def revision(self) -> int: ...
    @property
    def status(self) -> str: ...


C = TypeVar("C", bound=Changing)


class Service:
    def __init__(self, path: str | os.PathLike[str], principals: Sequence[str], admission: Admission) -> None:
        if not principals:
            raise SpecError("A server needs a principal.")
        self.labs = {name: Lab(path, principal=name) for name in principals}
        self.admission, self.background = admission, Background()
        self.tokens = Tokens(self.labs[principals[0]].path)

    def identify(self, token: str) -> Caller:
        caller = self.tokens.holder(token)
        if caller.principal not in self.labs:
            raise Unauthorized("This token's principal was not named when the server started.")
        return caller

    async def changed(self, read: Callable[[], C], after: int | None, seconds: float) -> C:
        """`read()`, once it is past revision `after`. Any process may change the file, so it is polled."""
        deadline = time.monotonic() + seconds
        first = found = await run_in_threadpool(read)
        while (found.revision, found.status) == (after, first.status):  # an interruption keeps the revision
            if time.monotonic() >= deadline or self.background.closed:
                break
            await asyncio.sleep(POLL_SECONDS)
            found = await run_in_threadpool(read)
        return found

    def close(self) -> None:
        self.background.close()
        for lab in self.labs.values():
            lab.close()


@dataclasses.dataclass(frozen=True)
class Access:
    service: Service
    lab: Lab
    guest: bool = False
    seat: int | None = None  # whose view the answer is

    @property
    def admission(self) -> Admission:
        return self.service.admission

    @property
    def background(self) -> Background:
        return self.service.background


async def _owner(request: Request) -> Access:
    service, caller = request.app.state.service, request.state.caller
    if caller.is_guest:
        raise Forbidden("A seat link shows one seat's view and plays its moves, and can do nothing else.")
    return Access(service, service.labs[caller.principal])


Owner = Annotated[Access, Depends(_owner)]
Seat = Annotated[int | None, Query(ge=0, le=1000, description="Whose view. By default, the researcher's.")]


def _match_owner(owner: Owner, id: Id, seat: Seat = None) -> Access:
    if seat is not None:  # a seat that the match lacks is refused before anything changes
        owner.lab.get(id).seen_by(seat)
    return dataclasses.replace(owner, seat=seat)


def _viewer(request: Request, id: Id, seat: Seat = None) -> Access:
    service, caller = request.app.state.service, request.state.caller
    lab = service.labs[caller.principal]
    if not caller.is_guest:
        return _match_owner(Access(service, lab), id, seat)
    if id != caller.match or seat not in (None, caller.seat):
        raise Forbidden(f"This link is for seat {caller.seat} of match {caller.match}.")
    with contextlib.suppress(NotFound):
        if service.tokens.birthmark(lab.get(id)) == caller.birthmark:
            return Access(service, lab, True, caller.seat)
    raise Unauthorized("This link's match has been deleted.")


MatchOwner = Annotated[Access, Depends(_match_owner)]
Viewer = Annotated[Access, Depends(_viewer)]
