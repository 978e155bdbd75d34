"""A replayed season of simulated weather, with made-up ratings."""

import csv

import pytest

from tests.office import OFFLINE, weather_table

FLOWERING = "2019-06-10"


class Season:
    """On wet.csv both models say high, and on dry.csv both say low."""

    def __init__(self, office):
        self.office = office
        self.table = office.data / "verify" / "verify-2019.csv"
        office.configure('scouting = "scouting.csv"', OFFLINE)
        office.write_weather(weather_table(4, days=110), "wet.csv")
        office.write_weather(weather_table(-8, days=110), "dry.csv")
        self.report()

    def list_sites(self, *sites):
        usual = {"crop": "wheat", "wheat_type": "spring", "resistance": "S", "corn_residue": "no"}
        usual |= {"flowering": FLOWERING, "station": "file:wet.csv"}
        self.office.write_sites(*(usual | site for site in sites))

    def report(self, *rows):
        if rows:
            self.office.write_table("scouting.csv", [{"date": "2019-07-01"} | row for row in rows])
        else:
            (self.office.folder / "scouting.csv").write_text("site,date,severity\n")

    def run(self, *days):
        for day in days:
            self.office.replay(f"2019-{day}T10:00Z")

    def verify(self, *options):
        self.outcome = self.office.command("verify", 2019, *options)
        assert self.outcome.code == 0, self.outcome.err
        with self.table.open(encoding="utf-8-sig", newline="") as file:
            return {row["site"]: row for row in csv.DictReader(file)}

    @property
    def page(self):
        return self.table.with_suffix(".html").read_text("utf-8")


@pytest.fixture
def season(office):
    return Season(office)
