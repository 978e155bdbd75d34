"""Counting right and wrong, with intervals that allow for fields that share their weather."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import numpy as np

from forecaster.sources.registry import MODELS
from forecaster.training import skill
from forecaster.training.comparison import Estimate
from forecaster.verification.season import FieldRecord, Result
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.station import StationId

SAME_WEATHER_FOR = timedelta(7)
GROUPS_TO_COMPARE = 10
"""With an epidemic, and without one. With fewer, chance decides which model comes first."""
# Without a station, fields in one square of this many degrees share their weather.
_SAME_WEATHER_DEGREES = 0.5
_Z = 1.96
_RESAMPLES = 1000


def weather_groups(records: Sequence[FieldRecord]) -> Ints:
    """A number for each field. Those of one station that flower within a week have the same."""
    keys = [(_place(r), r.hindsight.flowering.day or date.min) for r in records]
    groups, count = np.zeros(len(keys), np.int64), -1
    place, first = "", date.min
    for row in sorted(range(len(keys)), key=keys.__getitem__):
        if count < 0 or keys[row][0] != place or keys[row][1] - first >= SAME_WEATHER_FOR:
            (place, first), count = keys[row], count + 1
        groups[row] = count
    return groups


def _place(record: FieldRecord) -> str:
    site, station = record.field.site, record.hindsight.station
    if StationId.of(station).source not in MODELS or not site.is_placed:
        return station
    return f"{site.latitude // _SAME_WEATHER_DEGREES},{site.longitude // _SAME_WEATHER_DEGREES}"


@dataclass(frozen=True, slots=True)
class Share:
    """`count` of `total` fields, with a 95% interval. It is 0 to 1 where there are none."""

    count: int
    total: int
    low: float
    high: float

    @classmethod
    def of(cls, counted: Bools, groups: Ints) -> Self:
        """Wilson's interval, on Kish's effective number: a group's fields are taken to agree."""
        if not (total := len(counted)):
            return cls(0, 0, 0, 1)
        share, size = float(counted.mean()), total**2 / float((np.bincount(groups) ** 2).sum())
        middle, scale = share + _Z**2 / (2 * size), 1 + _Z**2 / size
        half = _Z * math.sqrt(share * (1 - share) / size + (_Z / (2 * size)) ** 2)
        low, high = max((middle - half) / scale, 0), min((middle + half) / scale, 1)
        return cls(int(counted.sum()), total, low, high)


@dataclass(frozen=True, slots=True)
class Tally:
    counts: Counter[Result]
    caught: Share
    """Of the epidemics, those that were warned of."""
    false_alarms: Share
    """Of the fields without one, those that were warned."""

    @classmethod
    def of(cls, warned: Bools, epidemic: Bools, groups: Ints) -> Self:
        counts = Counter(map(Result.of, warned.tolist(), epidemic.tolist()))
        return cls(counts, *(Share.of(warned[own], groups[own]) for own in (epidemic, ~epidemic)))


@dataclass(frozen=True, slots=True)
class Skill:
    auc: Estimate
    baseline_auc: Estimate
    difference: Estimate


def groups_by_outcome(epidemic: Bools, groups: Ints) -> tuple[int, int]:
    """How many hold a field with an epidemic, and how many one without."""
    return len(np.unique(groups[epidemic])), len(np.unique(groups[~epidemic]))


def compare(own: Floats, baseline: Floats, epidemic: Bools, groups: Ints) -> Skill | None:
    """With 95% intervals from resampling whole groups. None if those are too few."""
    if min(groups_by_outcome(epidemic, groups)) < GROUPS_TO_COMPARE:
        return None

    def areas(rows: Ints) -> list[float]:
        first, second = (skill.auc(epidemic[rows], p[rows]) for p in (own, baseline))
        return [first, second, first - second]

    every, count, random = np.arange(len(groups)), int(groups.max()) + 1, np.random.default_rng(0)
    times = (
        np.bincount(random.integers(count, size=count), None, count) for _ in range(_RESAMPLES)
    )
    ends = np.nanquantile([areas(every.repeat(n[groups])) for n in times], [0.025, 0.975], axis=0)
    return Skill(*map(Estimate, areas(every), *ends.tolist()))
