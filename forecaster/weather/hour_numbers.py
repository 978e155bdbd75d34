"""Hours as whole numbers, counted from 1970."""

from datetime import UTC, datetime

from forecaster.weather.record import HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def hour_number(moment: datetime) -> int:
    """How many hours have ended since 1970 began."""
    return (moment - _EPOCH) // HOUR


def moment_of(hour: int) -> datetime:
    """The inverse of `hour_number`."""
    return _EPOCH + hour * HOUR
