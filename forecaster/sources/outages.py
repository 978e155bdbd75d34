"""When a weather service, or a part of one, counts as down for the rest of a pull."""

from collections import defaultdict
from dataclasses import dataclass

from forecaster.sources.feed import FeedError
from forecaster.sources.quota import MINUTE
from forecaster.sources.transport import RequestError

# A service, or a part of one, counts as down after this many failed requests in a row, or once
# this many timeouts' worth of time has gone on failures: in a row, or in all.
MAX_FAILED_IN_A_ROW = 3
TIMEOUTS_IN_A_ROW, TIMEOUTS_IN_ALL = 2, 10
# A service of many parts is down when this many fail in a row, or together take this much time.
MAX_PARTS_IN_A_ROW, TIMEOUTS_IN_ALL_PARTS = 8, 30


@dataclass
class PartFailures:
    """How one part of a service has fared in this pull. Time lost is counted in timeouts."""

    failed_in_a_row: int = 0
    lost_in_a_row: float = 0.0
    lost_in_all: float = 0.0
    down: str | None = None

    def lose(self, timeouts: float) -> None:
        self.lost_in_a_row += timeouts
        self.lost_in_all += timeouts

    @property
    def is_out_of_time(self) -> bool:
        return self.lost_in_a_row >= TIMEOUTS_IN_A_ROW or self.lost_in_all >= TIMEOUTS_IN_ALL


class Outages:
    def __init__(self) -> None:
        self.down: str | None = None
        """Why the whole service is taken to be down, if it is."""
        self.parts: dict[str, PartFailures] = defaultdict(PartFailures)
        self._failing_parts: set[str] = set()

    def note_success(self, part: str) -> None:
        state = self.parts[part]
        state.failed_in_a_row, state.lost_in_a_row = 0, 0.0
        self._failing_parts.clear()

    def note_failure(self, failed: RequestError, part: str) -> FeedError:
        """For a request that is given up. Returns the error to raise."""
        state = self.parts[part]
        # "Not found" is a working service's answer about one place.
        if failed.status == 404:
            state.failed_in_a_row = 0
        else:
            state.failed_in_a_row += 1
            self._failing_parts.add(part)
        is_down = (
            state.failed_in_a_row >= MAX_FAILED_IN_A_ROW
            or state.is_out_of_time
            or failed.wait > MINUTE
        )
        if (
            failed.whole_service
            or (is_down and not part)
            or len(self._failing_parts) >= MAX_PARTS_IN_A_ROW
            or sum(each.lost_in_all for each in list(self.parts.values())) >= TIMEOUTS_IN_ALL_PARTS
        ):
            self.down = failed.cause
        cause = f"{part}: {failed.cause}" if part and not self.down else failed.cause
        if is_down:
            state.down = cause
        return FeedError(cause, failed.status)
