import pytest
from sqlalchemy import create_engine

from forecaster.store.alerts import alerts
from tests.publish.alerts.nights import Nights


@pytest.fixture
def nights():
    engine = create_engine("sqlite://")
    alerts.metadata.create_all(engine)
    with engine.begin() as connection:
        yield Nights(connection)
    engine.dispose()
