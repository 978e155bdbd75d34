"""Keeping silent connections from using up the server.

Uvicorn times out only the pause between two requests, and its `limit_concurrency` would refuse
/health while silent connections keep their places.
"""

import asyncio
import logging
import socket
import sys
import time
from collections import OrderedDict
from functools import partial
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

REQUEST_WITHIN_S = 10.0
REPLY_STALLED_S = 60.0
_MOST_CONNECTIONS = 2000
_LONGEST_REQUEST = 256 * 1024
_ACCEPTED_AT_ONCE = 32
_SAME_WARNING_EVERY_S = 60


class _Connection(HttpToolsProtocol):
    def __init__(self, server: "Server", **arguments: Any) -> None:
        super().__init__(**arguments)
        self._server = server
        self._received = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._server.admit(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.last_progress.pop(self, None)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # This is no progress, or a request could be sent a byte at a time for ever.
        self._received += len(data)
        if self._received > _LONGEST_REQUEST:
            self.transport.abort()
        else:
            super().data_received(data)

    def resume_writing(self) -> None:
        self._server.note_progress(self)
        super().resume_writing()

    def on_response_complete(self) -> None:
        self._received = 0
        self._server.note_progress(self)
        super().on_response_complete()

    @property
    def has_unread_reply(self) -> bool:
        return self.transport.get_write_buffer_size() > 0

    @property
    def waits_for_us(self) -> bool:
        # While a form is still arriving, it is we who wait.
        asked = self.cycle is not None and not self.cycle.more_body
        return asked and not self.cycle.response_complete and not self.has_unread_reply


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp) -> None:
        connection: Any = partial(_Connection, self)
        options = uvicorn.Config(
            app,
            http=connection,
            ws="none",
            # Not uvloop: it lets in one connection at a time, so under load the last wait a second.
            loop="asyncio",
            backlog=_ACCEPTED_AT_ONCE,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=1,
        )
        super().__init__(options)
        self.last_progress: OrderedDict[_Connection, float] = OrderedDict()
        """The connection that has been silent longest comes first."""
        self._most = _most_connections()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        ours = (f"forecaster.service.{name}" for name in ("web", "place_api", "forms.routes"))
        for name in ("uvicorn.error", "asyncio", *ours):
            logging.getLogger(name).addFilter(_seldom)
        await super().startup(sockets)
        # asyncio takes `backlog` both for how many it accepts at once and for how many may queue.
        for listener in sockets or ():
            listener.listen(socket.SOMAXCONN)

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:
            now = time.monotonic()
            for connection, since in list(self.last_progress.items()):
                answering = connection.waits_for_us or connection.has_unread_reply
                if now - since > (REPLY_STALLED_S if answering else REQUEST_WITHIN_S):
                    self._drop(connection)
        return await super().on_tick(counter)

    def admit(self, connection: _Connection) -> None:
        """When the server is full, the connection that has been silent longest makes room."""
        if len(self.last_progress) >= self._most:
            silent = (each for each in self.last_progress if not each.waits_for_us)
            self._drop(next(silent, next(iter(self.last_progress))))
        self.last_progress[connection] = time.monotonic()

    def note_progress(self, connection: _Connection) -> None:
        if self.last_progress.pop(connection, None) is not None:
            self.last_progress[connection] = time.monotonic()

    def _drop(self, connection: _Connection) -> None:
        del self.last_progress[connection]
        # `close` would wait for the reply to be read.
        connection.transport.abort()


def _most_connections() -> int:
    """Half of the files that may be open. The rest are for the database, the site and the run."""
    if sys.platform == "win32":
        return _MOST_CONNECTIONS
    import resource

    return min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2, _MOST_CONNECTIONS)


_next_allowed: dict[tuple[str, int], float] = {}


def _seldom(record: logging.LogRecord) -> bool:
    """Anyone can cause these loggers' warnings, as often as they like."""
    origin, now = (record.pathname, record.lineno), time.monotonic()
    if allowed := now >= _next_allowed.get(origin, now):
        _next_allowed[origin] = now + _SAME_WARNING_EVERY_S
    return allowed
