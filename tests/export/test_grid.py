import shutil
import subprocess
from datetime import UTC, date, datetime

import numpy as np
import pyproj
import pytest

from forecaster.models.levels import Level
from forecaster.nightly import grid_answer
from forecaster.nightly.pipeline import run_night
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.grid_risk import open_grid_risk, risk_folder
from forecaster.store.runs import RunKind
from forecaster.weather.geometry import NOAA_GRID, Curvilinear, LatLon
from tests.grid_office import add_grid, add_sites_in_cells, configure, export

pytestmark = pytest.mark.usefixtures("no_surface")

AS_OF, DAY = "2019-07-05T08:00Z", "2019-07-01"
ROW, COLUMN = np.mgrid[:3, :4]
GRIDS = {
    "lambert": (NOAA_GRID, (-97.0, 46.8, -96.8, 46.95)),
    "north first": (LatLon(np.arange(45, 41, -0.5), np.arange(-90, -85, 0.5)), None),
    "across the seam": (LatLon(np.arange(50.0, 54), np.arange(0.0, 360)), (-3, 50, 2, 53)),
    "east to 360": (LatLon(np.arange(41.0, 44), np.arange(265.0, 269)), None),
    "rotated": (Curvilinear(40 + ROW / 2 + COLUMN / 9, -95 + COLUMN / 2 - ROW / 9), None),
}


def scored(office, *grid, **where):
    store, record = add_grid(office, *grid, first_day=date(2019, 5, 20), days=50, **where)
    store.write(record)
    office.replay(AS_OF)
    return store, record


def stored_values(office, variant=1):
    return open_grid_risk(risk_folder(office.data)).read("fhb", variant, 3).value


@pytest.mark.parametrize("name", GRIDS)
def test_each_value_lies_at_its_cells_coordinates_and_nothing_elsewhere(office, name):
    geometry, bounds = GRIDS[name]
    cells = scored(office, geometry, bounds=bounds)[0].cells
    found = export(office, "fhb").sel(time=DAY)
    table = found[["value", "level"]].to_dataframe().reset_index()
    number = cells.index_at(table.latitude, table.longitude)
    assert sorted(number[number >= 0]) == list(range(len(cells)))
    wanted = np.where(number >= 0, stored_values(office)[number], np.nan)
    np.testing.assert_array_equal(table.value, wanted)
    assert ((table.level == Level.OFF_SEASON) == (number < 0)).all()
    assert found.level.dtype == np.int8 and found.value.size < 3 * len(cells)
    assert "SIMULATED" in found.attrs["weather"]


@pytest.mark.slow
def test_proj_takes_the_lambert_axes_to_the_files_latitudes_and_longitudes(office):
    scored(office, NOAA_GRID, bounds=GRIDS["lambert"][1])
    found = export(office, "nlb")
    projection = pyproj.Proj(pyproj.CRS.from_cf(found.crs.attrs))
    east, north = projection(*np.meshgrid(found.x, found.y), inverse=True)
    np.testing.assert_allclose([east, north], [found.longitude, found.latitude], atol=1e-7)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("gdallocationinfo"), reason="GDAL is not installed")
@pytest.mark.parametrize("name", [name for name in GRIDS if name != "rotated"])
def test_gdal_finds_each_value_at_its_place(office, name):
    geometry, bounds = GRIDS[name]
    cells = scored(office, geometry, bounds=bounds)[0].cells
    export(office, "fhb")
    places = "".join(f"{x} {y}\n" for x, y in zip(cells.longitude, cells.latitude, strict=True))
    layer = f"NETCDF:{office.folder / 'out.nc'}:value"
    command = ["gdallocationinfo", "-wgs84", "-valonly", "-b", "4", layer]
    found = subprocess.run(command, input=places, text=True, capture_output=True, check=True)
    np.testing.assert_allclose(np.array(found.stdout.split(), float), stored_values(office))


def test_a_stored_variant_is_read_and_scoring_it_afresh_gives_the_same(office, monkeypatch):
    scored(office)
    stated = "--set", "wheat_type=spring", "--set", "resistance=MS"
    afresh = export(office, "fhb", *stated, "--set", "corn_residue=no")
    monkeypatch.setattr(grid_answer, "score_tiles", None)
    read = export(office, "fhb", *stated)
    assert read.value.equals(afresh.value) and read.level.equals(afresh.level)
    for settings, variant in (((), 1), (stated[:2], 5), (stated[2:], 2)):
        values = export(office, "fhb", *settings).value.sel(time=DAY)
        np.testing.assert_array_equal(values.values.ravel(), stored_values(office, variant))


@pytest.mark.slow
def test_a_field_that_no_layer_has_gets_what_such_a_site_gets(office):
    store, record = add_grid(office)
    store.write(record)
    stated = {"corn_residue": "yes", "flowering": "2019-06-20", "resistance": "VS"}
    add_sites_in_cells(office, store, record, **stated)
    wanted = [site["fhb_probability"] for _, site in sorted(office.replay(AS_OF).items())]
    found = export(office, "fhb", *(f"--set={name}={value}" for name, value in stated.items()))
    assert found.time.dt.date.values.tolist() == [date(2019, 6, 20)]
    assert found.value.values.ravel().tolist() == wanted

    setup = load_setup(office.config)
    some = np.array([7, 2])
    answer = grid_answer.risk_in_cells(setup.config, office.data, setup.diseases[0], stated, some)
    assert answer.risks.value.tolist() == [[wanted[7], wanted[2]]]


