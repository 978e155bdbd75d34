"""What is known of a site's wheat: the field, and when it flowers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from forecaster.crops import Resistance, WheatType
from forecaster.models.ensemble import Fields
from forecaster.models.flowering import (
    DailyTemperatures,
    FloweringEstimate,
    degree_day_start,
    flowering_from_degree_days,
    flowering_from_scouting,
)
from forecaster.risk.dates import last_season_note, spring_wheat_planting, this_season
from forecaster.risk.results import FloweringBasis, WheatField
from forecaster.settings.setup import Setup
from forecaster.settings.sites import Site

SCORED_BEFORE_FLOWERING = timedelta(10)
SCORED_AFTER_FLOWERING = timedelta(21)


@dataclass(frozen=True, slots=True)
class Flowering:
    basis: FloweringBasis
    day: date | None = None
    estimate: FloweringEstimate | None = None
    notes: tuple[str, ...] = ()


def wheat_field(site: Site) -> WheatField:
    planted_in_spring = spring_wheat_planting(site) is not None
    return WheatField(
        site.wheat_type or (WheatType.SPRING if planted_in_spring else WheatType.WINTER),
        site.resistance or Resistance.S,
        bool(site.corn_residue),
        tuple(n for n in ("wheat_type", "resistance", "corn_residue") if getattr(site, n) is None),
    )


def as_arrays(fields: Sequence[WheatField]) -> Fields:
    return Fields(
        np.array([field.resistance.rank for field in fields]),
        np.array([field.wheat_type is WheatType.SPRING for field in fields]),
        np.array([field.corn_residue for field in fields]),
    )


def is_near_flowering(flowering: date, today: date) -> bool:
    return flowering - SCORED_BEFORE_FLOWERING <= today <= flowering + SCORED_AFTER_FLOWERING


def degree_days_from(site: Site, setup: Setup, today: date) -> date | None:
    """The day from which warmth is added up, if the flowering date is to be estimated from it."""
    wheat_type = wheat_field(site).wheat_type
    unwanted = wheat_type is WheatType.WINTER and not setup.config.fhb.estimate_winter_flowering
    if unwanted or this_season(site.flowering, today):
        return None
    return degree_day_start(wheat_type, this_season(spring_wheat_planting(site), today), today)


def find_flowering(
    site: Site, setup: Setup, today: date, temperatures: Callable[[], DailyTemperatures], row: int
) -> Flowering:
    """A date in the sites file always wins; else degree-days and scouting counts estimate one."""
    if given := this_season(site.flowering, today):
        return Flowering(FloweringBasis.GIVEN, given)
    planting = spring_wheat_planting(site)
    notes = last_season_note("flowering", site.flowering, today)
    notes += last_season_note("planting", planting, today)

    estimate, basis = None, FloweringBasis.DEGREE_DAYS
    if degree_days_from(site, setup, today):
        estimate = flowering_from_degree_days(
            temperatures(), row, wheat_field(site).wheat_type, planting, site.latitude, today
        )
        if estimate is None:
            notes += ("The weather in hand does not allow a flowering date from degree-days.",)
    visits = [
        visit
        for visit in setup.scouting.get(site.id, ())
        if visit.day <= today and this_season(visit.day, today)
    ]
    if visits and (scouted := flowering_from_scouting(visits, estimate)):
        basis = FloweringBasis.SCOUTING_AND_DEGREE_DAYS if estimate else FloweringBasis.SCOUTING
        estimate = scouted
    if estimate is None:
        return Flowering(FloweringBasis.NONE, notes=notes)
    return Flowering(basis, estimate.date, estimate, notes)
