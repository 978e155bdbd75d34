"""Wet spells, and the effective time that adds up over them, for many stations at once.

Hours are addressed by their place in the flattened (station, hour) array. Only wet hours are
visited, and no sum runs from one station into the next, so batching never changes a result.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecaster.weather.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Spells:
    """`hours` holds the place of every wet hour; `opens` marks those that start a spell."""

    hours: Ints
    opens: Bools

    @classmethod
    def find(cls, wet: Bools, dry_break_hours: int) -> Self:
        """A spell outlasts a dry break of up to `dry_break_hours`, which adds no time to it."""
        hours = np.flatnonzero(wet)
        # The spare last place takes the marks of stations that have no later wet hour.
        opens = np.ones(len(hours) + 1, bool)
        opens[1:-1] = np.diff(hours) > dry_break_hours + 1
        opens[np.searchsorted(hours, np.arange(wet.shape[0]) * wet.shape[1])] = True
        return cls(hours, opens[:-1])

    def touching(self, places: Ints) -> Self:
        """Only the spells that hold any of these wet hours."""
        edges = np.append(np.flatnonzero(self.opens), len(self.hours))
        touched = np.diff(np.searchsorted(places, self.hours[edges[:-1]]), append=len(places)) > 0
        return self._only(touched, edges)

    def reaching(self, columns: Ints, hours: int) -> Self:
        """Only the spells that last to each station's own column, in rows of so many hours."""
        edges = np.append(np.flatnonzero(self.opens), len(self.hours))
        station, last = np.divmod(self.hours[edges[1:] - 1], hours)
        return self._only(last >= columns[station], edges)

    def _only(self, spells: Bools, edges: Ints) -> Self:
        kept = np.repeat(spells, np.diff(edges))
        return type(self)(self.hours[kept], self.opens[kept])

    def peaks(self, rates: Floats, day_starts: Ints) -> Floats:
        """The most effective time that a spell has reached in each day.

        `rates` is (..., wet hour). `day_starts` holds the rising places at which days begin, the
        first of them 0. A spell that outlasts a day carries its time into the next.
        """
        peaks = np.zeros((*rates.shape[:-1], len(day_starts)))
        if not len(self.hours):
            return peaks
        first_hour = np.searchsorted(self.hours, day_starts)
        wet_days = np.flatnonzero(np.diff(first_hour, append=len(self.hours)))

        # A piece is the part of one spell that lies within one day.
        opens_day = np.zeros_like(self.opens)
        opens_day[first_hour[wet_days]] = True
        pieces = np.flatnonzero(self.opens | opens_day)
        reached = np.add.reduceat(rates, pieces, axis=-1)
        continues = np.append(~self.opens[pieces], False)
        carried = np.flatnonzero(~continues[:-1] & continues[1:]) + 1
        while len(carried):
            reached[..., carried] += reached[..., carried - 1]
            carried = carried[continues[carried + 1]] + 1

        first_piece = np.flatnonzero(opens_day[pieces])
        peaks[..., wet_days] = np.maximum.reduceat(reached, first_piece, axis=-1)
        return peaks
