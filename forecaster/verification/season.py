"""A season put together from the store: one record for each field."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import Connection, Engine

from forecaster.diseases.about import About
from forecaster.diseases.head_blight import HeadBlight, Parameters
from forecaster.diseases.head_blight.facts import FloweringBasis
from forecaster.diseases.head_blight.flowering import Flowering
from forecaster.diseases.protocol import Disease
from forecaster.errors import InputError
from forecaster.models.fhb import load_model
from forecaster.models.levels import Level
from forecaster.settings.setup import Setup
from forecaster.store.database import snapshot
from forecaster.store.runs import RunKind
from forecaster.store.season_risks import kinds_of_run, latest_moment
from forecaster.training.labels import FHB, Outcome, Unfit, is_loose, protecting_sprays
from forecaster.verification.fields import SeasonField, season_fields
from forecaster.verification.forecast_error import ServiceErrors, forecast_errors
from forecaster.verification.hindsight import Hindsight, hindsight_of
from forecaster.verification.other_diseases import DiseaseRecord, disease_records
from forecaster.verification.ratings import Rated, rated
from forecaster.verification.said import (
    WARNING,
    Said,
    Unsaid,
    levels_on,
    said_at_flowering,
    why_unsaid,
)


class Result(StrEnum):
    HIT = "hit"
    MISS = "miss"
    FALSE_ALARM = "false alarm"
    CORRECT_LOW = "correct low"

    @classmethod
    def of(cls, warned: bool, epidemic: bool) -> "Result":
        if epidemic:
            return cls.HIT if warned else cls.MISS
        return cls.FALSE_ALARM if warned else cls.CORRECT_LOW


@dataclass(frozen=True, slots=True)
class FieldRecord:
    field: SeasonField
    hindsight: Hindsight
    said: Said | None
    sprays: Sequence[date]
    """Those that may have held head blight back."""
    level_at_spray: Level | None
    rated: Rated
    others: Mapping[str, DiseaseRecord]
    """By key, the other diseases that were in season or rated."""

    @property
    def epidemic(self) -> bool | None:
        return self.rated.epidemic

    @property
    def unfit(self) -> Unfit | None:
        rated, crop = self.rated, self.field.site.crops[0]
        flowering, any_rating = self.hindsight.flowering.day, rated.day is not None
        outcome = Outcome(crop, flowering, bool(self.sprays), rated.severity, any_rating, rated.day)
        return outcome.unfit()

    @property
    def set_apart(self) -> Unfit | Unsaid | None:
        """Why it is not counted as a hit, a miss, a false alarm or a correct low."""
        return self.unfit or why_unsaid(self.said)

    @property
    def result(self) -> Result | None:
        if self.set_apart or not self.said:
            return None
        return Result.of(self.said.level >= WARNING, bool(self.epidemic))

    @property
    def flowering_range(self) -> tuple[date | None, date | None]:
        estimate = self.hindsight.flowering.estimate
        return (estimate.earliest, estimate.latest) if estimate else (None, None)

    @property
    def loosely_dated(self) -> bool:
        return is_loose(self.hindsight.flowering.basis, *self.flowering_range)


@dataclass(frozen=True)
class Season:
    year: int
    records: Sequence[FieldRecord]
    parameters: Parameters
    """Of the model that hindsight used."""
    others: Sequence[About]
    """The other diseases that any record has."""
    forecasts: Sequence[ServiceErrors]
    simulated: bool
    replayed: bool
    faults: Sequence[str]
    """Rows of the scouting table that could not be used."""

    @property
    def has_small_grain(self) -> bool:
        return any(record.field.site.small_grain for record in self.records)


def verify_season(
    engine: Engine, setup: Setup, known: Sequence[Disease], year: int, now: datetime
) -> Season:
    """It only reads the store, and contacts no service."""
    abouts = [disease.about for disease in known]
    with snapshot(engine.connect()) as connection:
        latest, kinds = latest_moment(connection) or now, kinds_of_run(connection)
        fields, faults = season_fields(connection, setup, abouts, year, max(now, latest))
        if not any(field.levels for field in fields):
            raise InputError(
                f"No site had a disease in season in {year}. To score a season that the service "
                f"did not run, use `forecaster backfill {year}`."
            )
        grains = [field for field in fields if field.site.small_grain]
        parameters = _as_it_was(known, grains)
        hindsight = hindsight_of(engine, setup.config, parameters, grains, latest)
        records = _records(connection, fields, hindsight, parameters.spray_days, abouts)
        days = [day for field in fields for own in field.levels for day in (own.first, own.last)]
        forecasts = forecast_errors(connection, setup.config, min(days), max(days), latest)
    present = {key for record in records for key in record.others}
    return Season(
        year,
        records,
        parameters,
        [about for about in abouts if about.key in present],
        forecasts,
        simulated=setup.config.simulated or RunKind.DEMO in kinds,
        replayed=RunKind.REPLAY in kinds,
        faults=faults,
    )


def _as_it_was(known: Sequence[Disease], fields: Sequence[SeasonField]) -> Parameters:
    """With the model that the nightly runs used, if it is still to hand."""
    parameters = next(
        (d.parameters for d in known if isinstance(d, HeadBlight)), Parameters(load_model())
    )
    versions = Counter(field.last_risk.model_version for field in fields if field.last_risk)
    if versions[(shipped := load_model()).version] > versions[parameters.model.version]:
        return replace(parameters, model=shipped)
    return parameters


def _records(
    connection: Connection,
    fields: Sequence[SeasonField],
    hindsight: Mapping[str, Hindsight],
    spray_days: int,
    known: Sequence[About],
) -> list[FieldRecord]:
    flowering = {id_: day for id_, own in hindsight.items() if (day := own.flowering.day)}
    said = said_at_flowering(connection, flowering, spray_days)
    sites = [field.site for field in fields if field.site.id in hindsight]
    sprays = {site.id: protecting_sprays(site, flowering.get(site.id)) for site in sites}
    at_spray = levels_on(connection, FHB, {id_: own[0] for id_, own in sprays.items() if own})
    others = disease_records(connection, fields, [about for about in known if about.key != FHB])
    undated = Hindsight(Flowering(FloweringBasis.NONE))
    return [
        FieldRecord(
            field,
            hindsight.get(id_ := field.site.id, undated),
            said.get(id_),
            sprays.get(id_, ()),
            at_spray.get(id_),
            rated(field.site, FHB),
            others.get(id_, {}),
        )
        for field in fields
    ]
