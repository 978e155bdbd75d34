import re
from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

from forecaster.models.levels import Level
from forecaster.places.place import Box
from forecaster.publish.bulletin.canvas import View, shaded
from forecaster.weather.geometry import LatLon
from tests.grid_office import add_grid
from tests.publish.bulletin.conftest import MONDAY, SITES


def test_the_bulletin_gives_each_public_field_its_due(newsroom):
    note = {"date": "2019-06-09", "text": "Scout <b>now</b>.", "region": "Cass"}
    newsroom.write_notes(note, note | {"text": "Gate code 12.", "region": "Hidden Farm"})
    newsroom.subscribe({"email": "a@example.org", "level": "none"})
    newsroom.night()
    text = newsroom.bulletin()
    assert "blight: 2 sites high, 1 low, 1 no data, 2 sprayed or too late" in text
    assert "- ND: 2 high\n" in text
    assert "- MN: 1 low, 1 no data, 2 sprayed or too late\n" in text
    assert re.search(r"- open \(ND; Cass\): high.* Last day to spray: Friday 14 June", text)
    assert "- soon (ND; Traill): flowering on Wednesday 12 June; high" in text
    assert "no run from then to compare with" in text
    assert "Pathology, 9 June, for Cass\nScout <b>now</b>." in text

    folder = newsroom.office.data / "bulletin"
    html = (folder / "bulletin.html").read_text()
    assert (folder / "bulletin.txt").read_text() == text
    assert "Scout &lt;b&gt;now" in html
    assert not re.search(r"<style|<div|class=|flex|float|position:|data:image", html)
    assert not re.search("secret|Hidden|Gate code|treated|past|Old news", text + html)
    assert Image.open(folder / "bulletin.png").width == 1200
    assert not newsroom.office.mail()


@pytest.mark.slow
def test_it_can_be_limited_to_regions_and_speaks_for_no_others(newsroom):
    newsroom.night()
    text = newsroom.bulletin("--region", "cass")
    assert "weekly bulletin for Cass" in text
    assert re.findall(r"^- (\w+): \d", text, re.MULTILINE) == ["Cass"]
    for name, hint in (("Trail", "; did you mean Traill?"), ("Hidden Farm", "")):
        outcome = newsroom.office.command("bulletin", "--region", name)
        assert (outcome.code, outcome.err) == (
            (2, f"--region: {name!r} is no public site's region{hint}\n")
        )


@pytest.mark.slow
def test_a_site_made_private_since_the_run_leaves_no_trace(newsroom):
    newsroom.night()
    newsroom.write_sites(*SITES[:-2], SITES[-2] | {"public": "no"})
    picture = newsroom.office.data / "bulletin" / "bulletin.png"
    hidden = newsroom.bulletin(), picture.read_bytes()
    newsroom.write_sites(*SITES[:-2])
    assert hidden == (newsroom.bulletin(), picture.read_bytes())
    assert "1 sprayed or too late" in hidden[0]


@pytest.mark.slow
def test_changes_are_from_a_week_before_and_lost_weather_is_no_fall(newsroom):
    newsroom.write_sites(SITES[0] | {"resistance": "MR", "station": "file:dry.csv"}, *SITES[2:])
    newsroom.night(-8)
    newsroom.write_sites(*SITES)
    newsroom.night()
    text = newsroom.bulletin()
    assert (
        "Higher at 1 site, data lost at 1 site, unchanged at 1 site, no result from then at 1 site."
    ) in text
    assert "- open (ND; Cass): low to high" in text
    assert "- dark (MN): high to no data" in text


@pytest.mark.slow
def test_an_old_run_says_so_and_offers_no_window_that_has_closed(newsroom):
    newsroom.night()
    newsroom.move_to(5)
    text = newsroom.bulletin()
    assert text.startswith("*** These levels are out of date: the last run was on 10 June 2019.")
    assert "Friday 14 June" not in text
    assert "Last day to spray: Tuesday 18 June" in text


@pytest.mark.slow
def test_a_simulated_replay_says_both(newsroom):
    newsroom.configure(keys="simulated = true")
    newsroom.move_to(0)
    newsroom.office.replay("2019-06-09")
    text = newsroom.bulletin()
    assert re.findall(r"\*\*\* .*(simulated|replay|out of date)", text) == ["simulated", "replay"]


def test_without_a_run_it_says_what_to_do(office):
    office.write_sites({"site": "a"})
    outcome = office.command("bulletin")
    assert outcome.code == 2
    assert "has `forecaster run` run?" in outcome.err


@pytest.mark.slow
def test_it_stays_short_with_hundreds_of_regions(newsroom):
    newsroom.write_sites(
        *(
            SITES[n % 5]
            | {"site": f"s{n}", "region": f"County {n % 301}", "latitude": 40 + n / 400}
            for n in range(900)
        )
    )
    newsroom.night()
    text = newsroom.bulletin()
    assert "360 sites high, 180 low, 180 no data, 180 sprayed or too late" in text
    assert "286 more regions" in text
    assert len(text.splitlines()) < 70


@pytest.mark.slow
def test_a_grid_with_no_sites_is_told_by_county_and_drawn(office):
    store, record = add_grid(office, LatLon(np.array([42.5, 42.0]), np.array([-92.0, -91.5])))
    store.write(record)
    office.command("run", "--as-of", (MONDAY + timedelta(14)).date())
    outcome = office.command("bulletin", "--region", "Iowa", "--disease", "fhb")
    assert outcome.code == 0, outcome.err
    assert re.findall(r"^- (\w+): \d", outcome.out, re.MULTILINE) == ["IA"]
    assert "for wheat flowering on" in outcome.out
    colours = np.asarray(Image.open(office.data / "bulletin" / "bulletin.png").convert("RGB"))
    assert np.ptp(colours[300:600, 500:700], axis=2).mean() > 15


def test_the_shades_differ_without_colour():
    grey = {
        level: np.asarray(shaded(Image.new("L", (56, 56), level)).convert("L"))
        for level in list(Level)[1:]
    }
    patterned = [level for level, pixels in grey.items() if np.ptp(pixels) > 80]
    assert patterned == [Level.NO_DATA, Level.MODERATE]
    assert grey[Level.LOW].mean() - grey[Level.HIGH].mean() > 80


def test_a_view_may_cross_the_date_line():
    view = View.around(Box(176, -40, 184, -36), 600)
    (west, _), (middle, _), (east, _) = view.pixels([(-38, 177), (-38, 180), (-38, -177)])
    assert 0 < west < middle < east < 600
    assert middle == pytest.approx(300)


@pytest.mark.slow
def test_counties_do_not_crowd_out_a_state(newsroom):
    counties = (SITES[0] | {"site": f"s{n}", "region": f"ND; County {n}"} for n in range(20))
    newsroom.write_sites(*counties, SITES[2])
    newsroom.night()
    rows = re.findall(r"^- ([\w ]+): (\d+ \w+)$", newsroom.bulletin(), re.MULTILINE)
    assert rows[:3] == [("ND", "20 high"), ("MN", "1 low"), ("County 0", "1 high")]
