"""The server's own errors, and the answer that each error gets."""

import json

from starlette.responses import Response

from ...envs import GamelabError, IllegalAction
from ..matches.errors import AttemptReused, Conflict, Damaged, NotFound, RulesUnavailable, SeatRefused, StorageError


class BadRequest(GamelabError):
    """An error whose words hold nothing secret."""


class BadHost(GamelabError):
    pass


class Unauthorized(GamelabError):
    pass


class Forbidden(GamelabError):
    pass


class NotAdmitted(GamelabError):
    """The request names a program, file, model or connection that was not admitted at start-up."""


class TooLarge(GamelabError):
    pass


class TooCostly(GamelabError):
    pass


class Busy(GamelabError):
    pass


ANSWERS: dict[type[Exception], tuple[int, str]] = {
    BadHost: (400, "bad_host"),
    Unauthorized: (401, "unauthorized"),
    Forbidden: (403, "forbidden"),
    NotAdmitted: (403, "not_admitted"),
    SeatRefused: (403, "seat_refused"),
    NotFound: (404, "not_found"),
    Conflict: (409, "conflict"),
    AttemptReused: (409, "attempt_reused"),
    RulesUnavailable: (409, "rules_unavailable"),
    Damaged: (409, "damaged"),
    TooLarge: (413, "too_large"),
    IllegalAction: (422, "illegal_action"),
    TooCostly: (422, "too_costly"),
    Busy: (429, "busy"),
    StorageError: (503, "storage"),
    GamelabError: (422, "invalid"),
}
# Other errors may quote the record, a player's words or a path on this machine.
_FIT_FOR_A_SEAT = (BadRequest, Unauthorized, Forbidden, Conflict, AttemptReused, IllegalAction, Busy)


def problem(status: int, code: str, message: str, headers: dict[str, str] | None = None) -> Response:
    body = json.dumps({"error": {"code": code, "message": message}})
    return Response(body, status, headers, "application/json")


def answer(error: Exception, *, to_a_seat: bool) -> Response:
    status, code = next(found for kind, found in ANSWERS.items() if isinstance(error, kind))
    hidden = to_a_seat and not isinstance(error, _FIT_FOR_A_SEAT)
    message = f"The match cannot do this ({code.replace('_', ' ')}). Its owner can see why." if hidden else str(error)
    return problem(status, code, message, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
