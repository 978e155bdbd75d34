"""A pathologist's own trials: the columns of a sites file, and the severity that she found.

Their weather is fetched, checked and turned into predictors by the code of the nightly run.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import Engine

from forecaster.crops import SMALL_GRAINS, WHEAT
from forecaster.diseases.head_blight import HeadBlight, Parameters
from forecaster.diseases.head_blight.wheat import as_arrays, wheat_field
from forecaster.errors import InputError, ServiceError
from forecaster.faults import in_words
from forecaster.gather.load import load_weather
from forecaster.gather.pull import pull_weather
from forecaster.gather.stations import assign_stations
from forecaster.models.fhb import load_model
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import Clock, compute_predictors, days_needed
from forecaster.nightly.plan import BATCH_STATIONS
from forecaster.risk.site import Site
from forecaster.settings.config import Config
from forecaster.settings.feeds import WeatherSettings
from forecaster.settings.scouting import DON, PERCENT
from forecaster.settings.setup import Setup
from forecaster.settings.sites import COLUMNS, sites_in, stations_without_files
from forecaster.settings.varieties import Varieties, read_varieties
from forecaster.store.folder import DataFolder
from forecaster.tables import Column, Text, read_header, read_table
from forecaster.training.labels import Outcome, fit_rows, protecting_sprays
from forecaster.training.trial_table import source_of
from forecaster.training.trials import MOST_TRIALS, OWN_PREDICTORS, Trials, lacks_weather, site_year
from forecaster.weather.arrays import Floats
from forecaster.weather.countries import country_at
from forecaster.weather.local_time import utc_offset_hours
from forecaster.weather.record import start_of
from forecaster.weather.station import GRID, StationId

log = logging.getLogger(__name__)

_FIRST, _LAST = map(timedelta, days_needed(OWN_PREDICTORS))
_COLUMNS = (
    *(replace(c, required=True) if c.name == "flowering" else c for c in COLUMNS),
    Column("severity", PERCENT, required=True, aliases=("fhb_index",), allow_empty=True),
    Column("incidence", PERCENT, aliases=("fhb_incidence",)),
    Column("don", DON, aliases=("don_ppm", "vomitoxin")),
    Column("year", Text()),
)


@dataclass(frozen=True)
class TrialWeather:
    """Where own trials get their weather, and how its days are cut."""

    config: Config | None = None
    """For its feeds and file options. Fetched weather is then kept in its data folder."""
    clock: Clock = Clock.UTC


def holds_field_trials(path: Path) -> bool:
    """As against a table of ready-made predictors."""
    names = {name.strip().casefold() for name in read_header(path, _COLUMNS)}
    if any(name.casefold() in names for name in PREDICTORS):
        return False
    if not any(name.startswith("lat") for name in names):
        raise InputError(
            f"{path}: it has neither weather predictors, such as RH.A.PRE14.24H, nor a latitude "
            "and longitude from which to get them"
        )
    return True


def read_field_trials(path: Path, weather: TrialWeather) -> Trials | None:
    """None if no row is of unsprayed wheat with a severity."""
    sites, severity = _read(
        path, read_varieties(weather.config.varieties if weather.config else None)
    )
    if not sites:
        return None
    assumed = sorted({name for site in sites for name in wheat_field(site).assumed})
    if assumed:
        log.warning("%s: empty cells of %s are read as in a sites file.", path, ", ".join(assumed))
    values = _predictors(path, sites, weather)
    predictors = {PREDICTORS[name]: row for name, row in zip(OWN_PREDICTORS, values, strict=True)}
    lacking = lacks_weather(predictors, len(sites))
    values[:, lacking] = np.nan

    flowering = np.array([site.flowering for site in sites], "datetime64[D]")
    years = flowering.astype("datetime64[Y]").astype(np.int64) + 1970
    return Trials(
        np.array(list(map(_name, sites))),
        years,
        np.array(
            [site_year(s.latitude, s.longitude, y) for s, y in zip(sites, years, strict=True)]
        ),
        flowering,
        as_arrays([wheat_field(site) for site in sites]),
        severity,
        {p: row for p, row in predictors.items() if lacking.all() or not np.isnan(row).all()},
        weather.clock,
        (source_of(path),),
        us_only=all(country_at(site.latitude, site.longitude) == "US" for site in sites),
    )


def _read(path: Path, varieties: Varieties) -> tuple[list[Site], Floats]:
    table = read_table(path, _COLUMNS)
    listed = sites_in(table, SMALL_GRAINS, varieties)
    sites = [replace(site, crop=site.crop or WHEAT) for site in listed]
    missing = stations_without_files(sites, path.parent)
    today = datetime.now(UTC).date()
    for site in sites:
        if site.station and site.station in missing:
            table.problems.append(table.problem(site.row, f"no file matches {site.station.key}"))
        if site.flowering and site.flowering >= today:
            table.problems.append(table.problem(site.row, "flowering: that date has not come yet"))
    found = {row: figures for row, *figures in table.by_row("severity", "incidence", "don")}
    # A cell that could not be read has been named already.
    if not table.problems:
        unrated = (row for row, figures in found.items() if figures == [None] * 3)
        table.problems.extend(table.problem(row, "severity is empty") for row in unrated)
    if not 0 < len(table.rows) <= MOST_TRIALS:
        table.problems.append(f"{path}: it should hold 1 to {MOST_TRIALS:,} trials")
    table.raise_problems()
    reasons = [
        Outcome(
            site.crops[0],
            site.flowering,
            sprayed=bool(protecting_sprays(site, site.flowering)),
            severity=found[site.row][0],
            otherwise_rated=True,
        ).unfit()
        for site in sites
    ]
    rows = fit_rows(path, [_name(site) for site in sites], reasons)
    return [sites[row] for row in rows], table.numbers("severity")[rows]


def _name(site: Site) -> str:
    return f"{site.id} (row {site.row})"


def _predictors(path: Path, sites: Sequence[Site], weather: TrialWeather) -> Floats:
    """As (name, trial)."""
    config = weather.config
    if config is None:
        # With no config, trials that bring their own weather files contact no service.
        offline = all(site.file_station for site in sites)
        config = Config(
            sites=path, weather=WeatherSettings(fallback="none") if offline else WeatherSettings()
        )
    # The service's own store stays out of it: a fit must not hold up the night's run.
    config = config.model_copy(update={"database_url": None, "cluster": None})
    seasons: dict[int, list[tuple[Site, date]]] = defaultdict(list)
    for number, site in enumerate(sites):
        if site.flowering:
            seasons[site.flowering.year].append((replace(site, id=str(number)), site.flowering))

    values = np.full((len(OWN_PREDICTORS), len(sites)), np.nan)
    shared = Setup(path.parent, config, [HeadBlight(Parameters(load_model()))], ())
    with TemporaryDirectory() as scratch:
        kept = config.data_dir / "training" if weather.config else Path(scratch)
        with DataFolder.of(config, kept).writing() as engine:
            for year, trials in sorted(seasons.items()):
                log.info("Getting the weather of %d.", year)
                setup = replace(shared, sites=[site for site, _ in trials])
                _fill_season(engine, setup, trials, weather.clock, values)
    return values


def _fill_season(
    engine: Engine, setup: Setup, trials: Sequence[tuple[Site, date]], clock: Clock, values: Floats
) -> None:
    earliest = min(day for _, day in trials)
    first_day = earliest + _FIRST - timedelta(1)
    end = min(start_of(max(day for _, day in trials) + _LAST + timedelta(2)), datetime.now(UTC))
    stations = assign_stations(engine, setup, end, replay=True, since=earliest)
    if any(StationId.of(station.key).source == GRID for station in stations.values()):
        raise InputError(
            f"A trial of {earliest.year} has no station, and the nightly grid does not keep past "
            'seasons. Name a station for it, or set fallback = "open-meteo" under [weather].'
        )
    served = defaultdict(list)
    for site, day in trials:
        served[stations[site.id]].append((site, day))
    if faults := pull_weather(engine, setup, dict.fromkeys(served, first_day), end, replay=True):
        lines = ["No model was fitted, as weather is lacking:", *in_words(faults)]
        raise ServiceError("\n".join(lines))

    order = list(served)
    for start in range(0, len(order), BATCH_STATIONS):
        batch = order[start : start + BATCH_STATIONS]
        record = load_weather(engine, setup.config, batch, first_day, end, replay=True).record
        for row, station in enumerate(batch):
            done = {}
            for site, day in served[station]:
                if (site.zone, day) not in done:
                    offset = utc_offset_hours([site.zone], day)
                    found = compute_predictors(
                        record.select([row]), OWN_PREDICTORS, day, 1, clock, offset
                    )
                    done[site.zone, day] = found.ravel()
                values[:, int(site.id)] = done[site.zone, day]
