import csv
import errno
import json
from pathlib import Path

import numpy as np
import pytest

from forecaster.diseases.kinds import shipped_diseases
from forecaster.models.levels import Level
from forecaster.publish.surface.areas import Areas
from forecaster.publish.withdrawal import withdraw
from forecaster.store.grid_codes import CellRisks
from forecaster.weather.wetness import WetnessRule
from tests.grid_office import add_grid
from tests.publish.surface.painted import (
    TODAY,
    USUAL,
    content,
    lattice,
    publish,
    red_river,
    speckled,
    unpacked,
)

ABOUTS = {disease.about.key: disease.about for disease in shipped_diseases(WetnessRule())}
CAVEATS = [], ["no forecast"], ["weather missing"], ["no forecast", "weather missing"]


def table(site, name="counties.csv"):
    with (site / "surface" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("key", "variants", "top"), [("fhb", 8, 1), ("nlb", 1, 40)])
def test_a_tap_holds_each_cells_level_and_its_value_as_a_site_writes_it(office, key, variants, top):
    cells, about = red_river(), ABOUTS[key]
    values = speckled(cells, range(variants), top)
    values[..., ::7] = np.nan
    caveat = np.arange(len(cells)) % 4
    site, stored = publish(office, cells, {key: values}, shortfall=caveat)
    readings = content(site, f"surface/{key}.readings.js")["readings"]
    seen = set()
    for square in content(site, "overview.js")["surface"]["squares"]["numbers"]:
        centres = content(site, f"surface/cells.{square}.js")
        own = cells.index_at(*(np.cumsum(centres[n]) / centres["scale"] for n in ("north", "east")))
        seen |= set(own)
        risks = stored.read(key, cells=own)
        packed = content(site, f"surface/{key}.square.{square}.js")["readings"]
        numbers = unpacked(packed, risks.codes.size)
        arrays = numbers, risks.level.ravel(), risks.value.ravel(), risks.shortfall.ravel()
        for number, level, value, shortfall in zip(*(a[::5].tolist() for a in arrays), strict=True):
            texts = {about.measure.shown(value, scale.cut_points) for scale in about.scales}
            said_level, text, _, caveats = readings[number]
            assert (said_level, caveats) == (level, CAVEATS[shortfall])
            assert text in (texts if level > Level.NO_DATA else {""})
    assert seen == set(range(len(cells)))


def test_a_value_just_under_a_cut_point_is_not_rounded_up_to_it(office):
    cells, cuts = lattice(-97, 47, -97, 47, 0.1), ABOUTS["nlb"].scales[0].cut_points
    site, _ = publish(office, cells, {"nlb": np.full((1, 3, 1), cuts.high - 0.003)})
    ((level, text, _, _),) = content(site, "surface/nlb.readings.js")["readings"]
    assert level == Level.MODERATE and float(text) == pytest.approx(cuts.high - 0.01)


def test_a_county_has_its_worst_cell_and_is_never_low_while_any_of_it_is_unknown(office):
    cells = red_river()
    values = np.full((8, 3, len(cells)), 0.01)
    casselton, hawley = cells.index_at([46.90, 46.88], [-97.21, -96.32])
    values[USUAL, TODAY, casselton], values[USUAL, TODAY, hawley] = 0.8123, np.nan
    site, _ = publish(office, cells, {"fhb": values})
    rows = {(r["name"], r["wheat_type"], r["resistance"]): r for r in table(site)}
    cass, clay = rows["Cass County", "winter", "S"], rows["Clay County", "winter", "S"]
    assert (cass["fips"], cass["date"], cass["level"]) == ("38017", "2019-06-20", "high")
    assert (cass["value"], cass["high_pct"], cass["low_pct"]) == ("0.8123", "1", "99")
    # The Census gives Cass County 4,580 square km. Here a cell is 2.35 km across.
    # Its border of 290 km adds half a cell all round.
    assert int(cass["cells"]) * 2.35**2 == pytest.approx(4580 + 290 * 2.35 / 2, rel=0.03)
    assert (clay["level"], clay["value"], clay["no_data_pct"]) == ("no_data", "", "1")
    assert rows["Cass County", "spring", "S"]["low_pct"] == "100"
    assert table(site, "fhb.2019-06-20.csv") == table(site)
    assert {row["level"] for row in table(site, "fhb.2019-06-21.csv")} == {"low"}


def test_a_county_that_is_cut_says_so_and_a_mere_strip_is_left_out(office):
    cells = lattice(-97.7, 46.6, -96.6, 47.25, 0.02)
    site, _ = publish(office, cells, {"nlb": speckled(cells, [{}])})
    assert [row["name"] for row in table(site)] == ["Clay County (part)", "Cass County"]


def test_a_county_that_is_smaller_than_a_cell_still_has_a_row(office):
    cells = lattice(-79, 37, -78, 39, 1.0)
    site, _ = publish(office, cells, {"nlb": speckled(cells, [{}])})
    assert "51540" in {row["fips"] for row in table(site)}


