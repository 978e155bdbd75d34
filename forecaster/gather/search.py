"""Finding the nearest working station of any network, and keeping to it from night to night."""

import logging
from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta

from forecaster.gather.connection import Pull
from forecaster.gather.observations import fetch_new, search_name
from forecaster.gather.station_lists import StationLists
from forecaster.sources.feed import Network, Point
from forecaster.sources.registry import NETWORKS
from forecaster.store.feeds import Choice, load_choices, save_choices
from forecaster.store.weather import load_hours
from forecaster.weather.checks import check
from forecaster.weather.record import HOUR, start_of, utc_day_of
from forecaster.weather.station import Station, StationId

log = logging.getLogger(__name__)

MAX_CANDIDATES = 6
# A station works if it has good readings in this share of the last three days' hours, which
# one that reports every third hour still does.
TESTED_HOURS, WORKING_SHARE = 72, 0.25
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
            self._choices = load_choices(connection)
        self._networks: dict[str, Network] = {key: pull.config.feeds[key] for key in NETWORKS}
        self._lists = StationLists(pull)
        self._failed: dict[str, dict[str, str]] = {key: {} for key in NETWORKS}
        """By network: why each of its lists, or the network itself, failed."""
        self._works: dict[str, bool | None] = {}
        """None for a station whose network could not be asked."""

    def run(
        self, places: Sequence[Point], named: Mapping[StationId, Point]
    ) -> dict[Point, StationId]:
        """The station for each place that has one. `named` stations are only looked up."""
        chosen, choices = self._choose(places)
        self._look_up(named)
        if not self._pull.replay:
            changed = [new for new in choices if new != self._choices.get(new.place)]
            with self._pull.engine.begin() as connection:
                save_choices(connection, changed)
        return self._conclude(chosen)

    def best_since(
        self, first_day: date, current: Mapping[Point, StationId]
    ) -> dict[Point, StationId]:
        """For a past season, which one station must serve throughout: the most complete one."""
        chosen = {place: id_.key for place, id_ in current.items()}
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
        return self._conclude(best)

    def station(self, id_: StationId) -> Station:
        key, credit = id_.key, self._networks[id_.source].credit
        if listed := self._lists.stations.get(key):
            name = listed.name.title() if listed.name.isupper() else listed.name
            point = listed.point
            return Station(key, f"{name} ({id_.code})", point.latitude, point.longitude, credit)
        source = self._pull.sources[key]
        return Station(key, id_.code, source.latitude, source.longitude, credit)

    def _conclude(self, chosen: Mapping[Point, str]) -> dict[Point, StationId]:
        for key, network in self._networks.items():
            self._pull.report(search_name(network), self._failed[key])
        return {place: StationId.of(key) for place, key in chosen.items()}

    def _choose(self, places: Sequence[Point]) -> tuple[dict[Point, str], list[Choice]]:
        """A place keeps its first station. While that is silent, it keeps one stand-in."""
        before = {p: c for p in places if (c := self._choices.get(str(p))) and self._near(p, c)}
        self._test_stations({key for c in before.values() for key in (c.home, c.serving)})
        chosen = {}
        # With nothing to fill the gap that it left, the first station would give no data for weeks.
        may_return = self._pull.config.weather.fallback != "none"
        for place, choice in before.items():
            if self._works[choice.home] and (may_return or self._works[choice.serving] is False):
                chosen[place] = choice.home
            elif self._works[choice.serving] is not False:
                chosen[place] = choice.serving

        candidates = self._candidates([place for place in places if place not in chosen])
        self._test_stations({keys[0] for keys in candidates.values() if keys})
        nearest_is_silent = [
            keys for keys in candidates.values() if keys and self._works[keys[0]] is False
        ]
        self._test_stations({key for keys in nearest_is_silent for key in keys})
        for place, keys in candidates.items():
            if key := next((key for key in keys if self._works[key] is not False), None):
                chosen[place] = key

        # What was chosen without a full list, or without an answer, is only for tonight.
        choices = [
            Choice(str(place), before[place].home if place in before else key, key)
            for place, key in chosen.items()
            if self._works[key] and (place in before or not any(self._failed.values()))
        ]
        return chosen, choices

    def _near(self, place: Point, choice: Choice) -> bool:
        """The limit may have been lowered since the choice was made."""
        listed = (self._lists.stations.get(key) for key in {choice.home, choice.serving})
        return all(station and place.km_to(station.point) <= self._km for station in listed)

    def _candidates(self, places: Sequence[Point]) -> dict[Point, list[str]]:
        if not places or not self._km:
            return {}
        names = {key: each.lists_near(places, self._km) for key, each in self._networks.items()}
        for key in names:
            self._failed[key] |= self._fetch_lists(key, names[key])
        return self._lists.nearest(places, names, self._km, MAX_CANDIDATES)

    def _look_up(self, named: Mapping[StationId, Point]) -> None:
        """The name and position of stations that are new. They work without either."""
        new = [id_ for id_ in named if id_.key not in self._pull.sources]
        unlisted = [id_ for id_ in new if id_.key not in self._lists.stations]
        for key, network in self._networks.items():
            if places := [named[id_] for id_ in unlisted if id_.source == key]:
                failed = self._fetch_lists(key, network.lists_near(places, self._km))
                for name, cause in failed.items():
                    log.info("%s's list %s could not be fetched: %s", network.name, name, cause)
        self._fetch([id_.key for id_ in new if id_.key not in self._lists.stations])

    def _fetch_lists(self, key: str, names: Sequence[set[str]]) -> dict[str, str]:
        if self._failed[key]:
            return {}
        return self._lists.fetch(self._networks[key], set().union(*names))

    def _test_stations(self, keys: Collection[str]) -> None:
        """Find out which stations work, asking their networks only about those in doubt."""
        new = sorted(key for key in keys if key not in self._works)
        self._test_stored(new)
        doubtful = [key for key in new if not self._works[key]]
        unanswered = self._fetch(doubtful)
        self._test_stored(doubtful)
        self._works.update(dict.fromkeys(unanswered))

    def _test_stored(self, keys: Sequence[str]) -> None:
        first_day = utc_day_of(self._pull.now) - timedelta(_CHECKED_DAYS - 1)
        shares = self._good_shares(keys, first_day, TESTED_HOURS)
        self._works.update({key: share >= WORKING_SHARE for key, share in shares.items()})

    def _shares_since(self, first_day: date, keys: Collection[str]) -> dict[str, float]:
        """Without the stations whose network could not be asked."""
        unanswered = self._fetch(sorted(keys), first_day)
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

    def _fetch(self, keys: Sequence[str], first_day: date | None = None) -> Collection[str]:
        """Fetch from `first_day`, or just the last days. Returns the stations that failed."""
        pull = self._pull
        unanswered: set[str] = set()
        for source, network in self._networks.items():
            own = [key for key in keys if StationId.of(key).source == source]
            if not own or network.name in self._failed[source]:
                unanswered.update(own)
                continue
            lately = timedelta(max(network.revised_days, TESTED_HOURS // 24) + 1)
            first_days = dict.fromkeys(own, first_day or utc_day_of(pull.now) - lately)
            with pull.client(network) as client:
                failed, _ = fetch_new(pull, network, client, first_days, set())
                unanswered.update(failed)
                if client.down:
                    self._failed[source][network.name] = client.down
        return unanswered
