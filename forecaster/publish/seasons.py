"""A field's seasons, as its page shows them. Ratings and DON are never published."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Annotated

from sqlalchemy import Connection
from typing_extensions import TypedDict

from forecaster.diseases.about import About
from forecaster.diseases.feed_types import Amount, says, written_as
from forecaster.diseases.risk import Risk
from forecaster.models.levels import Level, LevelName
from forecaster.publish.properties import sprays_against
from forecaster.risk.crop_year import (
    harvest_day,
    season_name,
    season_of,
    with_reports_of,
)
from forecaster.risk.results import SiteRisk
from forecaster.risk.site import Site
from forecaster.store.history import History
from forecaster.store.season_levels import DayResult, SeasonLevels, SiteLevels, load_season_levels
from forecaster.store.season_record import SeasonRecord
from forecaster.store.seasons import load_records

SEASONS_SHOWN = 6
_LEGEND = "By day: l low, m moderate, h high, n no data, - not scored"


class _Day(TypedDict):
    day: date
    level: LevelName
    value: Amount | None
    hindsight: Annotated[bool, says("From a backfill, as no nightly run scored that day")]


class DiseaseSeason(TypedDict):
    first_day: date
    levels: Annotated[str, says(_LEGEND, pattern="^[lmhn-]*$")]
    hindsight: Annotated[bool, says("Some days are from a backfill")]
    highest: Annotated[DayResult, written_as(_Day)] | None
    at_spray_time: Annotated[DayResult, written_as(_Day)] | None
    sprayed: list[date]


class FieldSeason(TypedDict):
    season: int
    name: str
    crop: Annotated[str | None, says("Null where it was not given, or is not on record")]
    variety: str
    standing: Annotated[bool, says("The crop is not yet harvested, as far as is known")]
    diseases: dict[str, DiseaseSeason]


class Seasons:
    """Those of a batch's sites."""

    def __init__(self, connection: Connection, ids: Sequence[str], known: Sequence[About]) -> None:
        self._levels = load_season_levels(connection, ids)
        self._records = load_records(connection, ids)
        self._known = known

    def of(self, result: SiteRisk, recent: Mapping[str, History]) -> list[FieldSeason]:
        """The latest first. It is asked once for a site, with each disease's days up to today."""
        site, current = result.site, season_of(result.site, result.today)
        levels = self._levels.pop(site.id, None) or SiteLevels()
        for about in self._known:
            if days := recent.get(about.key):
                levels.add(site, about.key, days, about.spray is not None)
        for risk in result.risks:
            if own := levels.seasons.get(current, {}).get(risk.disease):
                own.window = _window(risk, own)
        records = self._records.get(site.id, {})
        return [
            self._season(result, season, levels.seasons[season], records.get(season))
            for season in sorted(levels.seasons, reverse=True)[:SEASONS_SHOWN]
        ]

    def _season(
        self,
        result: SiteRisk,
        season: int,
        levels: Mapping[str, SeasonLevels],
        record: SeasonRecord | None,
    ) -> FieldSeason:
        site, today = result.site, result.today
        field = _as_it_was(site, season, record)
        # What was first read afterwards may be of another year's crop.
        known = record.facts if record and not record.assumed else None
        return {
            "season": season,
            "name": season_name(site, season),
            "crop": known.crop if known else None,
            "variety": known.variety if known else "",
            "standing": season == season_of(site, today) and _is_standing(field, season, today),
            "diseases": {
                about.key: _described(own, field, about, today)
                for about in self._known
                if (own := levels.get(about.key))
            },
        }


def _as_it_was(site: Site, season: int, record: SeasonRecord | None) -> Site:
    """The site of tonight has the reports from phones, of every season."""
    own = record.site if record else site
    if not (site.stages or site.sprays):
        return own
    both = replace(own, stages=own.stages + site.stages, sprays=own.sprays + site.sprays)
    return with_reports_of(both, season)


def _is_standing(field: Site, season: int, today: date) -> bool:
    if field.stages:
        field = replace(field, stages=tuple(seen for seen in field.stages if seen.day <= today))
    return today < harvest_day(field, season)


def _window(risk: Risk, levels: SeasonLevels) -> tuple[date, date] | None:
    """Off season, tonight's counts only as a date given for the days that were scored."""
    window = risk.window
    if risk.level is not Level.OFF_SEASON:
        return (window.opens, window.deadline) if window else None
    given = window and not window.estimated_from
    if given and window and window.opens <= levels.last_day and window.deadline >= levels.first_day:
        return window.opens, window.deadline
    return levels.window


def _described(levels: SeasonLevels, field: Site, about: About, today: date) -> DiseaseSeason:
    given = None if field.stages or field.scouting else field.flowering
    # The date may have been entered after the last night that was scored.
    if about.spray and about.dated_by and given and levels.first_day <= given <= levels.last_day:
        levels.window = given, given + timedelta(about.spray.days)
    return {
        "first_day": levels.first_day,
        "levels": levels.letters.lower(),
        "hindsight": not levels.letters.islower(),
        "highest": levels.highest_day(),
        "at_spray_time": levels.at_spray_time(today),
        "sprayed": sprays_against(field, about, today),
    }
