from datetime import UTC, datetime

import pytest
import time_machine

from forecaster.crops import Resistance
from forecaster.errors import InputError
from forecaster.settings.setup import load_setup
from tests.office import OFFLINE, follows


def problems(office):
    with pytest.raises(InputError) as error:
        load_setup(office.config)
    return [problem.replace(f"{office.folder}/", "") for problem in error.value.problems]


@pytest.fixture(autouse=True)
def one_site(office):
    (office.folder / "weather.csv").touch()
    office.write_sites({"site": "a", "region": "Plains"})


def test_every_problem_in_every_file_is_named_with_its_row_and_nothing_is_changed(office):
    office.configure(
        'subscribers = "people.csv"\nopertor = "a@example.org"', "[weather]\nforecast = 1"
    )
    office.write_sites(
        {"site": "a", "latitude": 95},
        {"site": "b", "resistance": "tough"},
        {"site": "c", "flowering": "2019-02-30"},
        {"site": "A"},
        {"site": "d", "station": "KFAR"},
        {"site": "e", "timezone": "Mars/Olympus", "crop": "rye"},
        {"site": "f", "station": "file:gone.csv"},
    )
    office.write_table(
        "people.csv", [{"email": "nobody"}, {"email": "a@example.org", "regions": "X"}]
    )

    outcome = office.command("run", "--as-of", "2019-06-07")

    assert (outcome.code, outcome.out) == (2, "")
    assert not office.data.exists()
    expected = [
        ("forecaster.toml, line 3", "did you mean operator"),
        ("forecaster.toml, line 5", "'open-meteo', 'nws' or 'none'"),
        ("sites.csv, row 2", "95"),
        ("sites.csv, row 3", "tough"),
        ("sites.csv, row 4", "2019-02-30"),
        ("sites.csv, row 5", "also in row 2"),
        ("sites.csv, row 6", "KFAR"),
        ("sites.csv, row 7", "Mars/Olympus"),
        ("sites.csv, row 7", "rye"),
        ("sites.csv, row 8", "gone.csv"),
        ("people.csv, row 2", "nobody"),
        ("people.csv, row 3", "'X' is no site's region"),
    ]
    lines = outcome.err.splitlines()
    for place, cause in expected:
        assert any(place in line and cause in line for line in lines), (place, outcome.err)
    assert len(lines) == len(expected)


@pytest.mark.parametrize(
    ("keys", "tables", "cause"),
    [
        ("", OFFLINE + 'operator = "a@example.org"', "belongs under another"),
        ("", '[mail]\nhost = "h"\nsender = "a@example.org"\npassword = "x"', "environment"),
        ("", '[mail]\nhost = "h"', "mail.sender: this key is required"),
        ('operator = "a@example.org, b@example.org"', "", "not one email address"),
        ('site_url = "javascript:alert(1)"', "", "not a web address"),
        ("", '[fhb]\nseason = ["04-31", "07-31"]', "fhb.season"),
        ("", "[fhb.cut_points.7]\nmoderate = 0.4\nhigh = 0.3", "below the high one"),
        ("", "[fhb.cut_points.3]\nmoderate = 0.1\nhigh = 0.3", "horizons are [0, 7]"),
        ("", '[fhb]\nmodel = "nowhere"', "cannot read the model"),
        ("", '[service]\nrun_at = "3 am"', "24-hour clock"),
        ("", '[service]\ntimezone = "Nowhere"', "service.timezone"),
        ("title = unquoted", "", "line 2"),
    ],
)
def test_a_slip_in_the_config_is_explained(office, keys, tables, cause):
    office.configure(keys, tables)
    (problem,) = problems(office)
    assert cause in problem


def test_a_config_saved_by_notepad_reads(office):
    office.config.write_bytes(b'\xef\xbb\xbfsites = "sites.csv"\r\n')
    assert [site.id for site in load_setup(office.config).sites] == ["a"]


