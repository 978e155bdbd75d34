"""Whole seasons of alerts, on the real weather of 2019."""

import re
from datetime import date, timedelta

import pytest

from benchmarks.emails_per_season import replay_season, with_diseases
from forecaster.settings.setup import load_setup

pytestmark = pytest.mark.slow


def test_the_example_offices_get_at_most_thirty_alerts_for_the_two_first_diseases(reference_data):
    config = reference_data.parent / "examples" / "replay-2019" / "forecaster.toml"
    setup = with_diseases(load_setup(config), ["fhb", "nlb"])
    days, _ = replay_season(setup, 2019, setup.subscribers)
    assert [15 < len(days[person.email]) <= 30 for person in setup.subscribers] == [True, True]


@pytest.fixture
def chicago(office, reference_data):
    """Follows a field from 22 May to 12 June; gives the text of each night's mail."""

    def follow(reports, **facts):
        station = f"file:{reference_data}/weather/isd_lite/725300-94846-*.gz"
        field = {"site": "home", "latitude": 41.96, "longitude": -87.93, "station": station}
        usual = {"crop": "wheat", "wheat_type": "winter", "resistance": "VS", "corn_residue": "yes"}
        office.write_sites(field | usual | facts)
        office.write_table("subscribers.csv", [{"email": "ann@example.org"}])
        office.write_table("scouting.csv", [{"site": "home"} | report for report in reports])
        office.configure('subscribers = "subscribers.csv"\nscouting = "scouting.csv"')
        for night in range(22):
            office.replay(f"{date(2019, 5, 22) + timedelta(night)}T08:00Z")
        return {
            f"{mail['Date'].datetime:%m-%d}": mail.get_body(("plain",)).get_content()
            for mail in office.mail()
        }

    return follow


BOOT = {"date": "2019-05-24", "stage": "boot"}
HEADING = {"date": "2019-05-30", "stage": "Feekes 10.3"}


def test_boot_and_heading_bring_one_reminder_and_one_deadline(chicago):
    mail = chicago([BOOT, HEADING, {"date": "2019-06-10", "stage": "milk"}])
    text = "".join(mail.values())
    assert text.count("Book an applicator") == 1
    assert len(set(re.findall(r"Last day to spray: about (\w+ \d+ \w+)", text))) == 1
    assert "no longer holds" not in text
    assert max(mail) < "06-10"


def test_nothing_follows_a_spray(chicago):
    mail = chicago([BOOT, HEADING, {"date": "2019-06-04", "sprayed": "yes"}])
    assert mail and max(mail) < "06-04"


@pytest.mark.parametrize("reports", [[BOOT], [{"date": "2018-05-24", "stage": "boot"}]])
def test_no_mail_of_barley_speaks_of_flowering(chicago, reports):
    mail = chicago(reports, crop="barley", variety="Thoroughbred")
    assert mail
    for text in mail.values():
        assert "flower" not in text.lower()
        assert "Head emergence: Feekes 10.5," in text
        assert "Variety: Thoroughbred" in text