def test_abroad_the_table_lists_towns_and_the_model_claims_no_us_record(office):
    cells = lattice(-7.5, 52.5, -6.5, 53, 0.1)
    site, _ = publish(office, cells, {"fhb": speckled(cells)})
    carlow = next(row for row in table(site) if row["name"] == "Carlow")
    assert (carlow["region"], carlow["caveats"]) == ("Leinster", "model untested here")
    card = json.dumps(content(site, "overview.js")["diseases"][0]["card"])
    assert "no track record" in card and "Trials that had an epidemic" not in card


def test_the_search_knows_the_towns_of_the_grid_alone(office):
    cells = red_river()
    site, _ = publish(office, cells, {})
    names = content(site, "assets/towns.js")["name"]
    assert names[0] == "Fargo" and {"Casselton", "Cass County"} <= set(names)
    assert "Grand Forks" not in names


def test_a_grid_with_no_sites_keeps_the_notes_for_everywhere(office):
    office.write_table("notes.csv", [{"author": "Desk", "date": "2019-06-19", "text": "Scout"}])
    cells = red_river()
    site, _ = publish(office, cells, {"fhb": speckled(cells)}, keys='notes = "notes.csv"')
    towns = content(site, "assets/towns.js")
    withdraw(site, ["gone"])
    assert [note["text"] for note in content(site, "overview.js")["notes"]] == ["Scout"]
    assert content(site, "assets/towns.js") == towns


def test_the_map_opens_on_the_latest_flowering_date_that_the_weather_reaches(office):
    cells = red_river()
    values = {"fhb": speckled(cells), "nlb": speckled(cells, [{}])}
    for own in values.values():
        own[:, TODAY:] = np.nan
    site, _ = publish(office, cells, values)
    shown = {(row["disease"], row["date"], row["level"] == "no_data") for row in table(site)}
    assert shown == {("fhb", "2019-06-19", False), ("nlb", "2019-06-20", True)}


def test_a_full_disk_leaves_the_old_surface_as_it_was(office, monkeypatch):
    def files():
        return {path: path.read_bytes() for path in site.glob("*/*") if path.is_file()}

    cells = red_river()
    site, _ = publish(office, cells, {"fhb": speckled(cells)})
    before, write = files(), Path.write_bytes

    def write_until_full(path, data):
        if path.match("fhb.2019-06-20.3.*.png"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(OSError, match="No space left"):
        publish(office, cells, {"fhb": speckled(cells, top=0.1)})
    assert files() == before
    assert not list(site.glob(".staging/surface/*"))


def test_without_a_grid_the_towns_are_those_around_public_sites_alone(office):
    office.write_weather()
    office.write_sites(
        {"site": "fargo", "latitude": 46.9, "longitude": -96.8},
        {"site": "urbana", "latitude": 40.1, "longitude": -88.2},
        {"site": "ames", "latitude": 42.0, "longitude": -93.6, "public": "no"},
    )
    office.replay("2019-06-20")
    site = office.data / "site"

    def known():
        return {"Casselton", "Champaign", "Ames"} & set(content(site, "assets/towns.js")["name"])

    assert known() == {"Casselton", "Champaign"}
    withdraw(site, ["urbana"])
    assert known() == {"Casselton"}


@pytest.mark.slow
def test_a_night_with_a_grid_and_no_sites_publishes_its_surface_or_says_that_it_could_not(
    office, monkeypatch
):
    store, record = add_grid(office)
    store.write(record)
    site = office.data / "site"
    assert office.replay("2019-06-20") == {}
    assert {"fhb", "nlb"} <= set(content(site, "overview.js")["surface"]["diseases"])
    assert "shading is missing" not in (site / "index.html").read_text("utf-8")

    monkeypatch.setattr("forecaster.publish.surface.raster.Raster.png", lambda *_: 1 / 0)
    assert office.command("run", "--as-of", "2019-06-21").code == 1
    assert "shading is missing" in (site / "index.html").read_text("utf-8")
    assert not list(site.glob("surface/*"))


def test_a_county_has_every_cell_that_overlaps_it_by_its_share_of_the_area():
    # Cass County runs from 97.70 to about 96.82 west, so a fifth of it is east of 97.
    cells = lattice(-98.5, 45.9, -95.5, 47.9, 1.0)
    levels = np.where(cells.longitude > -97, Level.HIGH, Level.LOW).astype(np.uint8)
    areas = Areas(cells, [], ["ND"])
    assert {area.region for area in areas.listed} == {"ND"}
    cass = [area.fips for area in areas.listed].index("38017")
    risks = CellRisks.of(ABOUTS["fhb"].measure, levels / 10, levels)
    summary = areas.summary(risks.codes, levels)
    assert (summary.worst.level[cass], areas.sizes[cass]) == (Level.HIGH, 2)
    assert summary.percents[[Level.HIGH, Level.LOW], cass] == pytest.approx([20, 80], abs=3)
