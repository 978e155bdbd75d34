"""When a field flowers: the date given, or one estimate from degree-days, stages and counts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from forecaster.crops import WHEAT, CropField, ScoutingVisit, WheatType
from forecaster.diseases.dates import last_season_note, spring_wheat_planting, this_season
from forecaster.diseases.head_blight.facts import ESTIMATED_FROM, FloweringBasis
from forecaster.diseases.head_blight.parameters import Parameters
from forecaster.diseases.head_blight.sightings import NO_SIGHTINGS, Sightings, sightings_of
from forecaster.diseases.head_blight.wheat import SCORED_AFTER_FLOWERING, wheat_field
from forecaster.diseases.reported import not_used
from forecaster.models.flowering import DailyTemperatures, FloweringEstimate, degree_days, stages
from forecaster.models.flowering.scouting import counts_rule_out, flowering_from_scouting
from forecaster.weather.countries import US_AND_CANADA, country_at
from forecaster.words import day_and_month

# The winter wheat rule was checked east of the Rockies. In a milder winter it would run early.
_ROCKIES_LONGITUDE = -105
# From here north, wheat of no stated type may well be spring wheat, which flowers weeks later.
_SPRING_WHEAT_FROM_LATITUDE = 43
# A report this far from the date in the sites file is of another crop.
_SAME_CROP_WITHIN = timedelta(120)


@dataclass(frozen=True, slots=True)
class Flowering:
    basis: FloweringBasis
    day: date | None = None
    estimate: FloweringEstimate | None = None
    notes: tuple[str, ...] = ()
    awaited: bool = False
    """There is no date, but a recent count shows that the wheat has yet to flower."""
    seen: Sightings = NO_SIGHTINGS


def temperatures_from(field: CropField, parameters: Parameters, today: date) -> date | None:
    """The first day whose temperatures the flowering date may rest on."""
    if not (dating := sightings_of(field, today).dating):
        return None if _given(field, today) else _degree_days_from(field, parameters, today)
    return min(stages.weather_from(dating), _degree_days_from(field, parameters, today) or today)


def find_flowering(
    field: CropField,
    parameters: Parameters,
    today: date,
    temperatures: Callable[[], DailyTemperatures],
    row: int,
) -> Flowering:
    """The date in the sites file, unless reports rule it out; else an estimate, if there is one."""
    wheat, seen = wheat_field(field), sightings_of(field, today)
    notes, evidence = seen.notes, None
    if seen.dating:
        place = temperatures(), row, field.latitude
        evidence = stages.stage_evidence(seen.dating, wheat.wheat_type, *place, today)
        notes += tuple(not_used(r, "it does not fit a later one") for r in evidence.at_odds)
    if (given := _given(field, today)) and not _stages_rule_out(given, seen, evidence):
        return Flowering(FloweringBasis.GIVEN, given, notes=notes, seen=seen)

    planting = spring_wheat_planting(field)
    notes += last_season_note("flowering", field.flowering, today)
    notes += last_season_note("planting", planting, today)
    if ruled_out := this_season(field.flowering, today):
        by = "Reported stages" if given else "Scouting counts"
        notes += (f"{by} rule out the {wheat.stage} date given, {day_and_month(ruled_out)}.",)

    prior = None
    # With a date given, the weather since planting is loaded only if stages may date it.
    if (seen.dating or not given) and _degree_days_from(field, parameters, today):
        prior = degree_days.flowering_from_degree_days(
            temperatures(), row, wheat.wheat_type, planting, field.latitude, today, wheat.crop
        )
        if prior is None:
            notes += (f"The weather in hand does not allow a {wheat.stage} date from degree-days.",)
    estimate = evidence.estimate(prior) if evidence and (prior or seen.date_it_alone) else prior
    if seen.too_young and estimate is prior and (last := seen.last):
        notes += (f"The last stage reported, {last.stage.name}, is too early to date it from.",)
    visits = _visits(field, today)
    estimate = flowering_from_scouting(visits, estimate) or estimate
    if estimate is None:
        awaited = any(today - visit.day <= SCORED_AFTER_FLOWERING for visit in visits)
        return Flowering(FloweringBasis.NONE, notes=notes, awaited=awaited, seen=seen)

    basis = FloweringBasis.SCOUTING_AND_DEGREE_DAYS if prior else FloweringBasis.SCOUTING
    basis = FloweringBasis.DEGREE_DAYS if estimate is prior else basis
    spread = f"{day_and_month(estimate.earliest)} to {day_and_month(estimate.latest)}"
    notes += (f"The {wheat.stage} date is estimated from {ESTIMATED_FROM[basis]}: {spread}.",)
    if evidence and estimate is not prior and wheat.wheat_type is WheatType.WINTER:
        notes += ("The time between its stages is taken from spring crops.",)
    return Flowering(basis, estimate.date, estimate, notes, seen=seen)


def _visits(field: CropField, today: date) -> list[ScoutingVisit]:
    return [v for v in field.scouting if v.day <= today and this_season(v.day, today)]


def _given(field: CropField, today: date) -> date | None:
    """Unless counts rule it out."""
    given = this_season(field.flowering, today)
    if given is None or not field.scouting:
        return given
    visits = [v for v in _visits(field, today) if abs(v.day - given) <= _SAME_CROP_WITHIN]
    return None if counts_rule_out(visits, given) else given


def _stages_rule_out(given: date, seen: Sightings, evidence: stages.StageEvidence | None) -> bool:
    if seen.last is None or abs(seen.last.day - given) > _SAME_CROP_WITHIN:
        return False
    return seen.contradict(given) or (evidence is not None and evidence.rules_out(given))


def _degree_days_from(field: CropField, parameters: Parameters, today: date) -> date | None:
    """The day from which warmth is added up, where a rule gives the flowering date from it."""
    wheat_type = wheat_field(field).wheat_type
    if wheat_type is WheatType.WINTER and not _winter_rule_applies(field, parameters, today):
        return None
    return degree_days.degree_day_start(
        wheat_type, this_season(spring_wheat_planting(field), today), today
    )


def _winter_rule_applies(field: CropField, parameters: Parameters, today: date) -> bool:
    if field.small_grain != WHEAT or field.latitude < degree_days.WINTER_WHEAT_FROM_LATITUDE:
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
