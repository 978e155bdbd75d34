"""Two seasons through the service's own job, on mock feeds, as the manual tells an office to.

The weather is simulated, and the ratings are made up.
"""

import csv
import re
from datetime import UTC, date, datetime, time, timedelta

import pandas as pd
import pytest
from fastapi.testclient import TestClient

from forecaster.service.tick import tick
from forecaster.service.web import create_app
from forecaster.settings.config import load_config
from forecaster.store.folder import DataFolder
from tests.mail_server import mail_server
from tests.mock_feeds import MockFeeds, MockStation
from tests.training.trial_tables import local_table, saved

pytestmark = pytest.mark.slow

AIRPORTS = [
    MockStation("FAR", 46.92, -96.81, "ND_ASOS"),
    MockStation("MOT", 48.25, -101.27, "ND_ASOS"),
    MockStation("BIS", 46.77, -100.75, "ND_ASOS"),
]
FIELDS = [f"{airport.id.lower()}-{number}" for airport in AIRPORTS for number in range(4)]
SPRAYED, BARLEY = "far-0", "mot-0"
SERVER = "https://example.org/"
AGENT = "agent@example.org"


class Season:
    """The office's sheets for one year. A scout's row is typed in on the evening of its day."""

    def __init__(self, office, year, variety):
        self.office, self.year, self.rows = office, year, []
        self.flowering = {site: date(year, 6, 24 + n % 4) for n, site in enumerate(FIELDS)}
        self.severity = {site: (3 * n + year) % 25 for n, site in enumerate(FIELDS)}
        office.write_table("sites.csv", [self._site(n, variety) for n in range(len(FIELDS))])
        for site, day in self.flowering.items():
            at_spray_time = "headed" if site == BARLEY else "F10.5.1"
            self.rows += [
                {"site": site, "date": day - timedelta(9), "stage": "boot"},
                {"site": site, "date": day, "stage": at_spray_time},
                {"site": site, "date": day + timedelta(12), "stage": "milk"},
                {"site": site, "date": day + timedelta(20), "severity": self.severity[site]},
            ]

    def _site(self, number, variety):
        site, airport = FIELDS[number], AIRPORTS[number // 4]
        place = {"latitude": airport.latitude + number / 100, "longitude": airport.longitude}
        crop = {"crop": "barley"} if site == BARLEY else {"crop": "HRS", "variety": variety}
        planting = self.flowering[site] - timedelta(55)
        return {"site": site, "region": f"ND; {airport.id}", "planting": planting} | place | crop

    def type_in(self, before):
        rows = [row for row in self.rows if row["date"] < before]
        self.office.write_table("scouting.csv", rows or [{"site": "", "date": ""}])


def phone(office):
    config = load_config(office.config)
    return TestClient(create_app(config, DataFolder.of(config, office.data), office.config))


def run_season(office, feeds, inbox, season):
    """Returns what was published on each field's flowering morning."""
    said, link = {}, None
    for night in pd.date_range(f"{season.year}-06-10", f"{season.year}-07-20").date:
        season.type_in(before=night)
        feeds.now = datetime.combine(night, time(8), UTC)
        office.clock.move_to(feeds.now)
        tick(office.config, office.data, feeds.now)
        for site, properties in office.feed().items():
            said[site, night] = properties
        if night == season.flowering[SPRAYED]:
            for message in inbox.accepted:
                card = rf"{SPRAYED}.*?{SERVER}(report/\w+)"
                found = re.search(card, message.get_body("plain").get_content(), re.S)
                link = found[1] if found and message["To"] == "grower@example.org" else link
            form = {"date": night, "sprayed": "fhb"}
            assert "Your report is saved" in phone(office).post(f"/{link}", data=form).text
            feeds.now += timedelta(minutes=70)
            office.clock.move_to(feeds.now)
            tick(office.config, office.data, feeds.now)
            assert "sprayed" in office.feed()[SPRAYED]["fhb_caveats"]
    return said


def verified(office, year):
    outcome = office.command("verify", year)
    assert outcome.code == 0, outcome.err
    with (office.data / "verify" / f"verify-{year}.csv").open(encoding="utf-8-sig") as table:
        return {row["site"]: row for row in csv.DictReader(table)}


def test_two_seasons_end_in_verify_and_train(office, cli, time_machine):
    office.clock = time_machine
    office.write_table(
        "varieties.csv",
        [
            {"variety": "Early Red", "resistance": "S"},
            {"variety": "Late Red", "resistance": "MR-MS"},
        ],
    )
    office.write_table(
        "people.csv",
        [
            {"email": AGENT, "regions": "ND", "bulletin": "yes"},
            {"email": "grower@example.org", "regions": SPRAYED, "level": "low"},
        ],
    )
    keys = (
        'subscribers = "people.csv"\nscouting = "scouting.csv"\nvarieties = "varieties.csv"\n'
        'operator = "admin@example.org"\nsimulated = true'
    )
    tables, first_year = {}, None
    with MockFeeds(datetime(2025, 6, 10, tzinfo=UTC), AIRPORTS) as feeds, mail_server() as inbox:
        office.configure(
            keys,
            f'{feeds.config()}[service]\nurl = "{SERVER}"\n[mail]\nhost = "127.0.0.1"\n'
            f'port = {inbox.port}\nsecurity = "none"\nsender = "risk@example.org"\n',
        )
        for year, variety, resistance in ((2025, "Early Red", "S"), (2026, "Late Red", "MS")):
            season = Season(office, year, variety)
            inbox.accepted.clear()
            said = run_season(office, feeds, inbox, season)
            tables[year] = table = verified(office, year)
            first_year = first_year or table

            assert set(table) == set(FIELDS)
            apart = {site: row["set_apart"] for site, row in table.items() if row["set_apart"]}
            assert apart == {SPRAYED: "sprayed", BARLEY: "barley or durum"}
            for site in set(FIELDS) - set(apart):
                row = table[site]
                morning = said[site, date.fromisoformat(row["said_on"])]
                assert row["said_on"] == row["flowering"]
                assert row["flowering_earliest"] <= str(season.flowering[site])
                assert row["flowering_latest"] >= str(season.flowering[site])
                assert float(row["said_probability"]) == morning["fhb_probability"]
                warned, epidemic = morning["fhb_level"] != "low", season.severity[site] >= 10
                results = [["correct low", "miss"], ["false alarm", "hit"]]
                assert row["result"] == results[warned][epidemic]
                assert (row["variety"], row["resistance"]) == (variety, resistance)

            hers = [message for message in inbox.accepted if message["To"] == AGENT]
            weeks = [
                m["Date"].datetime.strftime("%V")
                for m in hers
                if "bulletin" in m["Subject"].lower()
            ]
            assert len(set(weeks)) == len(weeks) >= 3
            assert [m["Subject"] for m in inbox.accepted if m["To"] == "admin@example.org"] == []

    # The second year's sheets, which dropped the first year's rows, rewrote nothing.
    assert verified(office, 2025) == first_year

    saved(local_table(), office.folder / "public.csv")
    own = [office.data / "verify" / f"verify-{year}.csv" for year in tables]
    outcome = cli("train", office.folder / "public.csv", *own, "--out", office.folder / "model")
    assert outcome.code == 0, outcome.err
    assert outcome.err.count("trials in 10 of its 12 rows") == 2
    assert "60 trials from 6 years" in outcome.err
    assert (office.folder / "model" / "report.html").is_file()
