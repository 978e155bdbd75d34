from datetime import date

import pytest

from forecaster.settings.setup import load_setup
from tests.office import follows

SEMICOLONS = (
    {"site": "open", "region": "ND; Cass"},
    {"site": "farm", "region": "Traill;ND", "public": "no"},
    {"site": "lake", "region": "MN"},
)
COLUMNS = (
    {"site": "open", "state": "N.D.", "county": "Cass", "region": "Valley"},
    {"site": "farm", "state": "ND", "county": "Traill", "public": "no"},
    {"site": "lake", "state": "MN", "county": "Cass", "public": "no"},
)


@pytest.mark.parametrize(
    ("sites", "regions", "expected", "fault"),
    [
        (SEMICOLONS, "nd", ["open", "farm"], None),
        (SEMICOLONS, "Cass", ["open"], None),
        (SEMICOLONS, "Traill, MN", ["farm", "lake"], None),
        (SEMICOLONS, "Cass, ND", ["open"], "may be one place or two"),
        (COLUMNS, "Cass, ND", ["open"], None),
        (COLUMNS, "Valley; MN", ["open", "lake"], None),
        (COLUMNS, "Cass", [], "did you mean cass, "),
    ],
)
def test_a_subscriber_follows_a_site_by_any_of_its_regions(office, sites, regions, expected, fault):
    office.configure('subscribers = "people.csv"')
    office.write_sites(*sites)
    office.write_table("people.csv", [{"email": "a@example.org", "regions": regions}])
    setup = load_setup(office.config)
    assert [site.id for site in setup.sites if follows(setup.subscribers[0], site)] == expected
    assert [fault in text for text in setup.faults] == [True] * bool(fault)


@pytest.mark.parametrize(
    ("region", "expected"),
    [("ND", ["open", "farm"]), ("Cass; MN", ["open", "lake"]), ("ND; Cass", ["open"])],
)
def test_a_note_reaches_a_site_by_any_of_its_regions(office, region, expected):
    office.configure('notes = "notes.csv"')
    office.write_sites(*SEMICOLONS)
    day = date(2019, 6, 8)
    office.write_table("notes.csv", [{"region": region, "author": "A", "date": day, "text": "Go."}])
    setup = load_setup(office.config)
    assert [s.id for s in setup.sites if any(n.applies_to(s, day) for n in setup.notes)] == expected


@pytest.mark.slow
def test_two_counties_of_one_name_are_warned_of_where_a_site_is_private(office):
    office.write_sites(
        {"site": "a", "region": "ND; Cass; Red River Valley"},
        {"site": "b", "region": "MN; Cass; Red River Valley", "public": "no"},
    )
    (warning,) = load_setup(office.config).warnings
    assert "Cass is a county of MN and ND" in warning
