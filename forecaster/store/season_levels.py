"""Each site's levels through whole seasons, condensed from `risks`.

No night could read every site's every day. So this holds all but the last two weeks or less, and a
page adds those from the history that it reads anyway.
"""

import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from operator import itemgetter

import orjson
from sqlalchemy import Column, Connection, Date, Engine, Table, Text, select, update

from forecaster.diseases.protocol import Disease
from forecaster.models.levels import Level
from forecaster.risk.crop_year import last_day_of, season_of
from forecaster.risk.site import Site
from forecaster.store.history import Day, History, load_history
from forecaster.store.risks import in_parts, load_risks, risks
from forecaster.store.schema import metadata, upsert

season_levels = Table(
    "season_levels",
    metadata,
    Column("site", Text, primary_key=True),
    # The last day that it holds, and the last up to which no risk has changed since.
    Column("through", Date, nullable=False),
    Column("valid_through", Date, nullable=False),
    Column("seasons", Text, nullable=False),
)

CONDENSED_EVERY_DAYS = 14
NOT_SCORED = "-"
# Stored rows use these. A capital marks a backfill's day.
_LETTERS: dict[str, str] = {level.label: level.label[0] for level in Level}
_LEVELS = {case(level.label[0]): level for level in Level for case in (str.lower, str.upper)}
_OFF_SEASON = Level.OFF_SEASON.label
# After an upgrade or a backfill, each has years of rows to be read.
_SITES_READ_AT_A_TIME = 50
_DAYS_BEFORE = 3
_BEFORE_ANY_RUN = date(1900, 6, 1)


@dataclass(frozen=True, slots=True)
class DayResult:
    day: date
    level: str
    value: float | None
    hindsight: bool


@dataclass(slots=True)
class SeasonLevels:
    """One disease at one site, from its first day in season to its last."""

    first_day: date
    letters: str = ""
    values: list[float | None] = field(default_factory=list)
    """By day, only for a disease with a spray window."""
    highest: tuple[int, float] | None = None
    """The position and value of the day with the highest level, then the highest value."""
    window: tuple[date, date] | None = None
    """The spray window, as it was known on the last day."""

    @property
    def last_day(self) -> date:
        return self.first_day + timedelta(len(self.letters) - 1)

    def add(self, days: Sequence[Day], keep_values: bool) -> None:
        """Later ones, in order."""
        letters, first = list(self.letters), self.first_day.toordinal()
        best = (_LEVELS[letters[self.highest[0]]], self.highest[1]) if self.highest else None
        for day, level, value, hindsight in days:
            position, letter = day.toordinal() - first, _LETTERS[level]
            if position > len(letters):
                letters += NOT_SCORED * (position - len(letters))
            letters.append(letter.upper() if hindsight else letter)
            if keep_values:
                self.values += [None] * (position - len(self.values)) + [value]
            if value is not None and (not best or (_LEVELS[letter], value) > best):
                best, self.highest = (_LEVELS[letter], value), (position, value)
        self.letters = "".join(letters)

    def highest_day(self) -> DayResult | None:
        return self._result(*self.highest) if self.highest else None

    def at_spray_time(self, today: date) -> DayResult | None:
        """The window's first day with a run, else one just before. A backfill's comes last."""
        if not self.window or today < self.window[0]:
            return None
        opens, closes = ((day - self.first_day).days for day in self.window)
        in_order = *range(opens, closes + 1), *range(opens - 1, opens - _DAYS_BEFORE - 1, -1)
        scored = [
            n for n in in_order if 0 <= n < len(self.values) and self.letters[n] != NOT_SCORED
        ]
        position = min(scored, key=lambda n: self.letters[n].isupper(), default=None)
        return None if position is None else self._result(position, self.values[position])

    def _result(self, position: int, value: float | None) -> DayResult:
        day, hindsight = self.first_day + timedelta(position), self.letters[position].isupper()
        return DayResult(day, _LEVELS[self.letters[position]].label, value, hindsight)


@dataclass(slots=True)
class SiteLevels:
    through: date = _BEFORE_ANY_RUN
    seasons: dict[int, dict[str, SeasonLevels]] = field(default_factory=dict)
    """By season, then disease."""

    def add(self, site: Site, disease: str, history: History, has_window: bool) -> None:
        """Its days after `through`."""
        days = [day for day in history.after(self.through) if day[1] != _OFF_SEASON]
        while days:
            season = season_of(site, days[0][0])
            count = bisect_right(days, last_day_of(site, season), key=itemgetter(0))
            own = self.seasons.setdefault(season, {})
            if disease not in own:
                own[disease] = SeasonLevels(days[0][0])
            own[disease].add(days[:count], has_window)
            days = days[count:]

    def rewind(self, site: Site, day: date) -> None:
        """To before the season of this day."""
        season = season_of(site, day)
        self.seasons = {year: own for year, own in self.seasons.items() if year < season}
        self.through = last_day_of(site, season - 1)


