"""Finding the nearest working airport station, and keeping to it from night to night."""

import logging
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta

import numpy as np

from forecaster.gather.airports import PREFIX, SEARCH, fetch_airports
from forecaster.gather.connection import Pull
from forecaster.gather.nearby import within
from forecaster.sources import iem
from forecaster.sources.feed import FeedError, Point
from forecaster.sources.iem_networks import networks_near
from forecaster.store.feeds import (
    Choice,
    StationList,
    load_choices,
    load_sources,
    load_station_lists,
    save_choices,
    save_station_list,
)
from forecaster.store.weather import load_hours
from forecaster.weather.checks import check
from forecaster.weather.record import HOUR, start_of, utc_day_of
from forecaster.weather.station import Station

log = logging.getLogger(__name__)

LIST_KEPT_FOR = timedelta(days=30)
MAX_CANDIDATES = 6
# A station works if it has good readings in this share of the last three days' hours, which
# one that reports every third hour still does.
JUDGED_HOURS, WORKING_SHARE = 72, 0.25
# The checks need this much to tell a stuck sensor.
_CHECKED_DAYS = 10
# Over a season, a station is kept unless another has good readings in this much more of the hours.
_SEASON_MARGIN = 0.05
_STATION_DAYS_AT_ONCE = 10_000


