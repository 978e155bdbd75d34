"""IEM's late marks on routine reports, and its names for the lists of stations."""

from datetime import timedelta

import numpy as np
import pytest

from tests.gather.region import FIRST_DAY, NOW, ago
from tests.mock_feeds import MockStation, seeded_weather

LATER = NOW + timedelta(30)


def test_a_station_whose_reports_are_marked_late_is_chosen_and_up_to_date(region, feeds):
    feeds.stations["FAR"].off_minute.append((ago(400), LATER))
    region.sites(a="")
    # An hour before the marks for yesterday are given.
    region.gather(days_later=21 / 24)
    assert (region.assigned["a"].key, region.faults) == ("iem:FAR", {})
    assert region.weather.last_observed == [feeds.now]


@pytest.mark.slow
@pytest.mark.parametrize("frequent", [False, True])
@pytest.mark.parametrize(
    "off_minute",
    [
        [],
        [(ago(400), LATER)],
        [(ago(1), LATER)],
        [(ago(400), ago(1))],
        [(ago(1), ago(-1))],
    ],
    ids=["never", "always", "from yesterday", "until yesterday", "for two days"],
)
def test_rain_is_counted_once_at_every_pull(region, feeds, frequent, off_minute):
    region.configure('forecast = "none"\nfallback = "none"')
    truth = seeded_weather(46.92, -96.81, FIRST_DAY - timedelta(40), 100)
    truth.rain_mm[0] = np.random.default_rng(0).choice([0, 0, 2.54, 7.62], truth.hours)
    station = feeds.stations["FAR"]
    station.record, station.frequent, station.off_minute = truth, frequent, off_minute
    fell = truth.window(FIRST_DAY, 60).rain_mm[0]
    for hours_later in (0, 0.5, 20.5, 2, 24, 24, 24, 24):
        region.gather(days_later=hours_later / 24)
        stored = region.stored("iem:FAR")
        rain = stored.rain_mm[0, : stored.hours_through(feeds.now)]
        assert rain == pytest.approx(fell[: len(rain)], abs=0.01)


def test_a_request_for_frequent_stations_holds_at_most_a_thousand_station_days(region, feeds):
    codes = [f"A{n:02}" for n in range(16)]
    feeds.stations |= {code: MockStation(code, 46.9, -96.8, frequent=True) for code in codes}
    region.configure('forecast = "none"\nfallback = "none"')
    region.sites(**{code: f"iem:{code}" for code in codes})
    region.gather()
    assert [len(request.many("station")) for request in region.downloads()] == [14, 2]


@pytest.mark.parametrize(
    ("code", "latitude", "longitude", "network"),
    [
        ("NZCH", -43.49, 172.53, "NF__ASOS"),
        ("TJPS", 18.01, -66.56, "PR_ASOS"),
        ("TISX", 17.7, -64.8, "VI_ASOS"),
        ("PGUM", 13.48, 144.8, "GU_ASOS"),
        ("NSTU", -14.33, -170.71, "AS_ASOS"),
        ("NSTU", -14.33, -170.71, "AS__ASOS"),
        ("PGSN", 15.12, 145.73, "MP__ASOS"),
        ("CYXY", 60.71, -135.07, "CA_YT_ASOS"),
        ("CYHY", 60.84, -115.78, "CA_NT_ASOS"),
        ("CYFB", 63.76, -68.56, "CA_NU_ASOS"),
        ("GMMN", 33.37, -7.59, "MC__ASOS"),
        ("MPDA", 8.39, -82.43, "PN__ASOS"),
        ("LYPG", 42.36, 19.25, "RS__ASOS"),
        ("TNCC", 12.19, -68.96, "AN__ASOS"),
        ("EGJJ", 49.21, -2.2, "GB__ASOS"),
    ],
)
def test_a_site_finds_its_airport_in_the_list_where_iem_keeps_it(
    region, feeds, code, latitude, longitude, network
):
    feeds.stations[code] = MockStation(code, latitude, longitude, network)
    region.configure('forecast = "none"\nfallback = "none"')
    region.office.write_sites(
        {"site": "a", "station": "", "latitude": latitude, "longitude": longitude}
    )
    region.gather(first_day=ago(1).date())
    assert region.assigned["a"].key == f"iem:{code}"
