"""What every request passes before it reaches a route: its host, its origin, its token and its size."""

import re
from collections.abc import Callable

import msgspec
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...envs import GamelabError
from .errors import BadHost, BadRequest, Forbidden, TooLarge, answer
from .tokens import Caller

API, UPLOADS = "/api", "/api/imports"
MAX_BODY, MAX_UPLOAD = 2**20, 2**24
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")  # a forwarded port has another number
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _require_own_origin(headers: Headers) -> None:
    host = headers.get("host", "").lower()
    if not _LOOPBACK.fullmatch(host):
        raise BadHost("This server answers only as 127.0.0.1 or localhost.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise Forbidden("This server takes no request from a page of another origin.")


async def _body(request: Request, most: int) -> bytes:
    declared, body = request.headers.get("content-length", ""), bytearray()
    if not (declared.isdecimal() and int(declared) > most):
        async for part in request.stream():
            body += part
            if len(body) > most:
                break
        else:
            return bytes(body)
    raise TooLarge(f"This request's body may have at most {most >> 20} MiB.")


def _require_json(body: bytes) -> None:
    """Python's own reader lets through NaN and lone surrogates, which no answer could hold."""
    try:
        msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"The body is not valid JSON: {error}.") from error


class Guard:
    """ASGI middleware. It leaves the `Caller` of an API request in the request's state."""

    def __init__(self, app: ASGIApp, identify: Callable[[str], Caller]) -> None:
        self._app, self._identify = app, identify

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, is_api = Request(scope, receive), scope["path"].startswith(f"{API}/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if is_api else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        try:
            _require_own_origin(request.headers)
            most = self._admit(request) if is_api else MAX_BODY
            body = await _body(request, most)
            if body and scope["path"] != UPLOADS:
                _require_json(body)
        except GamelabError as error:
            return await answer(error, to_a_seat=False)(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None
        unread = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)

    def _admit(self, request: Request) -> int:
        """Identify the caller, and give the size that its body may have."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        request.state.caller = caller = self._identify(token.strip() if scheme.lower() == "bearer" else "")
        return MAX_UPLOAD if request.scope["path"] == UPLOADS and not caller.is_guest else MAX_BODY
