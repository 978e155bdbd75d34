"""Requests to one weather service: paced, timed out, retried, and given up when it is down."""

import contextlib
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import quote_plus

import orjson
import requests
import tenacity

from forecaster.errors import InputError
from forecaster.sources.feed import Feed, FeedError, OutsidePlanError
from forecaster.sources.outages import Outages, PartFailures
from forecaster.sources.quota import MINUTE, Quota, Usage
from forecaster.sources.transport import Query, Reply, Request, RequestError, Transport

log = logging.getLogger(__name__)

Parsed = TypeVar("Parsed")

ATTEMPTS = 3
_TIME_TOLD_WITHIN_S = 5.0
# What a parser raises on a reply of the wrong shape.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, InputError)


class Client:
    """Lasts for one pull. Once its service is down, every request fails at once."""

    def __init__(self, feed: Feed, quota: Quota, contact: str = "") -> None:
        self._feed, self.quota = feed, quota
        contact = contact if feed.asks_for_contact else ""
        agent = f"forecaster/{version('forecaster')} ({contact or 'crop disease risk'})"
        self._transport, self._outages = Transport(agent, feed.timeout), Outages()

    @property
    def down(self) -> str | None:
        """Why the service is taken to be down, if it is."""
        return self._outages.down

    @property
    def ignores_ranges(self) -> bool:
        return self._transport.ignores_ranges

    def close(self) -> None:
        self._transport.close()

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
        return self._get(Request(url, query), lambda reply: _read(reply, parse), cost, part)

    def get_range(
        self, url: str, span: tuple[int, int | None], parse: Callable[[bytes], Parsed], part: str
    ) -> Parsed:
        """As `get`, for the bytes from a start up to a stop, or to the end."""
        headers = {"Range": f"bytes={span[0]}-{span[1] - 1 if span[1] else ''}"}
        request = Request(url, headers=headers | {"Accept-Encoding": "identity"}, span=span)
        return self._get(request, lambda reply: _read(reply, parse), 1.0, part)

    def get_if_changed(
        self, url: str, version: str, parse: Callable[[bytes], Parsed], part: str
    ) -> tuple[Parsed | None, str]:
        """As `get`, with the version to give next time. None if it is still at `version`."""

        def read(reply: Reply) -> tuple[Parsed | None, str]:
            headers = reply.response.headers
            if reply.response.status_code == 304:
                return None, version
            return _read(reply, parse), headers.get("ETag") or headers.get("Last-Modified", "")

        condition = "If-None-Match" if version.endswith('"') else "If-Modified-Since"
        request = Request(url, headers={condition: version} if version else {})
        return self._get(request, read, 1.0, part)

    def _get(
        self, request: Request, parse: Callable[[Reply], Parsed], cost: float, part: str
    ) -> Parsed:
        state = self._outages.parts[part]
        if down := state.down or self.down:
            raise FeedError(down)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: (
                    isinstance(error, RequestError) and error.retry and not state.is_out_of_time
                )
            ),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=self._wait,
            before_sleep=partial(self._note_retry, state),
            reraise=True,
        )
        try:
            parsed: Parsed = retrying(self._attempt, request, parse, cost, state)
        except RequestError as failed:
            raise self._outages.note_failure(failed, part) from None
        self._outages.note_success(part)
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
        with contextlib.suppress(RequestError, *_MALFORMED):
            headers = self._exchange("HEAD", Request(self._feed.base_address())).response.headers
            dated = parsedate_to_datetime(headers["Date"])
            age = timedelta(seconds=int(headers.get("Age", 0)))
            return dated.replace(tzinfo=dated.tzinfo or UTC).astimezone(UTC) + age
        return None

    def _wait(self, state: Any) -> float:
        backoff = tenacity.wait_exponential(self._feed.backoff)(state)
        return float(max(state.outcome.exception().wait, backoff))

    def _note_retry(self, part: PartFailures, state: Any) -> None:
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

    def _attempt(
        self, request: Request, parse: Callable[[Reply], Parsed], cost: float, part: PartFailures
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
        except RequestError:
            part.lose((time.monotonic() - started) / self._feed.timeout)
            raise

    def _exchange(self, method: str, request: Request) -> Reply:
        try:
            return self._transport.send(method, request)
        finally:
            self.quota.usage.last_reply = time.time()

    def _parse(self, reply: Reply, parse: Callable[[Reply], Parsed]) -> Parsed:
        try:
            return parse(reply)
        except _MALFORMED as error:
            raise RequestError(f"the reply could not be read ({self._quote(str(error))})") from None

    def _refusal(self, response: requests.Response, body: bytes) -> RequestError:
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
        return RequestError(cause, status, retry, wait, status in (401, 403, 429))

    def _quote(self, text: str) -> str:
        """A service's own words, short, on one line, and without the key if it repeats that."""
        for secret in self._feed.secrets().values():
            text = text.replace(secret, "***").replace(quote_plus(secret), "***")
        return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:160]


def ask_the_time(feed: Feed) -> datetime | None:
    with_short_timeout = feed.model_copy(update={"timeout": min(feed.timeout, _TIME_TOLD_WITHIN_S)})
    with contextlib.closing(Client(with_short_timeout, Quota({}, Usage(), time.time))) as client:
        return client.ask_the_time()


def _read(reply: Reply, parse: Callable[[bytes], Parsed]) -> Parsed:
    if not reply.body.strip():
        raise RequestError("the reply was empty")
    return parse(reply.body)
