"""When each small grain flowered, and what the model makes of the weather that was observed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache

import numpy as np
from sqlalchemy import Engine

from forecaster.crops import HARVESTED
from forecaster.diseases.head_blight import HeadBlight, Parameters
from forecaster.diseases.head_blight.facts import FloweringBasis
from forecaster.diseases.head_blight.flowering import Flowering, find_flowering
from forecaster.diseases.head_blight.wheat import SCORED_AFTER_FLOWERING, wheat_field
from forecaster.gather.load import load_weather
from forecaster.models.fhb import FhbModel
from forecaster.models.flowering import daily_temperatures
from forecaster.models.horizon import Horizon
from forecaster.models.levels import Level
from forecaster.models.predictors import compute_predictors, days_needed
from forecaster.nightly.plan import Plan
from forecaster.risk.site import Site
from forecaster.settings.config import Config
from forecaster.training.trials import OWN_PREDICTORS
from forecaster.verification.fields import SeasonField, flowering_of
from forecaster.weather.arrays import Floats
from forecaster.weather.local_time import utc_offset_hours
from forecaster.weather.record import start_of
from forecaster.weather.station import Station, StationWeather

_FIRST = timedelta(days_needed(OWN_PREDICTORS)[0])
# Later reports may put the date this far from where it was thought to be.
_MAY_MOVE = timedelta(21)
_SPRING_GRAIN_FLOWERS_AFTER = timedelta(60)


@dataclass(frozen=True, slots=True)
class Hindsight:
    flowering: Flowering
    station: str = ""
    predictors: Floats | None = None
    """By `OWN_PREDICTORS`."""
    level: Level = Level.NO_DATA
    value: float | None = None
    baseline: float | None = None
    filled_share: float | None = None


def hindsight_of(
    engine: Engine,
    config: Config,
    parameters: Parameters,
    fields: Sequence[SeasonField],
    now: datetime,
) -> dict[str, Hindsight]:
    """By id, from the store alone. `now` is the latest moment that it knows."""
    model = replace(parameters.model, horizons=horizons_in_time(parameters.model))
    disease = HeadBlight(replace(parameters, model=model))
    found, by_id = {}, {field.site.id: field for field in fields}
    served, todays = defaultdict(list), {}
    first_days: dict[Station, date] = {}
    for field in fields:
        site, guess = field.site, _guess(field)
        if guess is None or field.last_risk is None:
            basis = FloweringBasis.GIVEN if site.flowering else FloweringBasis.NONE
            found[site.id] = Hindsight(Flowering(basis, site.flowering))
            continue
        # The last day on which the field's date was still in use.
        todays[site.id] = today = min(guess + SCORED_AFTER_FLOWERING, site.today(now))
        first = min(disease.first_day(site, today), guess - _MAY_MOVE + _FIRST) - timedelta(1)
        served[station := Station(field.last_risk.station, "")].append(site)
        first_days[station] = min(first, first_days.get(station, first))

    for batch in Plan(served, first_days).batches() if served else ():
        located = [(s, row) for row, sites in enumerate(batch.sites.values()) for s in sites]
        end = min(now, start_of(max(todays[site.id] for site, _ in located) + _MAY_MOVE))
        weather = load_weather(engine, config, list(batch.sites), batch.first_day, end, True)
        own = [(by_id[site.id], row) for site, row in located]
        found |= _of_batch(disease, weather, own, todays, end)
    return found


def horizons_in_time(model: FhbModel) -> tuple[Horizon, ...]:
    """A later one would have weather that no spray could have waited for."""
    return tuple(h for h in model.horizons if not h.retrospective) or model.horizons


def _guess(field: SeasonField) -> date | None:
    """Near enough to its flowering to choose the weather by."""
    site = field.site
    reports = [report.day for report in site.stages if report.stage.first < HARVESTED]
    reported = max([*reports, *(visit.day for visit in site.scouting)], default=None)
    sown = site.planting and site.planting + _SPRING_GRAIN_FLOWERS_AFTER
    return site.flowering or flowering_of(field.last_risk) or reported or sown


def _of_batch(
    disease: HeadBlight,
    weather: StationWeather,
    located: Sequence[tuple[SeasonField, int]],
    todays: Mapping[str, date],
    now: datetime,
) -> Iterator[tuple[str, Hindsight]]:
    # Fields that share a station, a zone and a kind of wheat share a row.
    rows: dict[object, int] = {}
    stand_ins: list[tuple[Site, int]] = []
    row_of = {}
    for field, station in located:
        site = field.site
        key = station, site.zone, replace(wheat_field(site), assumed=(), variety="")
        row_of[site.id] = row = rows.setdefault(key, len(rows))
        stand_ins += [(site, station)] * (row == len(stand_ins))
    sites = [site for site, _ in stand_ins]
    weather = weather.select([station for _, station in stand_ins])
    offsets = utc_offset_hours([site.zone for site in sites], max(todays.values()))
    temperatures = cache(lambda: daily_temperatures(weather.record, offsets))

    dated = {}
    for field, _ in located:
        site, row = field.site, row_of[field.site.id]
        flowering = find_flowering(site, disease.parameters, todays[site.id], temperatures, row)
        dated[site.id] = _as_stored(field, flowering)
    by_day = defaultdict(list)
    for id_, flowering in dated.items():
        if flowering.day:
            by_day[flowering.day].append(id_)
        else:
            yield id_, Hindsight(flowering, weather.stations[row_of[id_]].key)

    clock, wanted = disease.parameters.model.clock, disease.parameters.horizons[-1].days
    for day, ids in by_day.items():
        needed = sorted({row_of[id_] for id_ in ids})
        some = weather.select(needed).since(day + _FIRST - timedelta(2))
        predictors = compute_predictors(some.record, OWN_PREDICTORS, day, 1, clock, offsets[needed])
        risk = disease.daily_risk(some, [sites[row] for row in needed], day, 1, now, False)
        figures = risk.value, risk.columns["baseline"], risk.columns["filled_share"]
        for id_ in ids:
            at = int(np.searchsorted(needed, row_of[id_]))
            own = Hindsight(dated[id_], some.stations[at].key, predictors[:, at, 0])
            # With less weather than it would read, the model gives no last word.
            if risk.columns["horizon"][at, 0] == wanted and not np.isnan(risk.value[at, 0]):
                value, baseline, filled = (array.item(at, 0) for array in figures)
                level = Level(risk.level.item(at, 0))
                own = replace(own, level=level, value=value, baseline=baseline, filled_share=filled)
            yield id_, own


def _as_stored(field: SeasonField, found: Flowering) -> Flowering:
    """An estimate that was stored stands, where what it was made from was not kept."""
    site, row = field.site, field.last_risk
    has_evidence = site.flowering or site.scouting or site.stages or not field.from_risks
    if row is None or not flowering_of(row) or (found.day and has_evidence):
        return found
    return Flowering(FloweringBasis(row.facts["flowering_basis"]), flowering_of(row))
