"""A grid's cells as fields, and a disease's layers over them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Self

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.layers import LayerValues, Variants
from forecaster.diseases.protocol import Disease
from forecaster.diseases.published import PublishedRule
from forecaster.models.levels import Level
from forecaster.weather.arrays import Bools, Ints
from forecaster.weather.cells import Cells, Selection
from forecaster.weather.local_time import each_day
from forecaster.weather.record import utc_day_of
from forecaster.weather.station import StationWeather

DAYS_BACK = 7
# The rule for missing hours reads these, and a grid gives either humidity for the other.
_ALWAYS_READ = "temp_c", "dew_point_c"
_NEVER_ASKED_FOR = {"rh_pct", "wet"}


def needed_among(disease: Disease, lacking: Collection[str]) -> list[str]:
    """Those of `lacking` without which it has no value. Only published rules may need rain."""
    needed = disease.about.variables - (
        set() if isinstance(disease, PublishedRule) else {"rain_mm"}
    )
    return sorted(needed.intersection(lacking))


@dataclass(frozen=True, eq=False)
class CellGroups:
    """Cells that differ only in their weather: they share a time zone, a country and the seasons.

    A nation has a few dozen such groups, so what is asked of a field is asked once for each.
    """

    places: Sequence[CropField]
    """One cell of each group."""
    countries: Sequence[str | None]
    group: Ints
    """By cell."""

    @classmethod
    def of(cls, cells: Cells, among: Selection, diseases: Sequence[Disease]) -> Self:
        latitude, longitude = cells.latitude[among], cells.longitude[among]
        zone = cells.zone_number[among].astype(np.int64)
        edges = sorted({edge for disease in diseases for edge in disease.season_latitudes})
        # A latitude that is on an edge has a band of its own.
        band = np.searchsorted(edges, latitude) + np.searchsorted(edges, latitude, "right")
        alike = band * len(cells.zones) + zone
        _, firsts, group = np.unique(alike, return_index=True, return_inverse=True)
        places = [
            CropField(latitude=latitude.item(n), longitude=longitude.item(n), zone=cells.zones[z])
            for n, z in zip(firsts, zone[firsts], strict=True)
        ]
        return cls(places, [cells.countries[z] for z in zone[firsts]], group)


@dataclass(frozen=True, eq=False)
class LayerPlan:
    """Which dates of one disease are scored in each group of cells."""

    disease: Disease
    fields: Sequence[CropField]
    first_date: date
    due: Bools
    """As (group, date). The rest is out of season or region."""
    every_variant: bool

    @classmethod
    def of(
        cls,
        disease: Disease,
        groups: CellGroups,
        first_date: date,
        last_date: date,
        stated: CropField | None = None,
    ) -> Self:
        """Every cell is the field `stated`, but for its place; without one, each variant."""
        like = stated or replace(groups.places[0], crop=disease.about.crop)
        fields = [
            replace(like, latitude=place.latitude, longitude=place.longitude, zone=place.zone)
            for place in groups.places
        ]
        dates = each_day(first_date, last_date)
        due = np.array([[disease.is_in_season(field, day) for day in dates] for field in fields])
        due &= np.array([[disease.about.region.takes(country)] for country in groups.countries])
        return cls(disease, fields, first_date, due, stated is None)

    @property
    def days(self) -> int:
        return int(self.due.shape[1])

    @property
    def variables(self) -> set[str]:
        return {*_ALWAYS_READ, *self.disease.about.variables}

    @property
    def variants(self) -> Variants:
        return self.disease.variants if self.every_variant else Variants()

    def weather_from(self, group: Ints | slice = slice(None)) -> date | None:
        """The first day of weather that cells of these groups need; None if they need none."""
        groups = np.unique(np.arange(len(self.fields))[group]).tolist()
        days = (
            self.disease.weather_from(self.fields[n], self.first_date + timedelta(column))
            for n in groups
            for column in np.flatnonzero(self.due[n]).tolist()
        )
        return min(days, default=None)

    def score(self, weather: StationWeather, group: Ints, now: datetime) -> LayerValues:
        """With a row of `weather` for each cell. Cells and dates that are not due cost nothing."""
        due = self.due[group]
        shape = len(self.variants.settings), *due.shape
        layers = LayerValues(
            np.full(shape, np.nan),
            np.full(shape, Level.OFF_SEASON.value),
            np.zeros(shape, np.int8),
            np.zeros(shape, bool),
        )
        if not due.any():
            return layers
        rows, columns = np.flatnonzero(due.any(axis=1)), np.flatnonzero(due.any(axis=0))
        first, stop = int(columns[0]), int(columns[-1]) + 1
        found = self.disease.layers(
            weather.select(rows.tolist()),
            [self.fields[n] for n in group[rows].tolist()],
            self.first_date + timedelta(first),
            stop - first,
            now,
            self.every_variant,
        )
        at = np.s_[:, rows if len(rows) < len(due) else slice(None), first:stop]
        for whole, part in zip(layers, found, strict=True):
            whole[at] = part if due[at[1:]].all() else np.where(due[at[1:]], part, whole[at])
        return layers


@dataclass(frozen=True, eq=False)
class GridPlan:
    """What a run scores on the whole grid."""

    groups: CellGroups
    layers: Sequence[LayerPlan]
    """Of the diseases that are due in any cell."""
    first_date: date
    last_date: date
    now: datetime
    forecast_days: int

    @classmethod
    def of(
        cls,
        cells: Cells,
        diseases: Sequence[Disease],
        now: datetime,
        forecast_days: int = 0,
        dates: tuple[date, date] | None = None,
    ) -> Self:
        """Unless `dates` are given, from a week back to the end of the forecast, in every zone."""
        groups = CellGroups.of(cells, slice(None), diseases)
        todays = [place.today(now) for place in groups.places]
        first, last = dates or (
            min(todays) - timedelta(DAYS_BACK),
            max(todays) + timedelta(forecast_days + bool(forecast_days)),
        )
        plans = (LayerPlan.of(disease, groups, first, last) for disease in diseases)
        due = [plan for plan in plans if plan.due.any()]
        return cls(groups, due, first, last, now, forecast_days)

    def first_days(self) -> dict[str, date]:
        """By variable, the first day of weather that it reads. Out of season there are none."""
        days: dict[str, date] = {}
        for plan in self.layers:
            first = min(plan.weather_from() or date.max, utc_day_of(self.now))
            for name in plan.variables - _NEVER_ASKED_FOR:
                days[name] = min(first, days.get(name, first))
        return days
