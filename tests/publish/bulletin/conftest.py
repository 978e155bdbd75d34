from datetime import UTC, datetime, timedelta

import pytest

from tests.office import OFFLINE, weather_table

MONDAY = datetime(2019, 6, 10, 9, tzinfo=UTC)
DAMP, DRY = "file:damp.csv", "file:dry.csv"
SITES = (
    {"site": "open", "region": "ND; Cass", "flowering": "2019-06-08", "station": DAMP},
    {"site": "soon", "region": "ND; Traill", "flowering": "2019-06-12", "station": DAMP},
    {"site": "calm", "region": "MN", "flowering": "2019-06-08", "station": DRY, "resistance": "MR"},
    {"site": "dark", "region": "MN", "flowering": "2019-06-09", "station": "file:dead.csv"},
    {"site": "past", "region": "MN", "flowering": "2019-05-30", "station": DAMP},
    {"site": "treated", "region": "MN", "flowering": "2019-06-07", "sprayed": "2019-06-08"},
    {"site": "secret", "region": "ND; Hidden Farm", "flowering": "2019-06-08", "public": "no"},
)


class Newsroom:
    """An office whose nights are live, on a clock that the test moves."""

    def __init__(self, office, clock):
        self.office, self._clock = office, clock
        damp, dry = weather_table(8, days=100), weather_table(-12, days=100)
        self._weather = {"damp.csv": damp, "dry.csv": dry, "dead.csv": damp[:"2019-06-03"]}
        self.write_sites(*SITES)
        self.subscribe({"email": "editor@example.org", "bulletin": "only"})
        self.write_notes()
        self.configure()

    def configure(self, tables="", keys=""):
        files = 'subscribers = "people.csv"\nnotes = "notes.csv"\ndiseases = ["fhb"]'
        self.office.configure(f"{files}\n{keys}", OFFLINE + tables)

    def write_sites(self, *sites):
        usual = {"crop": "wheat", "resistance": "VS", "station": DAMP, "public": "yes"}
        self.office.write_sites(
            *(usual | {"latitude": 41 + n / 9} | s for n, s in enumerate(sites))
        )

    def subscribe(self, *people):
        self.office.write_table("people.csv", people)

    def write_notes(self, *notes):
        old = {"region": "", "author": "Pathology", "date": "2018-01-01", "text": "Old news."}
        self.office.write_table("notes.csv", [old, *(old | note for note in notes)])

    def move_to(self, days, hours=0):
        self._clock.move_to(now := MONDAY + timedelta(days, hours=hours))
        for name, table in self._weather.items():
            self.office.write_weather(table["2019-04-25":][:now], name)

    def night(self, days=0, hours=0, code=0):
        """So many days after Monday 10 June."""
        self.move_to(days, hours)
        outcome = self.office.command("run")
        assert outcome.code == code, outcome.err
        return outcome

    def bulletin(self, *options):
        outcome = self.office.command("bulletin", *options)
        assert outcome.code == 0, outcome.err
        return outcome.out


@pytest.fixture
def newsroom(office, time_machine):
    return Newsroom(office, time_machine)
