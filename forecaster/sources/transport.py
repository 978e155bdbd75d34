"""One HTTP request and its reply: within a time limit, to one host, and with no key logged."""

import logging
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from forecaster.deadline import within

Query = Mapping[str, str | list[str]]

MAX_REPLY_BYTES = 100_000_000
_WHOLE = 0, None


def _hide_query(record: logging.LogRecord) -> bool:
    """urllib3 logs whole addresses, and a query may hold a key."""
    record.msg, record.args = re.sub(r"\?\S+", "?***", record.getMessage()), ()
    return True


for _name in ("urllib3.connectionpool", "urllib3.connection"):
    logging.getLogger(_name).addFilter(_hide_query)


@dataclass
class RequestError(Exception):
    cause: str
    status: int | None = None
    retry: bool = True
    wait: float = 0.0
    whole_service: bool = False
    """No other request would fare better."""


@dataclass(frozen=True)
class Request:
    url: str
    query: Query = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    span: tuple[int, int | None] = _WHOLE

    @property
    def good_statuses(self) -> tuple[int, ...]:
        return (200, 206 if "Range" in self.headers else 304) if self.headers else (200,)


class Reply(NamedTuple):
    response: requests.Response
    body: bytes


class Transport:
    def __init__(self, user_agent: str, timeout: float) -> None:
        self._agent, self._timeout = user_agent, timeout
        self._session = requests.Session()
        self.ignores_ranges = False
        """Whether the server has sent a whole file where part of one was asked for."""

    def close(self) -> None:
        self._session.close()

    def send(self, method: str, request: Request) -> Reply:
        try:
            return within(self._timeout, partial(self._download, method, request))
        # The libraries' own messages quote the address, and with it the key.
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            raise RequestError(
                f"no whole reply in {self._timeout:g} s", whole_service=True
            ) from None
        except requests.exceptions.SSLError:
            raise RequestError(
                "its certificate could not be verified", whole_service=True
            ) from None
        except (OSError, ValueError):
            raise RequestError("it could not be reached", whole_service=True) from None
        except urllib3.exceptions.HTTPError:
            raise RequestError("the reply was cut off") from None

    def _download(self, method: str, request: Request) -> Reply:
        deadline = time.monotonic() + self._timeout
        with self._session.request(
            method,
            request.url,
            params=request.query,
            headers={"User-Agent": self._agent.encode("ascii", "ignore"), **request.headers},
            timeout=self._timeout,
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
                    raise RequestError("the reply was far too large", retry=False)
            return Reply(response, bytes(body))


def _stay_on_host(response: requests.Response, **_: object) -> None:
    if response.is_redirect:
        target = urljoin(response.url, response.headers["Location"])
        if urlsplit(target)[:2] != urlsplit(response.url)[:2]:
            response.close()
            raise RequestError("it redirects to another host", retry=False, whole_service=True)
