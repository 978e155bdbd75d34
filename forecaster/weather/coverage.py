"""The rule for missing weather, which every model keeps."""

from forecaster.arrays import Bools, Floats, Ints
from forecaster.weather.record import HourlyRecord, Origin

MIN_COVERAGE = 0.9


def counted_hours(record: HourlyRecord, known: Bools) -> Bools:
    """Those of the `known` hours that count as weather: observed, forecast or filled.

    Interpolated hours are used by the models, but add no evidence, so they do not count.
    """
    interpolated: Bools = record.origin == Origin.INTERPOLATED.value
    return known & ~interpolated


def is_enough(counted: Floats | Ints, hours: int) -> Bools:
    """Whether windows of `hours` hours, with `counted` good ones each, may be scored."""
    return counted >= MIN_COVERAGE * hours - 1e-9
