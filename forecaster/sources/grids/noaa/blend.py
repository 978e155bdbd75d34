"""The forecast: the newest whole run of the National Blend of Models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise

import numpy as np

from forecaster.sources.feed import FRESH_FOR
from forecaster.sources.grids.noaa.download import Downloader, Hour, note_key
from forecaster.sources.grids.noaa.files import ELEMENTS, Files
from forecaster.sources.grids.source import Wanted
from forecaster.sources.noaa import Noaa
from forecaster.weather.arrays import Floats
from forecaster.weather.coverage import MIN_COVERAGE
from forecaster.weather.record import HOUR, HourlyRecord, start_of, utc_day_of
from forecaster.weather.variables import RAIN, VARIABLES

NBM = "NBM"
# Only these runs have each hour's rain to the end.
_RUN_HOURS = (1, 7, 13, 19)
_READY_AFTER = timedelta(hours=1)
_LAST_LEAD = 264
_LONGEST_STEP = 6
# One late run is usual. This is two.
_OVERDUE = timedelta(hours=14)
_ABSENT = "absent"


def runs_before(now: datetime) -> list[datetime]:
    """Those that may be ready and are still fresh, the newest first."""
    latest = (now - _READY_AFTER).astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    hours = (latest - n * HOUR for n in range(FRESH_FOR // HOUR))
    return [run for run in hours if run.hour in _RUN_HOURS and now - run < FRESH_FOR]


def hours_ahead(run: datetime, wanted: Wanted) -> list[datetime]:
    """To a midnight UTC, which is one of its steps at any lead."""
    end = start_of(wanted.now.astimezone(UTC).date() + timedelta(wanted.forecast_days))
    return [run + lead * HOUR for lead in range(1, min((end - run) // HOUR, _LAST_LEAD) + 1)]


def fill_between_steps(values: Floats, steps: Sequence[int]) -> Floats:
    """Every hour, from those in the columns `steps`. A longer gap than any step stays unknown.

    A line across six hours would cut off the night's low, and with it the humid hours. So it is
    bent as the same hours of the day before were.
    """
    filled = np.full(values.shape, np.nan)
    filled[:, steps] = values[:, steps]
    for left, right in pairwise(steps):
        if 1 < right - left <= _LONGEST_STEP:
            line = partial(np.linspace, num=right - left + 1, axis=1)
            hours = line(filled[:, left], filled[:, right])
            if right - left == _LONGEST_STEP and left >= 24:
                before = filled[:, left - 24 : right - 23]
                hours += np.nan_to_num(before - line(before[:, 0], before[:, -1]))
            filled[:, left + 1 : right] = hours[:, 1:-1]
    return filled


@dataclass(frozen=True)
class Blend:
    feed: Noaa
    files: Files
    wanted: Wanted
    download: Downloader

    def pull(self) -> Iterator[str]:
        store, now = self.download.store, self.wanted.now
        failures = len(self.download.causes)
        if run := self._newest_run():
            ends = hours_ahead(run, self.wanted)
            # Notes of the runs before would only pile up.
            for key in [k for k in self.download.notes if NBM in k and _tag(run) not in k]:
                del self.download.notes[key]
            before = len(self.download.notes)
            self.download.run(ends, [partial(self._fetch, run)], run)
            had = sum(all(self._note(run, end, name) for name in self._names) for end in ends)
            real = {
                name: [end for end in ends if self._note(run, end, name) == NBM]
                for name in self._names
            }
            broken = [name for name, at in real.items() if _has_gap([run, *at, ends[-1]]) or not at]
            # Yesterday's whole forecast is better than a scrap of today's.
            enough = had >= MIN_COVERAGE * len(ends)
            whole = enough and not broken
            if whole or (all(real.values()) and store.issued not in set(runs_before(now)) - {run}):
                if len(self.download.notes) > before or not self._note(run, run, "filled"):
                    self._fill(run, ends)
                store.use_forecast(run)
            if not whole and len(self.download.causes) == failures:
                labels = " or ".join(VARIABLES[name].label for name in broken)
                gap = f"no {labels} for over {_LONGEST_STEP} hours"
                has = gap if enough else f"{had} of its {len(ends)} hours"
                yield f"NBM's run of {run:%Y-%m-%d %H:%M} UTC has {has}"
        if len(self.download.causes) > failures:
            return
        if store.issued not in runs_before(now):
            yield f"NBM has no run from the last {FRESH_FOR // HOUR} hours, so there is no forecast"
        elif store.issued and now - store.issued > _OVERDUE:
            yield f"NBM is late: the forecast is that of {store.issued:%Y-%m-%d %H:%M} UTC"

    def _newest_run(self) -> datetime | None:
        """One that has its last hour or, failing that, its first. Never older than that in use."""
        runs, issued = runs_before(self.wanted.now), self.download.store.issued
        if issued in runs:
            runs = runs[: runs.index(issued) + 1]
        for which in (-1, 0):
            for run in runs:
                end = hours_ahead(run, self.wanted)[which]
                if self._note(run, end, "temp_c") or self.files.index(self._url(run, end), NBM):
                    return run
        return None

    @property
    def _names(self) -> list[str]:
        return [name for name in ELEMENTS if name in self.wanted.first_days]

    def _url(self, run: datetime, end: datetime) -> str:
        return self.feed.address(self.feed.nbm, run, (end - run) // HOUR)

    def _note(self, run: datetime, end: datetime, name: str) -> str | None:
        return self.download.notes.get(note_key(end, f"{name} {_tag(run)}"))

    def _fetch(self, run: datetime, hour: Hour) -> None:
        """The index says which hours have more than rain: that has changed between versions."""
        names = [name for name in self._names if not self._note(run, hour.end, name)]
        url, lead = self._url(run, hour.end), (hour.end - run) // HOUR
        if names and (index := self.files.index(url, NBM)):
            labels = {name: _label(name, lead) for name in names}
            lines = {name: index[label] for name, label in labels.items() if label in index}
            hour.fields |= self.files.fields(url, NBM, lines, hour.end)
            for name in names:
                hour.notes[note_key(hour.end, f"{name} {_tag(run)}")] = (
                    NBM if name in lines else _ABSENT
                )

    def _fill(self, run: datetime, ends: Sequence[datetime]) -> None:
        store, first_day = self.download.store, utc_day_of(ends[0])
        days = (utc_day_of(ends[-1]) - first_day).days + 1
        first = (ends[0] - start_of(first_day)) // HOUR - 1
        steps = {
            name: [n for n, end in enumerate(ends, first) if self._note(run, end, name) == NBM]
            for name in self._names
            if VARIABLES[name].interpolated
        }
        for tile in self.wanted.cells.tiles:
            record = store.read(tile, first_day, days, run, steps.keys())
            filled = {
                name: fill_between_steps(record.values[name], at).clip(min=VARIABLES[name].lowest)
                for name, at in steps.items()
            }
            store.write(HourlyRecord.from_arrays(first_day, **filled), tile, run)
        self.download.notes[note_key(run, f"filled {_tag(run)}")] = NBM
        store.save_notes(self.download.notes)


def _has_gap(times: Sequence[datetime]) -> bool:
    return any(later - earlier > _LONGEST_STEP * HOUR for earlier, later in pairwise(times))


def _tag(run: datetime) -> str:
    return f"{NBM} {run:%Y%m%d%H}"


def _label(name: str, lead: int) -> str:
    time = f"{lead - 1}-{lead} hour acc fcst" if name == RAIN.name else f"{lead} hour fcst"
    return f"{ELEMENTS[name].label}:{time}"
