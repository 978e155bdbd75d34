"""Which hours of which quantities NetCDF files hold, without their values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from forecaster.errors import InputError
from forecaster.sources.grids.netcdf import quantities as given
from forecaster.sources.grids.netcdf.axes import hour_in_words, refuse_other_than_hourly
from forecaster.weather.hour_numbers import hour_number, moment_of
from forecaster.weather.record import start_of, utc_day_of

_SAMPLES = 8


@dataclass(frozen=True)
class Listed:
    """What the ledger knows of a file, so that one that has not changed need not be opened."""

    path: Path
    version: str
    spans: Mapping[str, Sequence[int]]
    """By the label of each quantity, when its first and last hours end, in hours since 1970."""

    def reaches(self, first_day: date, days: int) -> bool:
        """With the hour before, which a running total needs."""
        start = hour_number(start_of(first_day))
        return any(a <= start + 24 * days and b >= start for a, b in self.spans.values())


def why_unusable(listed: Sequence[Listed]) -> list[str]:
    """Why these files, taken together, cannot be scored."""
    labels = {label for one in listed for label in one.spans}
    spans = [s for one in listed if (s := one.spans.get(given.TEMPERATURE.label))]
    if len(hours := np.unique(spans)) > 1 and all(first == last for first, last in spans):
        try:
            refuse_other_than_hourly(60 * int(np.diff(hours).min()))
        except InputError as error:
            return [f"{listed[0].path.name} and the files after it: {error}"]
    if not spans:
        return ["No file on this grid has the air temperature."]
    if labels & {given.DEW_POINT.label, given.RH.label}:
        return []
    if given.SPECIFIC_HUMIDITY.label not in labels:
        return ["No file has a dew point, relative humidity or specific humidity."]
    if given.PRESSURE.label not in labels:
        return ["Specific humidity needs the surface pressure, and no file has it."]
    return []


def sample_days(listed: Sequence[Listed]) -> list[date]:
    """Where files begin to overlap, and pairs of days spread over what they hold."""
    overlaps: set[int] = set()
    spread: set[int] = set()
    reached: dict[str, int] = {}
    for (first, last), label in sorted((tuple(s), k) for f in listed for k, s in f.spans.items()):
        if label in reached and first <= reached[label]:
            overlaps |= {first, min(last, reached[label])}
        reached[label] = max(last, reached.get(label, last))
        spread.update(range(first, last + 1, 24))

    def some(hours: set[int]) -> set[date]:
        days = sorted({utc_day_of(moment_of(hour)) for hour in hours})
        picks = np.linspace(0, len(days) - 1, min(len(days), _SAMPLES)).round().astype(int)
        return {days[n] for n in picks}

    return sorted(some(overlaps) | {day + timedelta(n) for day in some(spread) for n in (0, 1)})


def hours_held(listed: Sequence[Listed]) -> str:
    hours = [hour for one in listed for span in one.spans.values() for hour in span]
    files = f"The {len(listed)} files hold" if len(listed) > 1 else "The file holds"
    return f"{files} the hours from {hour_in_words(min(hours))} to {hour_in_words(max(hours))}"
