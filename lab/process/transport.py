"""Sending one request once: no retry, no redirect, one deadline for all of it, and a cap on what is read."""

import asyncio
import functools
import ipaddress
import threading
import time
from concurrent.futures import Future
from typing import NamedTuple

import httpx

from .redaction import IN_CALL, Redactor

_HEADERS = {"content-type": "application/json", "accept": "application/json", "accept-encoding": "identity"}
_tls = functools.cache(httpx.create_ssl_context)


class Response(NamedTuple):
    """Keys are already redacted."""

    sent: bool  # False only if it is certain that nothing left this machine
    status: int | None
    body: bytes
    oversized: bool
    trouble: str | None  # why it did not arrive whole and readable
    seconds: float


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def _exchange(
    url: str, headers: dict[str, str], body: bytes, deadline: float, cap: int, keys: Redactor
) -> Response:
    IN_CALL.set(keys)
    began, sent, status, trouble, data = time.monotonic(), False, None, None, bytearray()
    encoded = False
    try:
        client = httpx.AsyncClient(verify=_tls(), timeout=None, trust_env=not _is_loopback(httpx.URL(url).host))
        async with client, asyncio.timeout(deadline - time.monotonic()):
            sent = True
            async with client.stream("POST", url, headers=_HEADERS | headers, content=body) as response:
                status = response.status_code
                encoded = response.headers.get("content-encoding", "").lower() not in ("", "identity", "utf-8")
                async for chunk in response.aiter_raw():
                    data += chunk[: cap + 1 - len(data)]
                    if len(data) > cap:
                        break
    except TimeoutError:
        trouble = "the time for the decision ran out"
    except Exception as error:  # whatever went wrong, the call must get its record
        sent = sent and not isinstance(error, httpx.ConnectError | httpx.ProxyError)
        trouble = keys.text(f"{type(error).__name__}: {error}")
    oversized = len(data) > cap
    if encoded or b"\0" in data:  # a key could not be found in it, so it is not kept
        data, trouble = bytearray(), trouble or "the response is compressed or is not text, and was not kept"
    kept = keys.data(bytes(data[:cap]), cut=oversized or trouble is not None)
    return Response(sent, status, kept, oversized, trouble, time.monotonic() - began)


def post(url: str, headers: dict[str, str], body: bytes, deadline: float, cap: int, keys: Redactor) -> Response:
    """`deadline` is on the monotonic clock. It uses a thread, since the caller's may already run an event loop."""
    answer = Future[Response]()

    async def exchange() -> None:
        try:
            answer.set_result(await _exchange(url, headers, body, deadline, cap, keys))
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=asyncio.run, args=(exchange(),), daemon=True).start()
    return answer.result()
