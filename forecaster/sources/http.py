"""Requests to one weather service: paced, timed out, retried, and given up when it is down."""

import contextlib
import logging
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote_plus, urljoin, urlsplit

import orjson
import requests
import tenacity
import urllib3

from forecaster.deadline import within
from forecaster.errors import InputError
from forecaster.sources.feed import Feed, FeedError, OutsidePlanError
from forecaster.sources.quota import MINUTE, Quota, Usage

log = logging.getLogger(__name__)

Parsed = TypeVar("Parsed")
Query = Mapping[str, str | list[str]]

ATTEMPTS = 3
MAX_REPLY_BYTES = 100_000_000
_WHOLE = 0, None
_TIME_TOLD_WITHIN_S = 5.0
# A service, or a part of one, counts as down after this many failed requests in a row, or once
# this many timeouts' worth of time has gone on failures: in a row, or in all.
MAX_FAILED_IN_A_ROW = 3
TIMEOUTS_IN_A_ROW, TIMEOUTS_IN_ALL = 2, 10
# A service of many parts is down when this many fail in a row, or together take this much time.
MAX_PARTS_IN_A_ROW, TIMEOUTS_IN_ALL_PARTS = 8, 30

# What a parser raises on a reply of the wrong shape.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, InputError)


def _hide_query(record: logging.LogRecord) -> bool:
    """urllib3 logs whole addresses, and a query may hold a key."""
    record.msg, record.args = re.sub(r"\?\S+", "?***", record.getMessage()), ()
    return True


for _name in ("urllib3.connectionpool", "urllib3.connection"):
    logging.getLogger(_name).addFilter(_hide_query)


@dataclass
class _Failed(Exception):
    cause: str
    status: int | None = None
    retry: bool = True
    wait: float = 0.0
    whole_service: bool = False
    """No other request would fare better."""


@dataclass(frozen=True)
class _Request:
    url: str
    query: Query = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    span: tuple[int, int | None] = _WHOLE

    @property
    def good_statuses(self) -> tuple[int, ...]:
        return (200, 206 if "Range" in self.headers else 304) if self.headers else (200,)


class _Reply(NamedTuple):
    response: requests.Response
    body: bytes


@dataclass
class _Part:
    """How one part of a service has fared in this pull. Time lost is counted in timeouts."""

    failed_in_a_row: int = 0
    lost_in_a_row: float = 0.0
    lost_in_all: float = 0.0
    down: str | None = None

    def lose(self, timeouts: float) -> None:
        self.lost_in_a_row += timeouts
        self.lost_in_all += timeouts

    @property
    def is_worn_out(self) -> bool:
        return self.lost_in_a_row >= TIMEOUTS_IN_A_ROW or self.lost_in_all >= TIMEOUTS_IN_ALL


