"""Listening on loopback."""

import contextlib
import gc
import os
import socket
import sys
from types import FrameType

import uvicorn

from ..matches.errors import LabError
from .app import create_app
from .service import Service
from .tokens import Caller

HOST = "127.0.0.1"
SWITCH_SECONDS = 0.0005  # a request takes the interpreter from a running match dozens of times, by default after 5 ms


class Server(uvicorn.Server):
    """It listens once it is made, so its links work as soon as they can be read. Port 0 takes a free one."""

    def __init__(self, service: Service, port: int) -> None:
        config = uvicorn.Config(
            create_app(service),
            log_config=None,  # configuring logging would close the handlers that other libraries have
            log_level="warning",
            access_log=False,  # an address may hold anything that someone typed into it
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=3,
        )
        super().__init__(config)
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            why = os.strerror(error.errno or 0)
            raise LabError(f"Cannot listen on port {port}: {why}. Choose another with --port.") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.service, self.url = service, f"http://{HOST}:{self._socket.getsockname()[1]}"

    def link(self, principal: str) -> str:
        """Browsers send a fragment to no server, so the token is in no log and no Referer."""
        return f"{self.url}/#token={self.service.tokens.issue(Caller(principal))}"

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.service.background.closed = True  # which ends the long polls that shutting down waits for
        super().handle_exit(sig, frame)

    def serve_until_stopped(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.freeze()  # or each full collection stalls a move while it walks all that numba has imported
        with contextlib.closing(self.service), self._socket, contextlib.suppress(KeyboardInterrupt):
            self.run([self._socket])
