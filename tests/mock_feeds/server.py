"""A loopback server that records its requests and fails on demand."""

import contextlib
import threading
import time
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


class Failure(Enum):
    TOO_MANY = auto()
    """429; from Open-Meteo, the minutely one."""
    HOURLY_QUOTA = auto()
    DAILY_QUOTA = auto()
    SERVER_ERROR = auto()
    OVERLOADED = auto()
    HANG = auto()
    DRIP = auto()
    """The body comes a byte at a time, for ever."""
    DRIP_HEADERS = auto()
    DISCONNECT = auto()
    CUT_OFF = auto()
    """Half of the promised length."""
    CUT_OFF_QUIETLY = auto()
    """Half of the body, with nothing in the protocol to show it."""
    BROKEN_BODY = auto()
    """A 200 whose body breaks into an error message."""
    EMPTY_BODY = auto()
    NO_DATA = auto()
    """A well-formed reply without values."""


_REFUSALS = {
    Failure.TOO_MANY: (429, "Minutely API request limit exceeded."),
    Failure.HOURLY_QUOTA: (429, "Hourly API request limit exceeded."),
    Failure.DAILY_QUOTA: (429, "Daily API request limit exceeded."),
    Failure.SERVER_ERROR: (500, "An unexpected problem has occurred."),
    Failure.OVERLOADED: (503, "ERROR: server over capacity"),
}


@dataclass(frozen=True)
class Request:
    path: str
    query: dict[str, list[str]]
    headers: dict[str, str]
    time: float

    def one(self, name, default=None):
        return self.query.get(name, [default])[0]

    def many(self, name):
        return [part for value in self.query.get(name, ()) for part in value.split(",")]


@dataclass(frozen=True)
class Reply:
    """For an answer that is more than a 200 with a body."""

    body: bytes
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()


class Refused(Exception):
    """Takes a status, a reason and perhaps a place to redirect to."""


class MockService:
    lead = timedelta()
    """Of its own clock, over the true time."""
    times_asked = 0

    def __init__(self, feeds):
        self.feeds = feeds
        self.requests = []
        self._failures = []
        self._stopping = threading.Event()

    def answer(self, request, with_data):
        raise NotImplementedError

    def error_body(self, status, reason):
        return reason.encode()

    def fail(self, failure, times=float("inf"), when=lambda request: True):
        self._failures.append([failure, times, when])

    def recover(self):
        self._failures.clear()

    def start(self):
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with contextlib.suppress(OSError):
                    service._handle(self)

            def do_HEAD(self):
                service.times_asked += 1
                if service.feeds.tell_the_time:
                    self.send_error(404)

            def date_time_string(self, timestamp=None):
                return super().date_time_string((service.feeds.now + service.lead).timestamp())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def _next_failure(self, request):
        for plan in self._failures:
            failure, times, when = plan
            if times > 0 and when(request):
                plan[1] -= 1
                return failure
        return None

    def _handle(self, handler):
        address = urlsplit(handler.path)
        query = parse_qs(address.query)
        request = Request(unquote(address.path), query, dict(handler.headers), time.monotonic())
        self.requests.append(request)
        failure = self._next_failure(request)
        if failure is Failure.HANG:
            self._stopping.wait()
        if failure in (Failure.HANG, Failure.DISCONNECT):
            return
        if failure in (Failure.DRIP, Failure.DRIP_HEADERS):
            opening = b"\r\n" if failure is Failure.DRIP else b"X-Slow:"
            handler.wfile.write(b"HTTP/1.0 200 OK\r\n" + opening)
            while not self._stopping.wait(0.02):
                handler.wfile.write(b" ")
            return

        status, location, headers = 200, [], ()
        try:
            if failure in _REFUSALS:
                raise Refused(*_REFUSALS[failure])
            body = self.answer(request, with_data=failure is not Failure.NO_DATA)
            if isinstance(body, Reply):
                body, status, headers = body.body, body.status, body.headers
        except Refused as refusal:
            status, reason, *location = refusal.args
            body = self.error_body(status, reason)
        half = body[: len(body) // 2].rstrip()
        sent = {
            Failure.CUT_OFF: half,
            Failure.CUT_OFF_QUIETLY: half,
            Failure.BROKEN_BODY: half + b"Unexpected error while streaming data: timeout",
            Failure.EMPTY_BODY: b"",
        }.get(failure, body)
        handler.send_response(status)
        handler.send_header("Content-Length", len(body if failure is Failure.CUT_OFF else sent))
        for header in headers:
            handler.send_header(*header)
        if location:
            handler.send_header("Location", location[0])
        handler.end_headers()
        handler.wfile.write(sent)
