import pytest

from tests.gather.region import NOW, Region, airports
from tests.mock_feeds import MockFeeds


@pytest.fixture
def feeds(monkeypatch):
    monkeypatch.delenv("FORECASTER_OPEN_METEO_KEY", raising=False)
    with MockFeeds(NOW, airports()) as feeds:
        yield feeds


@pytest.fixture
def region(office, feeds):
    return Region(office, feeds)
