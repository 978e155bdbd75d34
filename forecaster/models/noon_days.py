"""Noon-to-noon days laid over the hours of many stations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecaster.models.spells import Spells
from forecaster.weather.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class NoonDays:
    """Divides each station's hours into a lead-in, the days, and a tail."""

    noons: Ints
    hours: int

    @cached_property
    def starts(self) -> Ints:
        columns = np.pad(self.noons, ((0, 0), (1, 0)))
        return (columns + self.hours * np.arange(len(columns))[:, None]).ravel()

    @cached_property
    def _bits(self) -> tuple[Ints, np.ndarray]:
        """With an hour to a bit: each day's first byte, and its bits in the word from there."""
        first = self.starts.reshape(len(self.noons), -1)[:, 1:-1]
        return first >> 3, ((1 << np.diff(self.noons)) - 1 << (first & 7)).view(np.uint64)

    def by_station(self, values: Floats) -> Floats:
        """From one value for each of `starts` to (..., station, day)."""
        stations, noons = self.noons.shape
        return values.reshape(*values.shape[:-1], stations, noons + 1)[..., 1:-1]

    def count(self, hours: Bools) -> Floats:
        if not hours.any():
            return np.zeros_like(self.noons[:, 1:], float)
        packed = np.append(np.packbits(hours, bitorder="little"), np.zeros(8, np.uint8))
        words = np.ndarray(len(packed) - 7, "<u8", packed, strides=(1,))
        first_bytes, masks = self._bits
        return np.asarray(np.bitwise_count(words[first_bytes] & masks), float)

    def peaks(self, spells: Spells, rates: Floats) -> Floats:
        return self.by_station(spells.peaks(rates, self.starts))


def window_sums(daily: Floats, window: int) -> Floats:
    """Sums of windows along the last axis, free of the rounding that a running sum carries."""
    days = daily.shape[-1] - window + 1
    sums = daily[..., :days].copy(order="K")
    for day in range(1, window):
        sums += daily[..., day : day + days]
    return sums
