"""How much one reader, and all visitors together, may ask of the forms."""

import time
from collections import defaultdict, deque
from collections.abc import Hashable

from fastapi import Request

from forecaster.service.forms.pages import TOO_LONG, Refusal

LONGEST_FORM = 8 * 1024
MOST_PER_MINUTE, MOST_PER_DAY = 30, 500
MOST_WAITING = 200
_MINUTE_S, _DAY_S = 60, 24 * 3600


async def read_body(request: Request) -> bytes:
    if int(request.headers.get("Content-Length", 0)) > LONGEST_FORM:
        raise Refusal(TOO_LONG)
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > LONGEST_FORM:
            raise Refusal(TOO_LONG)
    return body


class Allowance:
    """It is asked only about genuine readers, so nobody else can use hers up, or fill memory."""

    def __init__(self) -> None:
        self._times: dict[Hashable, deque[float]] = defaultdict(lambda: deque(maxlen=MOST_PER_DAY))

    def take(self, whose: Hashable) -> bool:
        times, now = self._times[whose], time.monotonic()
        for most, span in ((MOST_PER_MINUTE, _MINUTE_S), (MOST_PER_DAY, _DAY_S)):
            if len(times) >= most and now - times[-most] < span:
                return False
        times.append(now)
        return True
