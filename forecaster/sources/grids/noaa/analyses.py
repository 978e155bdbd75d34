"""The past: URMA where it has an hour, and RTMA until it does."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from forecaster.sources.grids.noaa.download import Downloader, Hour, note_key
from forecaster.sources.grids.noaa.files import ELEMENTS, Files
from forecaster.sources.grids.source import Wanted
from forecaster.sources.noaa import Noaa
from forecaster.weather.interpolation import MAX_GAP_HOURS
from forecaster.weather.record import HOUR, start_of, utc_day_of
from forecaster.weather.variables import RAIN, VARIABLES

URMA, RTMA = "URMA", "RTMA"
# URMA's rain is rewritten for the last time after eight days.
RAIN_REVISED_FOR = timedelta(9)
_VERSION, _FINAL = f"{RAIN.name} version", "final"
# RTMA is due within the hour.
_DUE_AFTER = timedelta(hours=2)
_DAY = timedelta(hours=24)
_RTMA_RAIN, _URMA_RAIN = "RTMA rain", "URMA rain"


def hours_wanted(wanted: Wanted) -> list[datetime]:
    """The newest first, since they matter most if the download is broken off."""
    start = start_of(wanted.first_day)
    return [start + n * HOUR for n in range((wanted.now - start) // HOUR, 0, -1)]


@dataclass(frozen=True)
class Analyses:
    """Each hour's notes name the product of each variable, and the version of URMA's rain."""

    feed: Noaa
    files: Files
    wanted: Wanted
    notes: Mapping[str, str]

    def pull(self, download: Downloader) -> Iterator[str]:
        download.run(
            hours_wanted(self.wanted), [self._urma, self._rtma, self._urma_rain, self._rtma_rain]
        )
        # After a failure, what is lacking needs no other explanation.
        if not download.causes:
            yield from self._gaps()

    def _names(self, end: datetime) -> list[str]:
        days = self.wanted.first_days
        return [name for name in ELEMENTS if name in days and days[name] <= utc_day_of(end)]

    def _note(self, hour: Hour, name: str) -> str | None:
        key = note_key(hour.end, name)
        return hour.notes.get(key, self.notes.get(key))

    def _urma(self, hour: Hour) -> None:
        self._analysis(hour, URMA, self.feed.urma)

    def _rtma(self, hour: Hour) -> None:
        self._analysis(hour, RTMA, self.feed.rtma)

    def _analysis(self, hour: Hour, product: str, pattern: str) -> None:
        labels = {
            name: f"{ELEMENTS[name].label}:anl"
            for name in self._names(hour.end)
            if name != RAIN.name and self._note(hour, name) not in (URMA, product)
        }
        url = self.feed.address(pattern, hour.end)
        if labels and (index := self.files.index(url, product)):
            lines = {name: index[label] for name, label in labels.items() if label in index}
            hour.fields |= self.files.fields(url, product, lines, hour.end)
            hour.notes |= {note_key(hour.end, name): product for name in lines}

    def _urma_rain(self, hour: Hour) -> None:
        version = self._note(hour, _VERSION) or ""
        if RAIN.name not in self._names(hour.end) or version == _FINAL:
            return
        url = self.feed.address(self.feed.urma_rain, hour.end)
        rain, version = self.files.rain(url, _URMA_RAIN, hour.end, version)
        if rain is not None:
            hour.fields[RAIN.name] = rain
            if not np.isnan(rain).any():
                hour.notes[note_key(hour.end, RAIN.name)] = URMA
        if rain is not None or version:
            is_final = self.wanted.now - hour.end > RAIN_REVISED_FOR
            hour.notes[note_key(hour.end, _VERSION)] = _FINAL if is_final else version

    def _rtma_rain(self, hour: Hour) -> None:
        """For the cells that URMA lacks, as the West does for a day. They are not taken as dry."""
        if RAIN.name not in self._names(hour.end) or self._note(hour, RAIN.name):
            return
        url = self.feed.address(self.feed.rtma_rain, hour.end)
        rain, _ = self.files.rain(url, _RTMA_RAIN, hour.end)
        if rain is not None:
            hour.stand_ins[RAIN.name] = rain
            hour.notes[note_key(hour.end, RAIN.name)] = RTMA

    def _gaps(self) -> Iterator[str]:
        """A stray hour is bridged, and costs no value. Only a gap that could is a fault."""
        due = [end for end in hours_wanted(self.wanted) if end <= self.wanted.now - _DUE_AFTER]
        lacking = defaultdict(list)
        for name in ELEMENTS:
            ends = [end for end in due if name in self._names(end) and not self._has(end, name)]
            if any(b - a <= _DAY for b, a in zip(ends, ends[MAX_GAP_HOURS:], strict=False)):
                lacking[len(ends), ends[0]].append(VARIABLES[name].label)
        for (count, latest), labels in lacking.items():
            yield (
                f"it has no {' or '.join(labels)} for {count:,} hours, "
                f"the latest at {latest:%Y-%m-%d %H:%M} UTC"
            )
        overdue = [end for end in due if self.wanted.now - end >= _DAY][:24]
        if overdue and all(self.notes.get(note_key(end, "temp_c")) == RTMA for end in overdue):
            yield "URMA is over a day late, so RTMA, which has fewer observations, stands in"

    def _has(self, end: datetime, name: str) -> bool:
        names = (name, _VERSION) if name == RAIN.name else (name,)
        return any(note_key(end, name) in self.notes for name in names)