def condense_seasons(
    engine: Engine, sites: Sequence[Site], diseases: Sequence[Disease], now: datetime
) -> None:
    """For the public sites whose turn it is, and those that have missed one."""
    c = season_levels.c
    with engine.connect() as connection:
        valid = {row[0]: row[1] for row in connection.execute(select(c.site, c.valid_through))}
    due: dict[tuple[date, date], list[Site]] = defaultdict(list)
    for site in sites:
        if site.public and (last := _last_turn(site, now)) != valid.get(site.id):
            due[valid.get(site.id, _BEFORE_ANY_RUN), last].append(site)
    with_window = {disease.about.key for disease in diseases if disease.about.spray}
    for (valid_through, last), alike in due.items():
        for some in in_parts(alike):
            with engine.connect() as connection:
                rows = _condensed(connection, some, with_window, min(valid_through, last), last)
            with engine.begin() as connection:
                upsert(connection, season_levels, rows)


def outdate_season_levels(connection: Connection, first: date) -> None:
    """Before risks from this day on are changed."""
    valid_through = season_levels.c.valid_through
    earlier = update(season_levels).values(valid_through=first - timedelta(1))
    connection.execute(earlier.where(valid_through >= first))


def load_season_levels(connection: Connection, sites: Sequence[str]) -> dict[str, SiteLevels]:
    c = season_levels.c
    return {
        site: SiteLevels(through, _unpacked(seasons))
        for ids in in_parts(sites)
        for site, through, seasons in connection.execute(
            select(c.site, c.through, c.seasons).where(c.site.in_(ids))
        )
    }


def _last_turn(site: Site, now: datetime) -> date:
    """Before today, whose result may yet change. Sites take turns, so every night is alike."""
    yesterday = site.today(now) - timedelta(1)
    since = (yesterday.toordinal() - zlib.crc32(site.id.encode())) % CONDENSED_EVERY_DAYS
    return yesterday - timedelta(since)


def _condensed(
    connection: Connection, sites: Sequence[Site], with_window: set[str], valid: date, last: date
) -> list[dict[str, object]]:
    by_id = {site.id: site for site in sites}
    levels = {id_: SiteLevels() for id_ in by_id} | load_season_levels(connection, list(by_id))
    for id_, own in levels.items():
        if own.through > valid:
            own.rewind(by_id[id_], valid + timedelta(1))
    first = min(own.through for own in levels.values()) + timedelta(1)
    ids = list(by_id)
    for start in range(0, len(ids), _SITES_READ_AT_A_TIME):
        some = ids[start : start + _SITES_READ_AT_A_TIME]
        for (id_, disease), days in load_history(connection, some, first, last).items():
            levels[id_].add(by_id[id_], disease, days, disease in with_window)
    _add_windows(connection, levels, with_window)
    return [
        {"site": id_, "through": last, "valid_through": last, "seasons": _packed(own)}
        for id_, own in levels.items()
    ]


def _add_windows(
    connection: Connection, levels: dict[str, SiteLevels], diseases: Iterable[str]
) -> None:
    wanted: dict[tuple[str, date, bool], dict[str, SeasonLevels]] = defaultdict(dict)
    for id_, own in levels.items():
        for season in own.seasons.values():
            for disease in season.keys() & diseases:
                if (found := season[disease]).last_day > own.through:
                    wanted[disease, found.last_day, found.letters[-1].isupper()][id_] = found
    c = risks.c
    for (disease, day, hindsight), of_site in wanted.items():
        same = c.disease == disease, c.day == day, c.hindsight == hindsight
        for row in load_risks(connection, c.site.in_(list(of_site)), *same):
            if row.spray_from:
                of_site[row.site].window = row.spray_from, row.last_spray_day or row.spray_from


def _packed(levels: SiteLevels) -> str:
    rows = [
        (season, disease, own.first_day, own.letters, own.values, own.highest, own.window)
        for season, diseases in levels.seasons.items()
        for disease, own in diseases.items()
    ]
    return orjson.dumps(rows).decode()


def _unpacked(packed: str) -> dict[int, dict[str, SeasonLevels]]:
    seasons: dict[int, dict[str, SeasonLevels]] = {}
    day = date.fromisoformat
    for season, disease, first, letters, values, highest, window in orjson.loads(packed):
        seasons.setdefault(season, {})[disease] = SeasonLevels(
            day(first), letters, values, highest, window and (day(window[0]), day(window[1]))
        )
    return seasons