@pytest.mark.slow
def test_a_planting_date_decides_the_season(office):
    scored(office)
    early, late = (export(office, "nlb", f"--set=planting=2019-{d}") for d in ("05-01", "07-01"))
    assert early.value.equals(export(office, "nlb").value)
    assert (late.level == Level.OFF_SEASON).all()


def test_what_cannot_be_exported_is_refused_and_the_file_stays(office):
    out = office.folder / "out.nc"
    out.write_text("earlier")
    usual = "grid", "--disease", "fhb", "--out", out
    assert "no [grid]" in office.command("export", *usual).err
    add_grid(office)
    assert "has `forecaster run` run?" in office.command("export", *usual).err
    scored(office)
    for arguments, words in (
        (("grid", "--out", out), "--disease: give one of fhb"),
        (("grid", "--disease", "fhb"), "ends in .nc"),
        ((*usual, "--set", "latitude=3"), "each cell of the grid has its own"),
        ((*usual, "--set", "resistance=tough"), "resistance"),
        ((*usual, "--set", "flowering=1990-06-01"), "not of the season"),
        ((*usual, "--from", "2018-06-01", "--to", "2018-06-09"), "2019-06-28 to 2019-07-05"),
        (("risk", "--disease", "fhb"), "only for `export grid`"),
    ):
        outcome = office.command("export", *arguments)
        assert (outcome.code, words in outcome.err) == (2, True), outcome.err
    assert out.read_text() == "earlier"


@pytest.mark.slow
def test_a_season_of_degree_days_follows_each_cells_warmth_as_at_a_site(office):
    store, record = add_grid(office)
    store.write(record)
    add_sites_in_cells(office, store, record, crop="maize", planting="2019-06-01")
    configure(office, sites=True, diseases=["tar_spot"])
    sites = [site for _, site in sorted(office.replay(AS_OF).items())]
    found = export(office, "tar_spot", "--set", "planting=2019-06-01").isel(time=-1)
    levels = [Level(code).label for code in found.level.values.ravel().tolist()]
    assert levels == [site["tar_spot_level"] for site in sites]
    assert 0 < levels.count("off_season") < len(levels)
    wanted = np.array([site["tar_spot_probability"] for site in sites], float)
    np.testing.assert_array_equal(found.value.values.ravel(), wanted)


@pytest.mark.slow
def test_backfills_are_joined_and_own_up_to_hindsight_and_to_weather_that_ran_out(office):
    store, record = add_grid(office)
    store.write(record.through(datetime(2019, 6, 21, tzinfo=UTC)))
    for first, last in (("06-05", "06-07"), ("06-08", "06-20")):
        office.command("backfill", "--from", f"2019-{first}", "--to", f"2019-{last}")
    found = export(office, "fhb", "--from", "2019-06-06", "--to", "2019-06-20")
    assert found.time.dt.day.values.tolist() == list(range(6, 21))
    assert found.value[:2].equals(export(office, "fhb", "--to", "2019-06-07").value[1:])
    assert "nine days" in found.attrs["hindsight"] and "Rain" not in found.attrs["comment"]
    scored_last = found.level[-1] > Level.NO_DATA
    assert scored_last.any() and (found.weather_missing[-1] == scored_last).all()
    assert not found.weather_missing[:5].any()
    options = "--disease", "fhb", "--out", office.folder / "out.nc", "--from", "2019-06-01"
    outcome = office.command("export", "grid", *options)
    assert outcome.code == 2 and "lacks 2019-06-01 to 2019-06-04" in outcome.err


@pytest.mark.slow
def test_an_export_says_that_it_is_old_and_that_rain_is_unknown(office):
    store, record = add_grid(office)
    record.rain_mm[:] = np.nan
    store.write(record)
    setup = load_setup(office.config)
    then = datetime(2019, 7, 5, 8, tzinfo=UTC)
    run_night(setup, DataFolder.of(setup.config, office.data), RunKind.LIVE, then)
    assert "Rain is unknown" in export(office, "nlb").attrs["comment"]
    assert "Rain" not in export(office, "fhb").attrs["comment"]
    command = "export", "grid", "--disease", "fhb", "--out", office.folder / "out.nc"
    assert "out of date" in office.command(*command).err


@pytest.mark.slow
def test_without_a_live_run_the_export_finds_the_replay(office):
    office.data = office.folder / "var" / "replay"
    scored(office)
    options = "--config", office.config, "--disease", "fhb", "--out", office.folder / "out.nc"
    outcome = office.cli("export", "grid", *options)
    assert outcome.code == 0 and "this is the replay in" in outcome.err
    assert "out of date" not in outcome.err
