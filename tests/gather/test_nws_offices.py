"""The NWS is many offices, which fail alone and redraw their grids without notice."""

from collections import Counter

import pytest

from forecaster.weather.record import Origin
from tests.gather.region import ago
from tests.mock_feeds import Failure


def sites_in(region, offices, each):
    """The mock has an office for each degree of latitude."""
    region.configure('forecast = "nws"')
    region.office.write_sites(
        *(
            {"site": f"{north}-{n}", "latitude": north + 0.5, "longitude": -99 + n / 10}
            | {"station": "open-meteo"}
            for north in offices
            for n in range(each)
        )
    )


def pull(region, days_later=1):
    """The paths asked of the NWS."""
    region.feeds.nws.requests.clear()
    region.gather(days_later, first_day=ago(2).date())
    return [request.path for request in region.feeds.nws.requests]


def failing(region):
    return Counter(int(station.partition(":")[2][:2]) for station, _ in region.faults)


@pytest.mark.slow
@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("expired", [[40], [40, 41, 42]])
def test_expired_offices_fail_alone_and_their_places_take_the_fallback(
    region, feeds, known, expired
):
    sites_in(region, range(40, 44), each=5)
    if known:
        pull(region)
    feeds.nws.expired.update(map(feeds.nws.office_at, expired))
    for _ in range(2):
        asked = pull(region)
        assert failing(region) == dict.fromkeys(expired, 5)
    assert sum("/N40/" in path for path in asked) == 9
    assert any("office N40: HTTP 503" in failure for failure in region.failures)
    record = region.weather.record
    assert (record.origin[:, record.hours_through(feeds.now) + 48] == Origin.FORECAST).all()
    feeds.nws.expired.clear()
    pull(region)
    assert region.faults == {}


@pytest.mark.parametrize("failure", [Failure.OVERLOADED, Failure.DISCONNECT])
def test_an_outage_fails_every_place_without_asking_every_office(region, feeds, failure):
    sites_in(region, range(28, 48), each=1)
    pull(region)
    feeds.nws.fail(failure)
    assert len(set(pull(region))) <= 12
    assert len(region.faults) == 20


@pytest.mark.slow
def test_cells_that_move_are_found_within_a_week_a_few_each_night(region, feeds):
    sites_in(region, [40], each=21)
    before = {path for path in pull(region) if "gridpoints" in path}
    feeds.nws.shift = 25
    nights = [[path for path in pull(region) if "/points/" in path] for _ in range(7)]
    assert sorted(Counter(path for night in nights for path in night).values()) == [1] * 21
    assert max(map(len, nights)) <= 7
    assert before.isdisjoint(pull(region))


def test_a_look_up_whose_night_was_missed_is_made_up(region, feeds):
    sites_in(region, [40], each=7)
    before = {path for path in pull(region) if "gridpoints" in path}
    feeds.nws.shift = 100
    assert before.isdisjoint(pull(region, days_later=8))
    assert region.faults == {}


def test_known_cells_serve_while_they_cannot_be_looked_up(region, feeds):
    sites_in(region, [40], each=6)
    pull(region)
    feeds.nws.fail(Failure.SERVER_ERROR, when=lambda request: "/points/" in request.path)
    asked = pull(region, days_later=7)
    assert region.faults == {}
    assert Counter(path.split("/")[1] for path in asked) == {"points": 9, "gridpoints": 6}
