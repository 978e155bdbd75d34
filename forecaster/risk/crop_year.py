"""Which season a night, a date or a report belongs to, and when a field's season ends.

A season is named for the year in which it begins: on 1 January, or south of the tropics on 1 June.
"""

from dataclasses import replace
from datetime import date, timedelta

from forecaster.crops import HARVESTED, SMALL_GRAINS, CropField, Rating, StageReport, WheatType
from forecaster.models.month_day import MonthDay, six_months_on
from forecaster.models.season import TROPIC_LATITUDE
from forecaster.models.stage_scales import PAST_FLOWERING
from forecaster.risk.site import Site

DATES = "flowering", "planting", "emergence"

_SOUTHERN_START = 6, 1
# Months and days are the north's. In the south they fall six months later.
_AUTUMN_SOWING_FROM = 8, 1
_WINTER_ENDS = 3, 1
_NEW_GRAIN_FROM = 5, 1
_WINTER_WHEAT_HARVESTED = 7, 31
_SPRING_GRAIN_HARVESTED = 9, 15
_SUMMER_ENDS = 9, 30
_SUMMER_CROP_HARVESTED = 11, 15

_JOINTED = 32
_SOWN_BEFORE_FLOWERING = timedelta(330)
_RIPE_AFTER_FLOWERING = timedelta(60)
_GROWN_AFTER_PLANTING, _RIPE_AFTER_PLANTING = timedelta(110), timedelta(160)


def season_of(field: CropField, day: date) -> int:
    """Of a night, a flowering date, a count or a spray."""
    return day.year - (_is_southern(field) and (day.month, day.day) < _SOUTHERN_START)


def first_day_of(field: CropField, season: int) -> date:
    return date(season, *(_SOUTHERN_START if _is_southern(field) else (1, 1)))


def last_day_of(field: CropField, season: int) -> date:
    return first_day_of(field, season + 1) - timedelta(1)


def season_name(field: CropField, season: int) -> str:
    return f"{season}/{(season + 1) % 100:02}" if _is_southern(field) else str(season)


def seasons_of_dates(field: CropField) -> dict[str, int]:
    """For each of `DATES` that the field has."""
    return {
        name: season_of(field, day) if name == "flowering" else _season_sown_for(field, day)
        for name in DATES
        if (day := getattr(field, name))
    }


def season_of_stage(field: CropField, report: StageReport) -> int:
    """Wheat tillers in the autumn before its season, and maize may stand until the next."""
    season, stage = season_of(field, report.day), report.stage
    if stage.crop in SMALL_GRAINS and stage.last < _JOINTED:
        return season + (report.day >= _day(field, season, _AUTUMN_SOWING_FROM))
    return season - (stage.first >= PAST_FLOWERING and _is_before(field, report.day, _WINTER_ENDS))


def season_of_rating(field: CropField, rating: Rating) -> int:
    """One that is dated before there can be anything to rate is of the season before."""
    from_day = _WINTER_ENDS if rating.don is None else _NEW_GRAIN_FROM
    return season_of(field, rating.day) - _is_before(field, rating.day, from_day)


def with_reports_of(site: Site, season: int) -> Site:
    return replace(
        site,
        scouting=tuple(v for v in site.scouting if season_of(site, v.day) == season),
        stages=tuple(r for r in site.stages if season_of_stage(site, r) == season),
        sprays=tuple(s for s in site.sprays if season_of(site, s.day) == season),
        ratings=tuple(r for r in site.ratings if season_of_rating(site, r) == season),
    )


def with_dates_of(site: Site, season: int) -> Site:
    others = {name: None for name, own in seasons_of_dates(site).items() if own != season}
    return replace(site, **others) if others else site  # type: ignore[arg-type]


def seasons_named(site: Site) -> set[int]:
    """By any of its dates and reports."""
    return {
        *seasons_of_dates(site).values(),
        *(season_of(site, visit.day) for visit in site.scouting),
        *(season_of(site, spray.day) for spray in site.sprays),
        *(season_of_stage(site, report) for report in site.stages),
        *(season_of_rating(site, rating) for rating in site.ratings),
    }


def harvest_reported(field: CropField, season: int) -> date | None:
    """Where the place stands for two crops, it is that of the later."""
    days = (
        report.day
        for report in field.stages
        if report.stage.first == HARVESTED
        and report.stage.crop == field.crops[-1]
        and season_of_stage(field, report) == season
    )
    return min(days, default=None)


def harvest_day(field: CropField, season: int) -> date:
    """As reported; else a day by which most such fields have been harvested."""
    return _end(field, season, _SUMMER_CROP_HARVESTED, _RIPE_AFTER_PLANTING)


def last_growing_day(field: CropField, season: int) -> date:
    """The harvest or, for a crop that stands into the autumn, the end of its summer."""
    return _end(field, season, _SUMMER_ENDS, _GROWN_AFTER_PLANTING)


def _end(field: CropField, season: int, summer_crop: MonthDay, after_planting: timedelta) -> date:
    if reported := harvest_reported(field, season):
        return reported
    own = {n: getattr(field, n) for n, of in seasons_of_dates(field).items() if of == season}
    flowering: date | None = own.get("flowering")
    if field.crop in SMALL_GRAINS and flowering:
        return flowering + _RIPE_AFTER_FLOWERING
    if abs(field.latitude) <= TROPIC_LATITUDE:
        return last_day_of(field, season)
    if field.crop in SMALL_GRAINS:
        winter = field.wheat_type is WheatType.WINTER
        return _day(field, season, _WINTER_WHEAT_HARVESTED if winter else _SPRING_GRAIN_HARVESTED)
    planting: date = own.get("planting", date.min)
    return max(_day(field, season, summer_crop), planting + after_planting)


def _season_sown_for(field: CropField, day: date) -> int:
    if field.crop not in SMALL_GRAINS:
        return season_of(field, day)
    if field.flowering and timedelta(0) < field.flowering - day <= _SOWN_BEFORE_FLOWERING:
        return season_of(field, field.flowering)
    season = season_of(field, day)
    return season + (day >= _day(field, season, _AUTUMN_SOWING_FROM))


def _is_before(field: CropField, day: date, usual: MonthDay) -> bool:
    """Whether it is earlier in its season than that, and than the field's own flowering."""
    season = season_of(field, day)
    flowered = field.flowering and first_day_of(field, season) <= field.flowering <= day
    has_winter = abs(field.latitude) > TROPIC_LATITUDE
    return has_winter and not flowered and day < _day(field, season, usual)


def _day(field: CropField, season: int, northern: MonthDay) -> date:
    if not _is_southern(field):
        return date(season, *northern)
    southern = six_months_on(northern)
    return date(season + (southern < _SOUTHERN_START), *southern)


def _is_southern(field: CropField) -> bool:
    return field.latitude < -TROPIC_LATITUDE
