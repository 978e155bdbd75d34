"""When a field flowers: the date given, or one estimate from degree-days, stages and counts."""

from bisect import bisect
from collections.abc import Callable, Hashable
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from forecaster.crops import WHEAT, CropField, ScoutingVisit, WheatType
from forecaster.diseases.dates import last_season_note, spring_wheat_planting, this_season
from forecaster.diseases.head_blight.facts import ESTIMATED_FROM, FloweringBasis, WheatField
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


class Flowering(NamedTuple):
    basis: FloweringBasis
    day: date | None = None
    estimate: FloweringEstimate | None = None
    notes: tuple[str, ...] = ()
    awaited: bool = False
    """There is no date, but a recent count shows that the wheat has yet to flower."""
    seen: Sightings = NO_SIGHTINGS


def temperatures_from(field: CropField, parameters: Parameters, today: date) -> date | None:
    """The first day whose temperatures the flowering date may rest on."""
    if not field.stages and _given(field, today):
        return None
    dating = Dating(field, wheat_field(field), parameters, today)
    if reports := dating.seen.dating:
        return min(stages.weather_from(reports), dating.warmth_from or today)
    return dating.warmth_from


def dating_key(field: CropField, parameters: Parameters) -> Hashable:
    """Fields that agree on this have the same `Dating` and spray advice on any day."""
    crop, latitude = field.small_grain or WHEAT, field.latitude
    dates = field.flowering, field.planting_of(crop), field.scouting, field.stages, field.sprays
    belts = (0, degree_days.WINTER_WHEAT_FROM_LATITUDE, _SPRING_WHEAT_FROM_LATITUDE)
    place = field.zone, parameters.season_at(latitude), bisect(belts, latitude), _in_the_east(field)
    return field.crop, field.wheat_type, dates, place


def find_flowering(
    field: CropField,
    parameters: Parameters,
    today: date,
    temperatures: Callable[[], DailyTemperatures],
    row: int,
) -> Flowering:
    dating = Dating(field, wheat_field(field), parameters, today)
    prior = None
    if crop := dating.growth(row, field.latitude):
        [prior] = degree_days.flowerings_from_degree_days(temperatures(), [crop], today)
    return dating.flowering(prior, temperatures, row, field.latitude)


class Dating:
    """What a field's own dates and reports say today, before any weather is read."""

    def __init__(
        self, field: CropField, wheat: WheatField, parameters: Parameters, today: date
    ) -> None:
        self._field, self._wheat, self._today = field, wheat, today
        self.seen, self._given = sightings_of(field, today), _given(field, today)
        self._stages = self.seen.dating
        self.warmth_from = None
        """The day from which degree-days are added up, if they may date it."""
        # With a date given, the weather since planting is loaded only if stages may date it.
        if self._stages or not self._given:
            self.warmth_from = _degree_days_from(field, wheat, parameters, today)

    @property
    def reads_weather(self) -> bool:
        return bool(self.warmth_from or self._stages)

    def growth(self, row: int, latitude: float) -> degree_days.Growth | None:
        start, wheat = self.warmth_from, self._wheat
        if start is None:
            return None
        return degree_days.Growth(row, latitude, start, wheat.wheat_type, wheat.crop)

    def flowering(
        self,
        prior: FloweringEstimate | None,
        temperatures: Callable[[], DailyTemperatures],
        row: int,
        latitude: float,
    ) -> Flowering:
        """The date in the sites file, unless reports rule it out; else an estimate, if any.

        `prior` is the estimate from degree-days for its `growth`.
        """
        wheat, seen, today = self._wheat, self.seen, self._today
        notes, evidence = seen.notes, None
        if self._stages:
            place = temperatures(), row, latitude
            evidence = stages.stage_evidence(self._stages, wheat.wheat_type, *place, today)
            notes += tuple(not_used(r, "it does not fit a later one") for r in evidence.at_odds)
        if (given := self._given) and not _stages_rule_out(given, seen, evidence):
            return Flowering(FloweringBasis.GIVEN, given, notes=notes, seen=seen)

        notes += self.dates_set_aside
        if self.warmth_from and prior is None:
            notes += (f"The weather in hand does not allow a {wheat.stage} date from degree-days.",)
        estimate = evidence.estimate(prior) if evidence and (prior or seen.date_it_alone) else prior
        if (last := seen.last) and seen.too_young and estimate is prior:
            notes += (f"The last stage reported, {last.stage.name}, is too early to date it from.",)
        if visits := _visits(self._field, today):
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

    @cached_property
    def dates_set_aside(self) -> tuple[str, ...]:
        """Why those in the sites file are not used, for when they are not."""
        field, today = self._field, self._today
        notes = last_season_note("flowering", field.flowering, today)
        notes += last_season_note("planting", spring_wheat_planting(field), today)
        if ruled_out := this_season(field.flowering, today):
            by, day = "Reported stages" if self._given else "Scouting counts", ruled_out
            notes += (f"{by} rule out the {self._wheat.stage} date given, {day_and_month(day)}.",)
        return notes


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


def _degree_days_from(
    field: CropField, wheat: WheatField, parameters: Parameters, today: date
) -> date | None:
    """The day from which warmth is added up, where a rule gives the flowering date from it."""
    wheat_type = wheat.wheat_type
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
        and _in_the_east(field)
    )


def _in_the_east(field: CropField) -> bool:
    east = field.longitude > _ROCKIES_LONGITUDE
    return east and country_at(field.latitude, field.longitude) in US_AND_CANADA