def test_a_sites_file_as_people_type_it_reads_as_a_clean_one(office):
    typed = (
        "Our fields\n\nSite ;LAT;Long;Crop;Resistance;Corn residue;Flowering;Station\n"
        "007; 46,92;-96,81;Wheat;moderately resistant;Y;14.06.2019;IEM: far\n;;;;;;;\n"
        "Süd;41;-88;Corn;;;;\n"
    )
    (office.folder / "sites.csv").write_bytes(typed.encode("cp1252"))
    first, second = load_setup(office.config).sites
    assert (first.id, first.latitude, first.crop, first.station.key) == (
        "007",
        46.92,
        "wheat",
        "iem:FAR",
    )
    assert (first.resistance, first.corn_residue) == (Resistance.MR, True)
    assert (str(first.flowering), first.zone.key) == ("2019-06-14", "America/Chicago")
    assert (second.id, second.crop, second.row) == ("Süd", "maize", 6)


def test_a_longitude_that_has_lost_its_sign_is_caught_but_a_real_site_abroad_is_not(office):
    sites = [
        {"site": "a"},
        {"site": "b", "longitude": 89},
        {"site": "c"},
        {"site": "d", "longitude": 116},
    ]
    office.write_sites(*sites)
    (problem,) = problems(office)
    assert problem.startswith("sites.csv, row 3: longitude: 89 is far")
    office.write_sites(sites[0], sites[1] | {"timezone": "Asia/Urumqi"}, *sites[2:])
    assert len(load_setup(office.config).sites) == 4


def test_the_crop_may_name_the_kind_of_wheat(office):
    office.write_sites({"field": "a", "crop": "Spring Wheat"})
    (site,) = load_setup(office.config).sites
    assert (site.id, site.crop, site.wheat_type) == ("a", "wheat", "spring")
    office.write_sites({"site": "a", "crop": "spring wheat", "wheat_type": "winter"})
    assert "but wheat_type is winter" in problems(office)[0]


def test_a_misspelt_column_is_not_ignored(office):
    office.write_sites({"site": "a", "publc": "no"})
    assert "publc" in problems(office)[0]


def test_a_private_site_is_followed_only_by_those_who_name_it(office):
    office.configure('subscribers = "people.csv"')
    office.write_sites({"site": "a", "region": "Lake, North", "public": "no"}, {"site": "b"})
    regions = ["", "lake, north", "A, b"]
    office.write_table(
        "people.csv", [{"email": "P <p@example.org>", "regions": r} for r in regions]
    )
    setup = load_setup(office.config)
    followed = [
        [site.id for site in setup.sites if follows(row, site)] for row in setup.subscribers
    ]
    assert followed == [["b"], ["a"], ["a", "b"]]
    assert {row.email for row in setup.subscribers} == {"p@example.org"}


def test_a_region_is_one_however_its_accents_are_encoded(office):
    composed, decomposed = "Qu\u00e9bec", "Que\u0301bec"
    office.configure('subscribers = "people.csv"\nnotes = "notes.csv"')
    office.write_sites({"site": "a", "region": composed}, {"site": "b", "region": decomposed})
    office.write_table("people.csv", [{"email": "p@example.org", "regions": decomposed}])
    note = {"region": decomposed, "author": "A", "date": "2019-06-01", "text": "Scout."}
    office.write_table("notes.csv", [note])
    setup = load_setup(office.config)
    assert [follows(setup.subscribers[0], site) for site in setup.sites] == [True, True]
    assert [setup.notes[0].region, *(site.region for site in setup.sites)] == [composed] * 3


def test_scouting_counts_must_add_up_and_name_a_site(office):
    office.configure('scouting = "counts.csv"')
    visit = {"site": "a", "date": "2019-06-01", "heads": 50, "flowering": 10}
    office.write_table("counts.csv", [visit | {"flowering": 60}, visit | {"site": "z"}])
    too_many, unknown = problems(office)
    assert "row 2" in too_many and "only 50 were seen" in too_many
    assert "row 3" in unknown and "'z'" in unknown


def test_a_spray_in_the_future_is_named_until_its_day_comes_at_the_site(office):
    office.write_sites(
        {"site": "a", "sprayed": "2019-06-21"}, {"site": "b", "sprayed": "2019-06-20"}
    )
    # It is still the evening of the 20th in Illinois.
    with time_machine.travel(datetime(2019, 6, 21, 2, tzinfo=UTC)):
        assert load_setup(office.config).warnings == [
            "a: the spray of 21 June 2019 is in the future, so it does not count yet"
        ]
    with time_machine.travel(datetime(2019, 6, 21, 8, tzinfo=UTC)):
        assert load_setup(office.config).warnings == []
