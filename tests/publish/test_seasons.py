"""What a site's file says of its seasons, from stored risks."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import URL, make_url

from forecaster.crops import Spraying, StageReport
from forecaster.diseases.risk import Risk, SprayWindow
from forecaster.models.levels import Level
from forecaster.models.stages import parse_stage
from forecaster.publish.detail import HISTORY_SHOWN
from forecaster.publish.seasons import Seasons
from forecaster.risk.results import SiteRisk
from forecaster.risk.site import Site
from forecaster.settings.setup import load_setup
from forecaster.store.database import open_database
from forecaster.store.history import load_history
from forecaster.store.risk_packing import pack_risks
from forecaster.store.risks import save_risks
from forecaster.store.runs import RunKind, start_run
from forecaster.store.season_levels import DayResult, condense_seasons, outdate_season_levels
from forecaster.store.seasons import save_seasons
from forecaster.weather.station import Station
from tests.office import Office

day = date.fromisoformat
SITE = Site("a", "a", latitude=41, longitude=-88, zone=UTC, crop="wheat", variety="Faller")
VALUES = {"l": (Level.LOW, 0.1), "m": (Level.MODERATE, 0.3), "h": (Level.HIGH, 0.6)}
VALUES |= {"H": (Level.HIGH, 0.7), "n": (Level.NO_DATA, None)}


def noon(today):
    return datetime(today.year, today.month, today.day, 12, tzinfo=UTC)


class Record:
    def __init__(self, engine, disease):
        self.engine, self.disease = engine, disease

    def score(self, first, letters, flowering=None, kind=RunKind.REPLAY):
        window = flowering and SprayWindow(day(flowering), day(flowering) + timedelta(6))
        results = []
        for n, letter in enumerate(letters):
            if letter != "-":
                level, value = VALUES[letter]
                risk = Risk(self.disease.about, level, "", value, window=window)
                results.append(self.result(SITE, day(first) + timedelta(n), risk))
        with self.engine.begin() as connection:
            run = start_run(connection, kind, noon(day(first)))
            for result in results:
                save_risks(connection, run, pack_risks([result.dated]))

    def result(self, site, today, risk):
        return SiteRisk(site, Station("file:a", "a"), today, None, (risk,))

    def seasons(self, today, site=SITE, listed=True):
        today, about = day(today), self.disease.about
        condense_seasons(self.engine, [site], [self.disease], noon(today))
        with self.engine.begin() as connection:
            save_seasons(connection, [site] * listed, noon(today))
            recent = load_history(connection, ["a"], today - HISTORY_SHOWN, today)
            result = self.result(site, today, Risk(about, Level.OFF_SEASON, ""))
            by_disease = {disease: days for (_, disease), days in recent.items()}
            return Seasons(connection, ["a"], [about]).of(result, by_disease)

    def fhb(self, today):
        return [season["diseases"]["fhb"] for season in self.seasons(today)]


@pytest.fixture(scope="module")
def head_blight(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("office"), None)
    office.write_sites({"site": "a", "crop": "wheat"})
    return load_setup(office.config).diseases[0]


@pytest.fixture
def record(request, head_blight):
    url = URL.create("sqlite")
    if request.config.getoption("--postgres"):
        url = make_url(request.getfixturevalue("new_postgres_database")())
    with open_database(url) as engine:
        yield Record(engine, head_blight)


def test_a_season_reads_the_same_on_every_night_after_it(record):
    record.score("2019-06-07", "ll-mhHnmmmmmmmmmmmmmmmmmmmmmmm", flowering="2019-06-11")
    for later in range(0, 45, 3):
        assert record.fhb(str(day("2019-07-07") + timedelta(later))) == [
            {
                "first_day": day("2019-06-07"),
                "levels": "ll-mhhn" + "m" * 23,
                "hindsight": False,
                "highest": DayResult(day("2019-06-12"), "high", 0.7, False),
                "at_spray_time": DayResult(day("2019-06-11"), "high", 0.6, False),
                "sprayed": [],
            }
        ]


def test_a_backfill_fills_a_gap_and_an_earlier_replay_sees_no_later_day(record):
    record.score("2019-06-01", "l--l")
    assert record.fhb("2019-09-01")[0]["levels"] == "l--l"
    with record.engine.begin() as connection:
        outdate_season_levels(connection, day("2019-06-01"))
    record.score("2019-06-01", "hhhh", kind=RunKind.BACKFILL)
    assert [(own["levels"], own["hindsight"]) for own in record.fhb("2019-09-01")] == [
        ("lhhl", True)
    ]
    assert record.fhb("2019-06-02")[0]["levels"] == "lh"


def test_a_season_from_before_facts_were_kept_shows_without_this_years_variety(record):
    record.score("2018-06-01", "mh", flowering="2018-06-02")
    record.score("2019-06-01", "ll")
    seasons = record.seasons("2019-06-02")
    assert [(s["name"], s["variety"], s["standing"]) for s in seasons] == [
        ("2019", "Faller", True),
        ("2018", "", False),
    ]
    assert seasons[1]["diseases"]["fhb"]["at_spray_time"].level == "high"


def test_a_crop_stands_until_its_harvest_and_keeps_its_spray_after_the_sheet_changes(record):
    record.score("2019-06-01", "mh", flowering="2019-06-02")
    site = replace(SITE, flowering=day("2019-06-02"), sprays=(Spraying(day("2019-06-03")),))
    harvest = StageReport(day("2019-07-10"), parse_stage("harvested", ("wheat",)))
    reported = replace(site, stages=(harvest,))
    nights = ("2019-07-09", reported), ("2019-07-11", reported), ("2019-07-12", site)
    assert [record.seasons(*night)[0]["standing"] for night in nights] == [True, False, False]
    (season,) = record.seasons("2019-10-01", replace(SITE, crop="maize", variety="Next"))
    assert (season["crop"], season["variety"]) == ("wheat", "Faller")
    assert season["diseases"]["fhb"]["sprayed"] == [day("2019-06-03")]


def test_with_no_report_wheat_stands_for_sixty_days_from_flowering(record):
    record.score("2019-06-01", "mh", flowering="2019-06-02")
    site = replace(SITE, flowering=day("2019-06-02"))
    nights = "2019-07-31", "2019-08-01"
    assert [record.seasons(night, site)[0]["standing"] for night in nights] == [True, False]


@pytest.mark.parametrize(
    ("nightly", "today", "taken"),
    [
        ("llll", "2019-06-04", "2019-06-04"),
        ("lll--l", "2019-06-20", "2019-06-06"),
        ("ll", "2019-06-20", "2019-06-02"),
        ("ll", "2019-06-02", None),
    ],
)
def test_spray_time_is_a_night_in_the_window_or_else_just_before(record, nightly, today, taken):
    record.score("2019-06-01", nightly, flowering="2019-06-04")
    record.score("2019-06-01", "hhhhhh", flowering="2019-06-04", kind=RunKind.BACKFILL)
    (season,) = record.seasons(today, replace(SITE, flowering=day("2019-06-04")))
    said = season["diseases"]["fhb"]["at_spray_time"]
    assert (said and str(said.day)) == taken


def test_a_flowering_date_entered_after_harvest_moves_spray_time(record):
    record.score("2019-06-01", "lllh", flowering="2019-06-02")
    record.seasons("2019-06-05")
    (season,) = record.seasons("2020-02-01", replace(SITE, flowering=day("2019-06-04")))
    assert season["diseases"]["fhb"]["at_spray_time"].level == "high"
