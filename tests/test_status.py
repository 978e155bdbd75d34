"""A field without data is told to its followers and the operator, and is not healthy."""

from datetime import UTC, datetime

import pytest

from forecaster.service.metrics import render_metrics
from forecaster.service.status import read_status
from forecaster.settings.config import load_config
from forecaster.store.folder import DataFolder
from tests.office import weather_table


@pytest.fixture
def sleepy(office):
    """sleepy.csv is from a logger that sleeps for four hours each night."""
    table = weather_table()
    office.write_weather(table)
    office.write_weather(table[~table.index.hour.isin([7, 8, 9, 10])], "sleepy.csv")
    office.write_table("subscribers.csv", [{"email": "ann@example.org", "regions": "solar"}])
    office.configure('subscribers = "subscribers.csv"\noperator = "operator@example.org"')
    return office


def subjects(office, address):
    return [mail["Subject"] for mail in office.mail() if mail["To"] == address]


def test_one_field_with_no_data_at_flowering_is_told_and_is_not_healthy(sleepy):
    wheat = {"crop": "wheat", "flowering": "2019-06-08"}
    solar = {"site": "solar", "station": "file:sleepy.csv"}
    sleepy.write_sites(wheat | solar, wheat | {"site": "a"}, wheat | {"site": "b"})
    for day in ("08", "09", "10"):
        assert sleepy.replay(f"2019-06-{day}")["solar"]["fhb_level"] == "no_data"
    (alert,) = subjects(sleepy, "ann@example.org")
    assert "risk unknown (no data) at solar: spray until 14 June" in alert
    (alarm,) = subjects(sleepy, "operator@example.org")
    assert "Sites in season have no data" in alarm

    outcome = sleepy.command("status")
    assert outcome.code == 1
    assert "No data at flowering: solar" in outcome.out
    config = load_config(sleepy.config)
    status = read_status(config, DataFolder.of(config, sleepy.data), datetime.now(UTC))
    public = render_metrics(status).decode() + status.verdict
    assert "forecaster_healthy 0" in public
    assert "forecaster_no_data_at_flowering 1" in public
    assert "solar" not in public

    sleepy.replay("2019-06-15")
    assert sleepy.command("status").code == 0


@pytest.mark.parametrize(("others", "code"), [("a", 1), ("ab", 0)])
def test_no_data_at_half_of_a_disease_s_sites_is_not_healthy(sleepy, others, code):
    solar = {"site": "solar", "crop": "maize", "station": "file:sleepy.csv"}
    sleepy.write_sites(solar, *({"site": name, "crop": "maize"} for name in others))
    assert sleepy.replay("2019-07-20")["solar"]["nlb_level"] == "no_data"
    assert sleepy.command("status").code == code
