"""What is known of a field's wheat: the field, and when it flowers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from forecaster.crops import WHEAT, CropField, Resistance, ScoutingVisit, WheatType
from forecaster.diseases.dates import last_season_note, spring_wheat_planting, this_season
from forecaster.diseases.head_blight.facts import ESTIMATED_FROM, FloweringBasis, WheatField
from forecaster.diseases.head_blight.parameters import Parameters
from forecaster.diseases.layers import Variants
from forecaster.models.ensemble import Fields
from forecaster.models.flowering import DailyTemperatures, FloweringEstimate, degree_days
from forecaster.models.flowering.scouting import counts_rule_out, flowering_from_scouting
from forecaster.weather.countries import US_AND_CANADA, country_at
from forecaster.words import day_and_month

SCORED_BEFORE_FLOWERING = timedelta(10)
SCORED_AFTER_FLOWERING = timedelta(21)

# The winter wheat rule was checked east of the Rockies. In a milder winter it would run early.
_ROCKIES_LONGITUDE = -105
# From here north, wheat of no stated type may well be spring wheat, which flowers weeks later.
_SPRING_WHEAT_FROM_LATITUDE = 43
# A count this far from the date in the sites file is of another crop.
_SAME_CROP_WITHIN = timedelta(120)


@dataclass(frozen=True, slots=True)
class Flowering:
    basis: FloweringBasis
    day: date | None = None
    estimate: FloweringEstimate | None = None
    notes: tuple[str, ...] = ()
    awaited: bool = False
    """There is no date, but a recent count shows that the wheat has yet to flower."""


VARIANTS = Variants(
    tuple({"wheat_type": t.value, "resistance": r.value} for t in WheatType for r in Resistance),
    usual=Resistance.S.rank,
)


def wheat_field(field: CropField) -> WheatField:
    planted_in_spring = spring_wheat_planting(field) is not None
    return WheatField(
        field.wheat_type or (WheatType.SPRING if planted_in_spring else WheatType.WINTER),
        field.resistance or Resistance.S,
        bool(field.corn_residue),
        tuple(n for n in ("wheat_type", "resistance", "corn_residue") if getattr(field, n) is None),
    )


def as_arrays(fields: Sequence[WheatField]) -> Fields:
    return Fields(
        np.array([field.resistance.rank for field in fields]),
        np.array([field.wheat_type is WheatType.SPRING for field in fields]),
        np.array([field.corn_residue for field in fields]),
    )


def wheat_arrays(fields: Sequence[CropField]) -> Fields:
    """A field that stands for many rows is read once."""
    distinct = {id(field): field for field in fields}
    numbers = {key: number for number, key in enumerate(distinct)}
    rows = np.array([numbers[id(field)] for field in fields])
    return as_arrays(list(map(wheat_field, distinct.values()))).subset(rows)


def as_every_variant(wheat: Fields) -> Fields:
    """With axes of type and class before the rows, in the order of `VARIANTS`."""
    spring = np.array([kind is WheatType.SPRING for kind in WheatType])
    return Fields(np.arange(len(Resistance))[:, None], spring[:, None, None], wheat.corn_residue)


def is_near_flowering(flowering: date, today: date) -> bool:
    return flowering - SCORED_BEFORE_FLOWERING <= today <= flowering + SCORED_AFTER_FLOWERING


def degree_days_from(field: CropField, parameters: Parameters, today: date) -> date | None:
    """The day from which warmth is added up, if the flowering date is to be estimated from it."""
    if _given_flowering(field, parameters, today):
        return None
    wheat_type = wheat_field(field).wheat_type
    if wheat_type is WheatType.WINTER and not _winter_rule_applies(field, parameters, today):
        return None
    return degree_days.degree_day_start(
        wheat_type, this_season(spring_wheat_planting(field), today), today
    )


def find_flowering(
    field: CropField,
    parameters: Parameters,
    today: date,
    temperatures: Callable[[], DailyTemperatures],
    row: int,
) -> Flowering:
    """The date in the sites file, unless counts rule it out; else an estimate, if there is one."""
    if given := _given_flowering(field, parameters, today):
        return Flowering(FloweringBasis.GIVEN, given)
    planting = spring_wheat_planting(field)
    notes = last_season_note("flowering", field.flowering, today)
    notes += last_season_note("planting", planting, today)
    if ruled_out := this_season(field.flowering, today):
        notes += (
            f"Scouting counts rule out the flowering date given, {day_and_month(ruled_out)}.",
        )

    estimate, basis = None, FloweringBasis.DEGREE_DAYS
    if degree_days_from(field, parameters, today):
        estimate = degree_days.flowering_from_degree_days(
            temperatures(), row, wheat_field(field).wheat_type, planting, field.latitude, today
        )
        if estimate is None:
            notes += ("The weather in hand does not allow a flowering date from degree-days.",)
    visits = _visits(field, today)
    if visits and (scouted := flowering_from_scouting(visits, estimate)):
        basis = FloweringBasis.SCOUTING_AND_DEGREE_DAYS if estimate else FloweringBasis.SCOUTING
        estimate = scouted
    if estimate is None:
        awaited = any(today - visit.day <= SCORED_AFTER_FLOWERING for visit in visits)
        return Flowering(FloweringBasis.NONE, notes=notes, awaited=awaited)
    spread = f"{day_and_month(estimate.earliest)} to {day_and_month(estimate.latest)}"
    notes += (f"The flowering date is estimated from {ESTIMATED_FROM[basis]}: {spread}.",)
    return Flowering(basis, estimate.date, estimate, notes)


def _visits(field: CropField, today: date) -> list[ScoutingVisit]:
    return [v for v in field.scouting if v.day <= today and this_season(v.day, today)]


def _given_flowering(field: CropField, parameters: Parameters, today: date) -> date | None:
    given = this_season(field.flowering, today)
    if given is None or not field.scouting:
        return given
    visits = [v for v in _visits(field, today) if abs(v.day - given) <= _SAME_CROP_WITHIN]
    return None if counts_rule_out(visits, given) else given


def _winter_rule_applies(field: CropField, parameters: Parameters, today: date) -> bool:
    if field.latitude < degree_days.WINTER_WHEAT_FROM_LATITUDE:
        return False
    if parameters.estimate_winter_flowering is not None:
        return parameters.estimate_winter_flowering
    known_type = field.wheat_type or field.planting_of(WHEAT)
    # Out of season the estimate is not worth loading the weather since January for.
    return (
        parameters.in_season(today, field.latitude)
        and bool(known_type or field.latitude < _SPRING_WHEAT_FROM_LATITUDE)
        and field.longitude > _ROCKIES_LONGITUDE
        and country_at(field.latitude, field.longitude) in US_AND_CANADA
    )
