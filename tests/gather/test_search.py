from datetime import timedelta

import numpy as np
import pytest

from forecaster.gather.nearby import within
from forecaster.sources.feed import Point
from tests.gather.region import NOW, ago
from tests.mock_feeds import Failure, MockStation

GRID = "open-meteo:46.9,-96.8"


@pytest.fixture
def chosen(region):
    region.sites(a="")

    def gather(days_later=0, **options):
        region.gather(days_later, **options)
        return region.assigned["a"].key

    return gather


def test_the_nearest_station_is_chosen_and_then_costs_no_request(chosen, feeds):
    assert chosen() == "iem:FAR"
    feeds.iem.requests.clear()
    assert chosen(1) == "iem:FAR"
    assert len(feeds.iem.requests) == 1


def test_a_silent_or_closed_station_is_passed_over_also_across_a_state_line(chosen, feeds):
    feeds.stations["FAR"].outages.append((ago(5), NOW))
    feeds.stations["OLD"] = MockStation("OLD", 46.9, -96.8, online=False)
    assert chosen() == "iem:JKJ"


def test_a_site_keeps_its_station_when_a_nearer_one_starts_to_work(chosen, feeds):
    feeds.stations["FAR"].outages.append((ago(5), NOW))
    assert [chosen(), chosen(5)] == ["iem:JKJ", "iem:JKJ"]


def test_a_stand_in_serves_only_through_a_long_outage(chosen, feeds):
    feeds.stations["FAR"].outages.append((NOW, NOW + timedelta(5)))
    assert [chosen(days)[4:] for days in (0, 1, 2, 2, 2)] == ["FAR", "FAR", "JKJ", "JKJ", "FAR"]


def test_an_outage_of_the_service_changes_no_choice(chosen, feeds):
    chosen()
    feeds.iem.fail(Failure.OVERLOADED)
    assert chosen(40) == "iem:FAR"


def test_beyond_the_distance_a_site_gets_the_grid(chosen, region):
    assert chosen() == "iem:FAR"
    region.configure("max_station_km = 1")
    assert chosen() == GRID
    assert (region.failures, region.weather.last_observed) == ([], [NOW])


def test_without_a_list_the_grid_serves_for_one_night_and_the_failure_is_told(
    chosen, region, feeds
):
    feeds.iem.fail(Failure.SERVER_ERROR)
    assert chosen() == GRID
    assert "MN_ASOS, ND_ASOS: HTTP 500" in region.failures[0]
    feeds.recover()
    assert (chosen(1), region.faults) == ("iem:FAR", {})


def test_a_replay_does_not_change_the_live_choice(chosen, feeds):
    feeds.stations["FAR"].outages.append((ago(30), ago(10)))
    assert [chosen(replay=ago(12)), chosen()] == ["iem:JKJ", "iem:FAR"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("silent_days", "serving"),
    [
        ({"FAR": 35}, "iem:JKJ"),
        ({"FAR": 1}, "iem:FAR"),
        ({"FAR": 20, "JKJ": 35}, "iem:FAR"),
    ],
)
def test_a_backfill_with_no_fallback_takes_the_station_that_reported_through_the_season(
    region, feeds, silent_days, serving
):
    for code, days in silent_days.items():
        feeds.stations[code].outages.append((ago(5 + days), ago(5)))
    region.configure('forecast = "none"\nfallback = "none"')
    region.sites(a="")
    assert region.office.command("backfill", "--from", "2024-05-20", "--to", "2024-06-19").code == 0
    rows = [row for row in region.office.risks() if row["disease"] == "fhb"]
    assert {row["station"] for row in rows} == {serving}
    if len(silent_days) == 1:
        assert len(rows) == 31
        assert sum(row["value"] is not None for row in rows) >= 25


def test_abroad_the_countrys_network_is_used_and_rain_comes_from_the_grid(region, feeds):
    feeds.stations["VOHS"] = MockStation("VOHS", 17.24, 78.43, "IN__ASOS")
    region.office.write_sites({"site": "a", "latitude": 17.3, "longitude": 78.4, "station": ""})
    record = region.gather()
    assert region.assigned["a"].key == "iem:VOHS"
    assert np.isnan(region.stored("iem:VOHS").rain_mm).all()
    month = region.hours(ago(29), NOW)
    expected = region.truth("VOHS").rain_mm[month].sum()
    assert expected > 5
    assert record.rain_mm[month].sum() == pytest.approx(expected, rel=0.03)


def test_the_quick_search_finds_what_comparing_every_pair_finds():
    random = np.random.default_rng(0)
    places, stations = (
        [Point(a, (b + 180) % 360 - 180) for a, b in random.normal((60, 180), 2, (n, 2))]
        for n in (300, 150)
    )
    by_distance = (sorted((p.km_to(s), n) for n, s in enumerate(stations)) for p in places)
    expected = [[n for km, n in pairs if km <= 60][:3] for pairs in by_distance]
    assert within(places, stations, 60, most=3) == expected
    assert sum(map(len, expected)) > 300