class Client:
    """Lasts for one pull. Once its service is down, every request fails at once."""

    def __init__(self, feed: Feed, quota: Quota, contact: str = "") -> None:
        self._feed, self.quota = feed, quota
        contact = contact if feed.asks_for_contact else ""
        self._agent = f"forecaster/{version('forecaster')} ({contact or 'crop disease risk'})"
        self._session = requests.Session()
        self.down: str | None = None
        """Why the service is taken to be down, if it is."""
        self.ignores_ranges = False
        self._parts: dict[str, _Part] = defaultdict(_Part)
        self._failing_parts: set[str] = set()

    def close(self) -> None:
        self._session.close()

    def get(
        self,
        url: str,
        query: Query,
        parse: Callable[[bytes], Parsed],
        cost: float = 1.0,
        part: str = "",
    ) -> Parsed:
        """The parsed reply. One that `parse` rejects is retried like any other failure.

        `part` names a part of the service that can be down while the rest works.
        """
        return self._get(_Request(url, query), lambda reply: _read(reply, parse), cost, part)

    def get_range(
        self, url: str, span: tuple[int, int | None], parse: Callable[[bytes], Parsed], part: str
    ) -> Parsed:
        """As `get`, for the bytes from a start up to a stop, or to the end."""
        headers = {"Range": f"bytes={span[0]}-{span[1] - 1 if span[1] else ''}"}
        request = _Request(url, headers=headers | {"Accept-Encoding": "identity"}, span=span)
        return self._get(request, lambda reply: _read(reply, parse), 1.0, part)

    def get_if_changed(
        self, url: str, version: str, parse: Callable[[bytes], Parsed], part: str
    ) -> tuple[Parsed | None, str]:
        """As `get`, with the version to give next time. None if it is still at `version`."""

        def read(reply: _Reply) -> tuple[Parsed | None, str]:
            headers = reply.response.headers
            if reply.response.status_code == 304:
                return None, version
            return _read(reply, parse), headers.get("ETag") or headers.get("Last-Modified", "")

        condition = "If-None-Match" if version.endswith('"') else "If-Modified-Since"
        request = _Request(url, headers={condition: version} if version else {})
        return self._get(request, read, 1.0, part)

    def _get(
        self, request: _Request, parse: Callable[[_Reply], Parsed], cost: float, part: str
    ) -> Parsed:
        state = self._parts[part]
        if down := state.down or self.down:
            raise FeedError(down)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, _Failed) and error.retry and not state.is_worn_out
            ),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=self._wait,
            before_sleep=partial(self._note_retry, state),
            reraise=True,
        )
        try:
            parsed: Parsed = retrying(self._attempt, request, parse, cost, state)
        except _Failed as failed:
            raise self._give_up(failed, part) from None
        state.failed_in_a_row, state.lost_in_a_row = 0, 0.0
        self._failing_parts.clear()
        return parsed

    def find(self, url: str, parse: Callable[[bytes], Parsed], part: str = "") -> Parsed | None:
        """As `get`, but None if there is no such thing."""
        try:
            return self.get(url, {}, parse, part=part)
        except FeedError as error:
            if error.status == 404:
                return None
            raise

    def ask_the_time(self) -> datetime | None:
        """One try. Even a refusal is dated, and a cache says for how long it has held a reply."""
        with contextlib.suppress(_Failed, *_MALFORMED):
            headers = self._exchange("HEAD", _Request(self._feed.base_address())).response.headers
            dated = parsedate_to_datetime(headers["Date"])
            age = timedelta(seconds=int(headers.get("Age", 0)))
            return dated.replace(tzinfo=dated.tzinfo or UTC).astimezone(UTC) + age
        return None

    def _wait(self, state: Any) -> float:
        backoff = tenacity.wait_exponential(self._feed.backoff)(state)
        return float(max(state.outcome.exception().wait, backoff))

    def _note_retry(self, part: _Part, state: Any) -> None:
        cause, wait = state.outcome.exception().cause, state.upcoming_sleep
        log.info("%s: %s; trying again in %g s", self._feed.name, cause, wait)
        part.lose(wait / self._feed.timeout)

    def _take_turn(self, cost: float) -> None:
        if self.quota.left_today() < cost:
            raise FeedError("its quota of calls is used up for now")
        pause = min(self.quota.usage.last_reply + self._feed.pause - time.time(), self._feed.pause)
        wait = max(pause, self.quota.wait_for(cost), 0.0)
        if wait > self._feed.pause + 5:
            log.info("%s: waiting %.0f s to keep to its limit for a minute", self._feed.name, wait)
        time.sleep(wait)

    def _give_up(self, failed: _Failed, part: str) -> FeedError:
        state = self._parts[part]
        # "Not found" is a working service's answer about one place.
        if failed.status == 404:
            state.failed_in_a_row = 0
        else:
            state.failed_in_a_row += 1
            self._failing_parts.add(part)
        is_down = (
            state.failed_in_a_row >= MAX_FAILED_IN_A_ROW
            or state.is_worn_out
            or failed.wait > MINUTE
        )
        if (
            failed.whole_service
            or (is_down and not part)
            or len(self._failing_parts) >= MAX_PARTS_IN_A_ROW
            or sum(each.lost_in_all for each in list(self._parts.values())) >= TIMEOUTS_IN_ALL_PARTS
        ):
            self.down = failed.cause
        cause = f"{part}: {failed.cause}" if part and not self.down else failed.cause
        if is_down:
            state.down = cause
        return FeedError(cause, failed.status)

    def _attempt(
        self, request: _Request, parse: Callable[[_Reply], Parsed], cost: float, part: _Part
    ) -> Parsed:
        self._take_turn(cost)
        started = time.monotonic()
        try:
            query = {**request.query, **self._feed.secrets()}
            reply = self._exchange("GET", replace(request, query=query))
            if reply.response.status_code not in request.good_statuses:
                raise self._refusal(*reply)
            self.quota.spend(cost)
            return self._parse(reply, parse)
        except _Failed:
            part.lose((time.monotonic() - started) / self._feed.timeout)
            raise

    def _exchange(self, method: str, request: _Request) -> _Reply:
        try:
            return within(self._feed.timeout, partial(self._download, method, request))
        # The libraries' own messages quote the address, and with it the key.
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            raise _Failed(
                f"no whole reply in {self._feed.timeout:g} s", whole_service=True
            ) from None
        except requests.exceptions.SSLError:
            raise _Failed("its certificate could not be verified", whole_service=True) from None
        except (OSError, ValueError):
            raise _Failed("it could not be reached", whole_service=True) from None
        except urllib3.exceptions.HTTPError:
            raise _Failed("the reply was cut off") from None
        finally:
            self.quota.usage.last_reply = time.time()

    def _parse(self, reply: _Reply, parse: Callable[[_Reply], Parsed]) -> Parsed:
        try:
            return parse(reply)
        except _MALFORMED as error:
            raise _Failed(f"the reply could not be read ({self._quote(str(error))})") from None

    def _download(self, method: str, request: _Request) -> _Reply:
        deadline = time.monotonic() + self._feed.timeout
        with self._session.request(
            method,
            request.url,
            params=request.query,
            headers={"User-Agent": self._agent.encode("ascii", "ignore"), **request.headers},
            timeout=self._feed.timeout,
            stream=True,
            hooks={"response": _stay_on_host},
        ) as response:
            # A server that ignores Range sends the whole file, which is then read only so far.
            start, stop = request.span if response.status_code == 200 else _WHOLE
            self.ignores_ranges |= (start, stop) != _WHOLE
            body, seen = bytearray(), 0
            while chunk := response.raw.read1(1 << 16, decode_content=True):
                body += chunk[max(start - seen, 0) : stop and stop - seen]
                seen += len(chunk)
                if stop and seen >= stop:
                    break
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > MAX_REPLY_BYTES:
                    raise _Failed("the reply was far too large", retry=False)
            return _Reply(response, bytes(body))

    def _refusal(self, response: requests.Response, body: bytes) -> _Failed:
        status, reason = response.status_code, body[:2000].decode(errors="replace")
        with contextlib.suppress(*_MALFORMED):
            reason = str(orjson.loads(body)[self._feed.reason_key])
        cause = f"HTTP {status} ({self._quote(reason) or response.reason})"
        if self._feed.is_outside_plan(status, reason):
            raise OutsidePlanError(cause, status)
        asked = response.headers.get("Retry-After", "")
        wait = float(asked) if asked.isdecimal() else 0.0
        if status == 429:
            wait = self._feed.wait_after_429(reason, wait, self.quota)
        retry = (status == 429 or status >= 500) and wait <= MINUTE
        return _Failed(cause, status, retry, wait, status in (401, 403, 429))

    def _quote(self, text: str) -> str:
        """A service's own words, short, on one line, and without the key if it repeats that."""
        for secret in self._feed.secrets().values():
            text = text.replace(secret, "***").replace(quote_plus(secret), "***")
        return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:160]


def ask_the_time(feed: Feed) -> datetime | None:
    hasty = feed.model_copy(update={"timeout": min(feed.timeout, _TIME_TOLD_WITHIN_S)})
    with contextlib.closing(Client(hasty, Quota({}, Usage(), time.time))) as client:
        return client.ask_the_time()


def _read(reply: _Reply, parse: Callable[[bytes], Parsed]) -> Parsed:
    if not reply.body.strip():
        raise _Failed("the reply was empty")
    return parse(reply.body)


def _stay_on_host(response: requests.Response, **_: object) -> None:
    if response.is_redirect:
        target = urljoin(response.url, response.headers["Location"])
        if urlsplit(target)[:2] != urlsplit(response.url)[:2]:
            response.close()
            raise _Failed("it redirects to another host", retry=False, whole_service=True)
