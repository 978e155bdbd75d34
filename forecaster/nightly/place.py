"""Today's risk at a field that is on no list, from the grid's stored weather."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

import numpy as np

from forecaster.crops import StageReport
from forecaster.diseases.protocol import Disease
from forecaster.errors import InputError
from forecaster.gather.grid_load import load_cells_weather
from forecaster.models.stages import parse_stage
from forecaster.places.place import Place
from forecaster.risk.assess import assess, first_day_needed
from forecaster.risk.results import SiteDetail
from forecaster.risk.site import Site
from forecaster.settings.config import Config
from forecaster.settings.stated import stated_site
from forecaster.store.folder import DataFolder
from forecaster.store.grid_risk import CURRENT_FOR, open_grid_risk, risk_folder
from forecaster.store.grid_weather import GridWeather
from forecaster.store.runs import RunKind
from forecaster.weather.record import HUMIDITY


@dataclass(frozen=True)
class PlaceRisk:
    detail: SiteDetail
    as_of: datetime
    kind: RunKind
    credits: frozenset[str] = frozenset()


@dataclass(frozen=True)
class StoredGrid:
    """The grid as its last run knew it."""

    store: GridWeather
    as_of: datetime
    forecast_days: int
    kind: RunKind

    @classmethod
    def last_run(cls, config: Config, folder: DataFolder) -> Self | None:
        if not config.grid:
            return None
        store, stored = GridWeather.of(folder.path, config.grid), None
        if store.exists:
            stored = open_grid_risk(risk_folder(folder.path))
        if stored is None or stored.run.cells_key != store.key:
            return None
        return cls(store, stored.run.as_of, stored.run.forecast_days, folder.kind or RunKind.LIVE)

    @property
    def is_stale(self) -> bool:
        return self.kind is RunKind.LIVE and abs(datetime.now(UTC) - self.as_of) > CURRENT_FOR

    @property
    def now(self) -> datetime:
        """The moment that it answers for."""
        return datetime.now(UTC) if self.is_stale else self.as_of

    def cell_at(self, latitude: float, longitude: float) -> int | None:
        """None outside the grid, and on water."""
        cell = int(self.store.cells.index_at(np.array([latitude]), np.array([longitude]))[0])
        return cell if cell >= 0 else None

    def covers(self, place: Place) -> bool:
        return self.cell_at(place.latitude, place.longitude) is not None

    def risk_at(self, site: Site, cell: int, diseases: Sequence[Disease]) -> PlaceRisk:
        """Nothing is fetched, and nothing is written."""
        cells, now = self.store.cells, self.now
        # The cell's own clock, so that the answer is the map's.
        site = replace(site, zone=cells.zones[cells.zone_number[cell]])
        read = (disease.about.variables for disease in diseases if disease.about.fits(site))
        names = {"temp_c", *HUMIDITY}.union(*read)
        # Undated winter wheat asks for the whole year, and most of it is not stored.
        stored_from = min(self.store.array("temp_c").days(), default=now.date())
        first_day = max(first_day_needed(site, diseases, now), stored_from - timedelta(1))
        weather = load_cells_weather(self.store, [cell], first_day, now, self.forecast_days, names)
        north, east = cells.latitude.item(cell), cells.longitude.item(cell)
        station = replace(weather.stations[0], latitude=north, longitude=east)
        (detail,) = assess(diseases, replace(weather, stations=(station,)), {station: [site]}, now)
        return PlaceRisk(detail, now, self.kind)


def site_at(
    name: str,
    latitude: float,
    longitude: float,
    settings: Mapping[str, object],
    diseases: Sequence[Disease],
    varieties: Path | None = None,
) -> Site:
    """`settings` are columns of the sites file. A field that would get no disease is refused."""
    crops = list(dict.fromkeys(c for d in diseases for c in (d.about.crop, *d.about.other_crops)))
    place = {"site": "place", "name": name, "latitude": latitude, "longitude": longitude}
    usual = place | ({"crop": crops[0]} if len(crops) == 1 else {})
    site = stated_site(settings, crops, usual, varieties)
    if (site.latitude, site.longitude) != (latitude, longitude):
        raise InputError("latitude and longitude cannot be set: they are the place's")
    if not any(disease.about.fits(site) for disease in diseases):
        own = [disease.about.key for disease in diseases if disease.about.is_of(site)]
        if own:
            raise InputError(
                f"No model for {site.crop} is given in that country, as none was made for it. "
                f"The config's `diseases`, or --disease, can name it: {', '.join(own)}."
            )
        raise InputError(f"Give the crop, which is one of {', '.join(crops)}.")
    return site


def seen_at(site: Site, stage: str, now: datetime) -> Site:
    """The field, reported today at this growth stage."""
    try:
        return replace(site, stages=(StageReport(site.today(now), parse_stage(stage, site.crops)),))
    except ValueError as error:
        raise InputError(f"stage: {error}") from None
