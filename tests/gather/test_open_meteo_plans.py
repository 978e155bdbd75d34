"""Open-Meteo with a paid key: the Standard plan has no archive, and a million calls a month."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from forecaster.service.tick import tick
from forecaster.sources.open_meteo import OpenMeteo
from forecaster.sources.quota import DAY, Quota, Usage
from tests.gather.region import FARGO, NOW, ago
from tests.mock_feeds import Failure

GRID = "open-meteo:46.9,-96.8"
NOTE = GRID, "Open-Meteo archive"
LONG_AGO = ago(120).date()


@pytest.fixture(autouse=True)
def standard_key(region, feeds, monkeypatch):
    monkeypatch.setenv("FORECASTER_OPEN_METEO_KEY", "key")
    feeds.open_meteo.plan = "standard"
    region.configure(quota=True)
    region.sites(a="open-meteo")


def days_held(region):
    record = region.weather.record
    return record.complete[0, : record.hours_through(NOW)].sum() // 24


def paths(feeds):
    asked = [request.path for request in feeds.open_meteo.requests]
    feeds.open_meteo.requests.clear()
    return asked


def test_the_last_92_days_need_no_archive_and_are_fetched_once(region, feeds):
    region.gather(first_day=ago(91).date())
    assert (region.failures, region.faults, days_held(region)) == ([], {}, 91)
    paths(feeds)
    region.gather(days_later=1, first_day=ago(91).date())
    assert (region.failures, paths(feeds)) == ([], ["/v1/forecast"])


def test_a_stations_old_gap_is_filled_without_the_archive(region, feeds):
    region.sites(a="iem:FAR")
    feeds.stations["FAR"].outages.append((ago(28), ago(25)))
    record = region.gather()
    assert region.failures == []
    assert record.complete[region.hours(ago(28), ago(25))].all()


@pytest.mark.parametrize("kept_days", [92, 60])
@pytest.mark.parametrize("remedy", ["professional", "no key"])
def test_older_days_stay_missing_until_the_plan_has_them(
    region, feeds, monkeypatch, kept_days, remedy
):
    feeds.open_meteo.kept_days = kept_days
    for days_later in (0, 1 / 24):
        paths(feeds)
        region.gather(days_later, first_day=LONG_AGO)
        assert (region.failures, days_held(region)) == ([], kept_days)
        assert "Professional plan" in region.faults[NOTE].message
    assert paths(feeds) == ["/v1/forecast", "/v1/archive"]

    if remedy == "no key":
        monkeypatch.delenv("FORECASTER_OPEN_METEO_KEY")
    else:
        feeds.open_meteo.plan = remedy
    region.gather(first_day=LONG_AGO)
    assert (region.faults, days_held(region)) == ({}, 120)


def test_history_that_a_bad_day_lost_is_fetched_on_the_next(region, feeds):
    feeds.open_meteo.fail(Failure.NO_DATA, when=lambda r: int(r.one("past_days", 0)) > 18)
    region.gather()
    assert "no values" in region.failures[0]
    feeds.recover()
    region.gather(days_later=1)
    assert (region.failures, days_held(region)) == ([], 30)


def test_a_key_that_is_over_quota_is_a_failure_and_no_matter_of_plans(region, feeds):
    feeds.open_meteo.calls = 1_000_000
    region.gather(first_day=LONG_AGO)
    assert "over quota" in region.failures[0]
    assert (list(region.faults), paths(feeds)) == ([(GRID, "Open-Meteo")], ["/v1/forecast"])


def test_a_replay_fails_only_where_it_lacks_weather_that_it_would_score(region, feeds):
    feeds.now = datetime.now(UTC)

    def replay(days_ago):
        night = feeds.now - timedelta(days_ago)
        return region.gather(replay=night, first_day=night.date() - timedelta(20))

    assert replay(50).complete[0, : 20 * 24].all()
    assert region.failures == []
    assert np.isnan(replay(365).temp_c).all()
    assert "Professional plan" in region.failures[0]
    region.sites(a="iem:FAR")
    assert replay(365).complete[0, : 20 * 24].all()
    assert region.failures == []


@pytest.mark.slow
def test_the_operator_is_told_once_and_every_night_succeeds(office, feeds):
    office.configure('operator = "admin@example.org"', feeds.config(quota=True))
    sown = {"crop": "wheat", "wheat_type": "spring", "planting": "2024-03-01"}
    office.write_sites({"site": "a", "station": "open-meteo"} | sown | FARGO)

    def night():
        feeds.now += timedelta(1)
        tick(office.config, office.data, feeds.now)
        return [m.get_content() for m in office.mail() if "Professional plan" in m.get_content()]

    night(), night()
    assert "Open-Meteo" not in str(office.query("SELECT faults FROM runs"))
    # The flowering date is not guessed from the part of the spring that is known.
    assert office.feed()["a"]["fhb_flowering_basis"] == "none"
    feeds.open_meteo.fail(Failure.OVERLOADED)
    night()
    feeds.recover()
    (told,) = night()
    assert "92 days" in told


def test_whatever_is_wanted_a_key_spends_a_million_a_month_unless_more_is_set():
    now, spent = 0.0, []
    quota = Quota(OpenMeteo().limits(), Usage(), lambda: now)
    for hour in range(62 * 24):
        now = hour * 3600.0
        spent.append(min(quota.left_today(), 5000))
        quota.spend(spent[-1])
    months = np.convolve(spent, np.ones(31 * 24), "valid")
    assert 900_000 < months.max() <= 1_000_000
    assert sum(spent[:24]) > 50_000
    assert OpenMeteo(calls_per_day=160_000).limits() == {DAY: 160_000}


@pytest.mark.slow
def test_hourly_pulls_of_1500_places_keep_to_the_plan(region, feeds):
    places = ({"latitude": 40 + n // 50 / 10, "longitude": -99 + n % 50 / 10} for n in range(1500))
    region.office.write_sites(
        *({"site": n, "station": "open-meteo"} | place for n, place in enumerate(places))
    )
    for _ in range(24):
        region.gather(days_later=1 / 24, first_day=ago(2).date())
        assert region.failures == []
        assert min(region.weather.last_observed) >= feeds.now - timedelta(hours=3)
    assert 31 * feeds.open_meteo.calls < 1_000_000 / 2