class Search:
    def __init__(self, pull: Pull) -> None:
        self._pull = pull
        self._km = pull.config.weather.max_station_km
        with pull.engine.connect() as connection:
            self._lists = load_station_lists(connection)
            self._sources = load_sources(connection)
            self._choices = load_choices(connection)
        self._listed = self._index()
        self._failed: dict[str, str] = {}
        self._works: dict[str, bool | None] = {}
        """None for a station that IEM could not be asked about."""

    def run(self, places: Sequence[Point], named: Mapping[str, Point]) -> dict[Point, str]:
        """The station for each place that has one. `named` stations are only looked up."""
        chosen, choices = self._choose(places)
        self._look_up(named)
        if not self._pull.replay:
            changed = [new for new in choices if new != self._choices.get(new.place)]
            with self._pull.engine.begin() as connection:
                save_choices(connection, changed)
        self._pull.report(SEARCH, self._failed)
        return chosen

    def best_since(self, first_day: date, chosen: Mapping[Point, str]) -> dict[Point, str]:
        """For a past season, which one station must serve throughout: the most complete one."""
        shares = self._shares_since(first_day, set(chosen.values()))
        patchy = [place for place, key in chosen.items() if shares.get(key, 1) < 1 - _SEASON_MARGIN]
        candidates = self._candidates(patchy)
        others = {key for keys in candidates.values() for key in keys} - shares.keys()
        shares |= self._shares_since(first_day, others)
        best = dict(chosen)
        for place, nearby in candidates.items():
            keys = [key for key in (chosen[place], *nearby) if key in shares]
            enough = max(shares[key] for key in keys) - _SEASON_MARGIN
            best[place] = next(key for key in keys if shares[key] >= enough)
        self._pull.report(SEARCH, self._failed)
        return best

    def airport(self, key: str) -> Station:
        code = key.removeprefix(PREFIX)
        if listed := self._listed.get(key):
            name = listed.name.title() if listed.name.isupper() else listed.name
            point = listed.point
            return Station(key, f"{name} ({code})", point.latitude, point.longitude, iem.CREDIT)
        source = self._sources[key]
        return Station(key, code, source.latitude, source.longitude, iem.CREDIT)

    def _choose(self, places: Sequence[Point]) -> tuple[dict[Point, str], list[Choice]]:
        """A place keeps its first station. While that is silent, it keeps one stand-in."""
        before = {p: c for p in places if (c := self._choices.get(str(p))) and self._near(p, c)}
        self._judge({key for c in before.values() for key in (c.home, c.serving)})
        chosen = {}
        # With nothing to fill the gap that it left, the first station would give no data for weeks.
        may_return = self._pull.config.weather.fallback != "none"
        for place, choice in before.items():
            if self._works[choice.home] and (may_return or self._works[choice.serving] is False):
                chosen[place] = choice.home
            elif self._works[choice.serving] is not False:
                chosen[place] = choice.serving

        candidates = self._candidates([place for place in places if place not in chosen])
        self._judge({keys[0] for keys in candidates.values() if keys})
        unlucky = [keys for keys in candidates.values() if keys and self._works[keys[0]] is False]
        self._judge({key for keys in unlucky for key in keys})
        for place, keys in candidates.items():
            if key := next((key for key in keys if self._works[key] is not False), None):
                chosen[place] = key

        # What was chosen without a full list, or without an answer, is only for tonight.
        choices = [
            Choice(str(place), before[place].home if place in before else key, key)
            for place, key in chosen.items()
            if self._works[key] and (place in before or not self._failed)
        ]
        return chosen, choices

    def _near(self, place: Point, choice: Choice) -> bool:
        """The limit may have been lowered since the choice was made."""
        listed = (self._listed.get(key) for key in {choice.home, choice.serving})
        return all(station and place.km_to(station.point) <= self._km for station in listed)

    def _candidates(self, places: Sequence[Point]) -> dict[Point, list[str]]:
        if not places or not self._km:
            return {}
        networks = self._networks(places)
        self._failed |= self._fetch_lists(set().union(*networks))
        today = self._pull.now.date()
        pool = [
            (network, station)
            for network, listed in sorted(self._lists.items())
            for station in listed.stations
            if station.is_open(today)
        ]
        # Some to spare, as the nearest may lie across a national border.
        near = within(places, [s.point for _, s in pool], self._km, 3 * MAX_CANDIDATES)
        return {
            place: [PREFIX + pool[n][1].id for n in found if pool[n][0] in own][:MAX_CANDIDATES]
            for place, own, found in zip(places, networks, near, strict=True)
        }

    def _look_up(self, named: Mapping[str, Point]) -> None:
        """The name and position of stations that are new. They work without either."""
        new = {key: place for key, place in named.items() if key not in self._sources}
        if unlisted := [place for key, place in new.items() if key not in self._listed]:
            failed = self._fetch_lists(set().union(*self._networks(unlisted)))
            for network, cause in failed.items():
                log.info("IEM's list %s could not be fetched: %s", network, cause)
        self._probe([key for key in new if key not in self._listed])

    def _networks(self, places: Sequence[Point]) -> list[set[str]]:
        latitudes, longitudes = np.array([(p.latitude, p.longitude) for p in places]).T
        return networks_near(latitudes, longitudes, self._km)

    def _fetch_lists(self, networks: Collection[str]) -> dict[str, str]:
        """Returns why each list that is lacking could not be had. An old one still serves."""
        pull, feed = self._pull, self._pull.config.feeds.iem
        now = datetime.now(UTC) if pull.replay else pull.now
        old = {n: listed for n, listed in self._lists.items() if n in networks}
        due = [n for n in networks if n not in old or now - old[n].fetched > LIST_KEPT_FOR]
        if not due or self._failed:
            return {}
        failed = {}
        # A client of their own, so that lists that fail do not stop the observations.
        with pull.client(iem.NAME, feed.model_copy(update={"timeout": feed.timeout / 2})) as client:
            for network in sorted(due):
                try:
                    stations = iem.fetch_network(client, feed.url, network)
                except FeedError as error:
                    if network not in old:
                        failed[network] = str(error)
                    continue
                # An empty list may be a passing fault: it replaces none, and is soon asked again.
                fetched = now if stations else now - LIST_KEPT_FOR + timedelta(hours=20)
                kept = old[network].stations if network in old else []
                self._lists[network] = StationList(fetched, stations or kept)
                with pull.engine.begin() as connection:
                    save_station_list(connection, network, self._lists[network])
        self._listed = self._index()
        return failed

    def _index(self) -> dict[str, iem.ListedStation]:
        return {PREFIX + s.id: s for listed in self._lists.values() for s in listed.stations}

    def _judge(self, keys: Collection[str]) -> None:
        """Find out which stations work, asking IEM only about those in doubt."""
        new = sorted(key for key in keys if key not in self._works)
        self._judge_stored(new)
        doubtful = [key for key in new if not self._works[key]]
        unanswered = self._probe(doubtful)
        self._judge_stored(doubtful)
        self._works.update(dict.fromkeys(unanswered))

    def _judge_stored(self, keys: Sequence[str]) -> None:
        first_day = utc_day_of(self._pull.now) - timedelta(_CHECKED_DAYS - 1)
        shares = self._good_shares(keys, first_day, JUDGED_HOURS)
        self._works.update({key: share >= WORKING_SHARE for key, share in shares.items()})

    def _shares_since(self, first_day: date, keys: Collection[str]) -> dict[str, float]:
        """Without the stations that IEM could not be asked about."""
        unanswered = self._probe(sorted(keys), first_day)
        hours = (self._pull.now - start_of(first_day)) // HOUR
        return self._good_shares([key for key in keys if key not in unanswered], first_day, hours)

    def _good_shares(self, keys: Sequence[str], first_day: date, hours: int) -> dict[str, float]:
        """The share of the last `hours` that pass the checks, which read from `first_day` on."""
        now = self._pull.now
        days = (utc_day_of(now) - first_day).days + 1
        at_once = max(_STATION_DAYS_AT_ONCE // days, 1)
        shares: dict[str, float] = {}
        for start in range(0, len(keys), at_once):
            group = keys[start : start + at_once]
            with self._pull.engine.connect() as connection:
                stored = load_hours(connection, group, first_day, days).through(now)
            end = stored.hours_through(now)
            good = check(stored).record.complete[:, end - hours : end]
            shares.update(zip(group, good.mean(axis=1).tolist(), strict=True))
        return shares

    def _probe(self, keys: Sequence[str], first_day: date | None = None) -> Collection[str]:
        """Fetch from `first_day`, or just the last days. Returns the stations that failed."""
        pull = self._pull
        if not keys or iem.NAME in self._failed:
            return keys
        first_day = first_day or utc_day_of(pull.now) - timedelta(iem.REVISED_DAYS + 1)
        first_days = dict.fromkeys(keys, first_day)
        with pull.client(iem.NAME, pull.config.feeds.iem) as client:
            failed, _ = fetch_airports(pull, client, self._sources, first_days, troubled=set())
            if client.down:
                self._failed[iem.NAME] = client.down
        return failed
