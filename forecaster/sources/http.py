"""Requests to one weather service: paced, timed out, retried, and given up when it is down."""

import contextlib
import logging
import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.metadata import version
from typing import TypeVar
from urllib.parse import quote_plus, urljoin, urlsplit

import orjson
import requests
import urllib3

from forecaster.errors import InputError
from forecaster.sources.feed import FeedError
from forecaster.sources.quota import DAY, HOUR, MINUTE, Quota

log = logging.getLogger(__name__)

Parsed = TypeVar("Parsed")

ATTEMPTS = 3
MAX_REPLY_BYTES = 100_000_000
# The service counts as down after this many failed requests in a row, or once this many
# timeouts' worth of time has gone on failures: in a row, or in all.
MAX_FAILED_IN_A_ROW = 3
TIMEOUTS_IN_A_ROW, TIMEOUTS_IN_ALL = 2, 10
_MINUTELY_BACKOFFS = 30

# What a parser raises on a reply of the wrong shape.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, InputError)


class _HideKeys(logging.Filter):
    """urllib3 logs whole addresses."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = re.sub(r"apikey=[^&\s]+", "apikey=***", record.getMessage()), ()
        return True


for _name in ("urllib3.connectionpool", "urllib3.connection"):
    logging.getLogger(_name).addFilter(_HideKeys())


@dataclass
class _Failed(Exception):
    cause: str
    status: int | None = None
    retry: bool = True
    wait: float = 0.0
    whole_service: bool = False
    """No other request would fare better."""


class Client:
    """Lasts for one pull. Once its service is down, every request fails at once."""

    def __init__(
        self,
        name: str,
        quota: Quota,
        *,
        timeout: float,
        pause: float,
        backoff: float,
        contact: str = "",
        api_key: str = "",
    ) -> None:
        self.name, self.quota = name, quota
        self._timeout, self._pause, self._backoff = timeout, pause, backoff
        self._api_key = api_key
        self._agent = f"forecaster/{version('forecaster')} ({contact or 'crop disease risk'})"
        self._session = requests.Session()
        self.down: str | None = None
        """Why the service is taken to be down, if it is."""
        self._failed_in_a_row = 0
        self._lost_in_a_row = self._lost_in_all = 0.0

    def close(self) -> None:
        self._session.close()

    def get(
        self,
        url: str,
        query: Mapping[str, str | list[str]],
        parse: Callable[[bytes], Parsed],
        cost: float = 1.0,
    ) -> Parsed:
        """The parsed reply. One that `parse` rejects is retried like any other failure."""
        if self.down:
            raise FeedError(self.down)
        if self._api_key:
            query = {**query, "apikey": self._api_key}
        attempt = 0
        while True:
            self._take_turn(cost)
            started = time.monotonic()
            try:
                parsed = self._attempt(url, query, parse, cost)
            except _Failed as error:
                failed = error
            else:
                self._failed_in_a_row, self._lost_in_a_row = 0, 0.0
                return parsed
            attempt += 1
            wait = max(failed.wait, self._backoff * 2 ** (attempt - 1))
            worn_out = self._lose(time.monotonic() - started)
            if worn_out or not failed.retry or attempt == ATTEMPTS:
                raise self._give_up(failed, worn_out)
            log.info("%s: %s; trying again in %g s", self.name, failed.cause, wait)
            time.sleep(wait)
            self._lose(wait)

    def _take_turn(self, cost: float) -> None:
        if self.quota.left_today() < cost:
            raise FeedError("its quota of calls is used up for now")
        pause = min(self.quota.usage.last_reply + self._pause - time.time(), self._pause)
        wait = max(pause, self.quota.wait_for(cost), 0.0)
        if wait > self._pause + 5:
            log.info("%s: waiting %.0f s to keep to its limit for a minute", self.name, wait)
        time.sleep(wait)

    def _lose(self, seconds: float) -> bool:
        self._lost_in_a_row += seconds
        self._lost_in_all += seconds
        return (
            self._lost_in_a_row >= TIMEOUTS_IN_A_ROW * self._timeout
            or self._lost_in_all >= TIMEOUTS_IN_ALL * self._timeout
        )

    def _give_up(self, failed: _Failed, worn_out: bool) -> FeedError:
        # "Not found" is a working service's answer about one place.
        self._failed_in_a_row = 0 if failed.status == 404 else self._failed_in_a_row + 1
        if worn_out or failed.whole_service or self._failed_in_a_row >= MAX_FAILED_IN_A_ROW:
            self.down = failed.cause
        return FeedError(failed.cause, failed.status)

    def _attempt(
        self,
        url: str,
        query: Mapping[str, str | list[str]],
        parse: Callable[[bytes], Parsed],
        cost: float,
    ) -> Parsed:
        # A socket's timeout restarts with every byte, and does not cover a name lookup. Only
        # another thread can hold the whole exchange to one deadline.
        outcome: Future[tuple[requests.Response, bytes]] = Future()

        def exchange() -> None:
            try:
                outcome.set_result(self._download(url, query))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=exchange, daemon=True).start()
        try:
            response, body = outcome.result(self._timeout)
        # The libraries' own messages quote the address, and with it the key.
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            raise _Failed(f"no whole reply in {self._timeout:g} s", whole_service=True) from None
        except requests.exceptions.SSLError:
            raise _Failed("its certificate could not be verified", whole_service=True) from None
        except (OSError, ValueError):
            raise _Failed("it could not be reached", whole_service=True) from None
        except urllib3.exceptions.HTTPError:
            raise _Failed("the reply was cut off") from None
        finally:
            self.quota.usage.last_reply = time.time()

        if response.status_code != 200:
            raise self._refusal(response, body)
        self.quota.spend(cost)
        if not body.strip():
            raise _Failed("the reply was empty")
        try:
            return parse(body)
        except _MALFORMED as error:
            raise _Failed(f"the reply could not be read ({self._quote(str(error))})") from None

    def _download(
        self, url: str, query: Mapping[str, str | list[str]]
    ) -> tuple[requests.Response, bytes]:
        deadline = time.monotonic() + self._timeout
        with self._session.get(
            url,
            params=query,
            headers={"User-Agent": self._agent.encode("ascii", "ignore")},
            timeout=self._timeout,
            stream=True,
            hooks={"response": _stay_on_host},
        ) as response:
            body = bytearray()
            while chunk := response.raw.read1(1 << 16, decode_content=True):
                body += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > MAX_REPLY_BYTES:
                    raise _Failed("the reply was far too large", retry=False)
            return response, bytes(body)

    def _refusal(self, response: requests.Response, body: bytes) -> _Failed:
        status, reason = response.status_code, body[:2000].decode(errors="replace")
        with contextlib.suppress(*_MALFORMED):
            problem = orjson.loads(body)
            reason = str(problem.get("reason") or problem["detail"])
        cause = f"HTTP {status} ({self._quote(reason) or response.reason})"
        asked = response.headers.get("Retry-After", "")
        wait = float(asked) if asked.isdecimal() else 0.0
        if status == 429 and reason.startswith(("Hourly", "Daily")):
            self.quota.refuse_for_the_rest_of(DAY if reason.startswith("Daily") else HOUR)
            return _Failed(cause, status, retry=False, whole_service=True)
        if status == 429 and reason.startswith("Minutely"):
            wait = wait or min(_MINUTELY_BACKOFFS * self._backoff, MINUTE)
        retry = (status == 429 or status >= 500) and wait <= MINUTE
        return _Failed(cause, status, retry, wait, status in (401, 403, 429) or wait > MINUTE)

    def _quote(self, text: str) -> str:
        """A service's own words, short, on one line, and without the key if it repeats that."""
        if self._api_key:
            text = text.replace(self._api_key, "***").replace(quote_plus(self._api_key), "***")
        return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:160]


def _stay_on_host(response: requests.Response, **_: object) -> None:
    if response.is_redirect:
        target = urljoin(response.url, response.headers["Location"])
        if urlsplit(target)[:2] != urlsplit(response.url)[:2]:
            response.close()
            raise _Failed("it redirects to another host", retry=False, whole_service=True)
