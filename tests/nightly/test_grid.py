import json
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from forecaster.crops import CropField
from forecaster.diseases.kinds import shipped_diseases
from forecaster.diseases.risk import Shortfall
from forecaster.gather.grid_load import load_cells_weather
from forecaster.models.levels import Level
from forecaster.nightly import grid_tiles
from forecaster.nightly.pipeline import run_night
from forecaster.service.status import read_status
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.grid_risk import open_grid_risk, risk_folder
from forecaster.store.runs import RunKind
from forecaster.weather.geometry import LatLon
from forecaster.weather.wetness import WetnessRule
from tests.grid_office import add_grid, add_sites_in_cells, configure, export

pytestmark = pytest.mark.usefixtures("no_surface")

AS_OF = "2019-07-05T08:00Z"
NOW = datetime.fromisoformat(AS_OF)


def stored(office):
    return open_grid_risk(risk_folder(office.data))


def levels_on(office, key, day):
    risk = stored(office)
    layers = risk.layers[key]
    return risk.read(key, layers.usual, layers.column(day)).level.tolist()


def live_night(office, now=NOW):
    setup = load_setup(office.config)
    folder = DataFolder.of(setup.config, office.data)
    return run_night(setup, folder, RunKind.LIVE, now), read_status(setup.config, folder, now)


@pytest.mark.parametrize(
    ("wheat_type", "variants"), [("winter", slice(4)), ("spring", slice(4, 8))]
)
def test_each_cell_has_the_values_of_a_site_with_its_hours(office, wheat_type, variants):
    store, record = add_grid(office)
    hour = record.hours_through(NOW)
    record.discard(["temp_c"], np.s_[1, hour - 50 : hour - 48])
    record.discard(["temp_c", "dew_point_c"], np.s_[2, hour - 90 : hour - 50])
    store.write(record)
    add_sites_in_cells(office, store, record, wheat_type=wheat_type, flowering="2019-07-01")
    feed, risk = office.replay(AS_OF), stored(office)

    assert len({zone.utcoffset(NOW) for zone in store.cells.zones}) == 2
    for n in range(len(store.cells)):
        site = json.loads((office.data / "site" / "sites" / f"c{n}.json").read_bytes())
        table, days, own = site["flowering_grid"], site["infection"]["nlb"], risk.at(n)
        assert table["first_date"] == str(risk.layers["fhb"].first_date)
        for cell, page in (
            (own["fhb"].value[variants, :7], table["probability"]),
            (own["fhb"].level[variants, :7], table["level"]),
            (own["nlb"].value[0], days["index"][days["current"] - 7 : days["current"] + 1]),
        ):
            np.testing.assert_array_equal(cell, np.array(page, float))
        assert Level(own["nlb"].level[0, -1]).label == feed[f"c{n}"]["nlb_level"]
        assert own["nlb"].shortfall[0, -1] == (feed[f"c{n}"]["nlb_level"] != "no_data")
    assert risk.at(2)["nlb"].level[0, -1] == Level.NO_DATA
    assert np.isfinite(risk.at(1)["fhb"].value[:, :7]).all()


def test_a_grid_alone_runs_and_is_counted_and_healthy(office):
    store, record = add_grid(office)
    store.write(record.through(NOW))
    store.write(record.window(NOW.date(), 5), issued=NOW)
    store.use_forecast(NOW)
    outcome, status = live_night(office)

    assert not outcome.faults and status.healthy
    assert sum(outcome.grid.levels["nlb"].values()) == outcome.grid.cells == 9
    assert "no_data" not in outcome.grid.levels["fhb"]
    layers = stored(office).layers["fhb"]
    assert (layers.dates[0], layers.dates[-1]) == (date(2019, 6, 28), date(2019, 7, 9))
    assert min(levels_on(office, "nlb", date(2019, 7, 9))) >= Level.LOW
    assert "9 cells, 0 of them with stale weather" in office.command("status").out


def test_the_terminal_gives_a_line_of_counts_for_each_disease(office):
    store, record = add_grid(office)
    store.write(record)
    out = office.command("run", "--as-of", AS_OF).out
    counts = np.bincount(levels_on(office, "nlb", NOW.date()), minlength=5)
    words = ", ".join(f"{counts[v]} {v.label}" for v in reversed(Level) if counts[v])
    assert f"  northern leaf blight: {words}\n" in out.replace("Northern", "northern")
    assert "Site" not in out


@pytest.mark.parametrize("days_ago", [2, 200])
def test_stale_weather_is_never_low_even_with_a_forecast(office, days_ago):
    store, record = add_grid(office)
    dry = record.with_values(1, dew_point_c=record.temp_c - 15, rain_mm=0 * record.rain_mm)
    store.write(dry.through(NOW - timedelta(days_ago)))
    store.write(dry.window(NOW.date() - timedelta(1), 8), issued=NOW)
    store.use_forecast(NOW)
    outcome, status = live_night(office)

    for key in ("fhb", "nlb"):
        assert outcome.grid.levels[key] == {"no_data": 9}
        assert levels_on(office, key, NOW.date()) == [Level.NO_DATA] * 9
    assert Level.LOW not in stored(office).read("fhb").level
    assert outcome.grid.silent == 9 and not status.healthy


def test_a_cell_is_off_season_by_its_latitude_and_the_layers_date(office):
    store, record = add_grid(office, first_day=date(2019, 2, 1), days=70)
    store.write(record)
    office.replay("2019-04-04T08:00Z")
    north = (store.cells.latitude > 33).tolist()
    assert [v == Level.OFF_SEASON for v in levels_on(office, "fhb", date(2019, 3, 31))] == north
    assert min(levels_on(office, "fhb", date(2019, 4, 1))) >= Level.LOW
    assert "nlb" not in stored(office).layers


def test_in_winter_nothing_is_read_and_the_service_is_healthy(office, monkeypatch):
    add_grid(office)
    monkeypatch.setattr(grid_tiles, "load_cells_weather", None)
    outcome, status = live_night(office, datetime(2019, 12, 20, 8, tzinfo=UTC))
    assert not outcome.faults and status.healthy and not stored(office).layers


@pytest.mark.parametrize("error", [MemoryError(), KeyError(1)])
def test_a_grid_that_fails_stops_neither_the_sites_nor_their_mail(office, monkeypatch, error):
    store, record = add_grid(office, LatLon(np.array([41.0]), np.array([-88.0])))
    store.write(record)
    damp = record.with_values(
        1, dew_point_c=np.minimum(record.dew_point_c + 5, record.temp_c - 0.3)
    )
    add_sites_in_cells(office, store, damp, flowering="2019-07-03", resistance="VS")
    office.write_table("people.csv", [{"email": "a@example.org", "level": "moderate"}])
    configure(office, 'subscribers = "people.csv"', sites=True)

    def fail(*_):
        raise error

    monkeypatch.setattr(grid_tiles, "load_cells_weather", fail)
    outcome = office.command("run", "--as-of", AS_OF)
    assert outcome.code == 1 and "The grid could not be scored" in outcome.err
    assert office.feed()["c0"]["fhb_level"] == "high"
    assert [message["To"] for message in office.mail()] == ["a@example.org"]
    assert stored(office) is None


@pytest.mark.slow
def test_tiles_in_parts_give_what_whole_tiles_give(office, monkeypatch):
    store, record = add_grid(office)
    store.write(record)
    office.replay(AS_OF)
    whole = stored(office)
    monkeypatch.setattr(grid_tiles, "TILE_CELLS", 4)
    monkeypatch.setattr(grid_tiles, "_MOST_CELL_DAYS", 100)
    office.replay(AS_OF)
    for key in whole.layers:
        np.testing.assert_array_equal(stored(office).read(key).codes, whole.read(key).codes)


@pytest.mark.slow
def test_a_backfill_keeps_each_days_value_as_risk_gives_it_and_leaves_the_night(office):
    store, record = add_grid(office)
    store.write(record)
    office.replay(AS_OF)
    for first, last in (("06-18", "06-19"), ("06-16", "06-25"), ("05-20", "05-21")):
        outcome = office.command("backfill", "--from", f"2019-{first}", "--to", f"2019-{last}")
        assert outcome.code == 0 and "Stored 9 cells" in outcome.out
    assert len(list((office.data / "grid-risk").iterdir())) == 3
    assert stored(office).run.as_of == NOW

    add_sites_in_cells(office, store, record)
    place = {"latitude": store.cells.latitude[0], "longitude": store.cells.longitude[0]}
    for key in ("fhb", "nlb"):
        found = export(office, key, "--from", "2019-06-17", "--to", "2019-06-25").sel(place)
        arguments = "--disease", key, "--timezone", "America/Chicago"
        rows = [
            r.split(",")
            for r in office.cli("risk", office.folder / "0.csv", *arguments).out.split()
        ]
        wanted = [float(row[1]) for row in rows if "2019-06-17" <= row[0] <= "2019-06-25"]
        assert found.value.values.tolist() == wanted


@pytest.mark.parametrize("forecast_days", [0, pytest.param(4, marks=pytest.mark.slow)])
def test_every_daily_disease_has_today_what_an_undated_site_has(office, forecast_days):
    """The sites are scored on all the weather, and the cells on only the days that they ask for."""
    store, record = add_grid(office, days=125)
    now = datetime(2019, 7, 25, 8, tzinfo=UTC)
    damp = np.linspace(-1, 5, record.stations)[:, None]
    record = record.with_values(1, dew_point_c=np.minimum(record.dew_point_c + damp, record.temp_c))
    store.write(record.through(now))
    if forecast_days:
        store.write(record.window(now.date(), forecast_days), issued=now)
        store.use_forecast(now)
    configure(office, diseases=[d.about.key for d in shipped_diseases(WetnessRule())])
    live_night(office, now)

    setup, cells, risk = load_setup(office.config), store.cells, stored(office)
    weather = load_cells_weather(store, slice(None), record.first_day, now, 10)
    assert len(risk.layers) == len(setup.diseases) > 10
    for disease in setup.diseases[1:]:
        places = zip(
            cells.latitude.tolist(), cells.longitude.tolist(), cells.zone_number, strict=True
        )
        fields = [
            (CropField(latitude=y, longitude=x, zone=cells.zones[z], crop=disease.about.crop), row)
            for row, (y, x, z) in enumerate(places)
        ]
        sites = disease.assessor(fields)(weather, now, False).risks
        key = disease.about.key
        today = risk.read(key, 0, risk.layers[key].column(now.date()))
        assert today.level.tolist() == [site.level for site in sites], key
        np.testing.assert_array_equal(today.value, np.array([s.value for s in sites], float))
        caveats = [Shortfall(code).caveats for code in today.shortfall.tolist()]
        assert caveats == [s.caveats[: len(s.caveats) - len(s.place_caveats)] for s in sites], key
        assert today.level.max() >= Level.LOW


@pytest.mark.slow
def test_a_disease_stays_in_its_region_unless_the_office_names_it(office):
    border = LatLon(np.array([32.0, 27.0]), np.array([-102.0]))
    store, record = add_grid(office, border)
    store.write(record)
    assert [store.cells.countries[zone] for zone in store.cells.zone_number] == ["US", "MX"]
    for diseases, abroad in ((None, False), (["tar_spot"], True)):
        configure(office, diseases=diseases)
        office.replay("2019-07-15T08:00Z")
        found = levels_on(office, "tar_spot", date(2019, 7, 14))
        assert [level != Level.OFF_SEASON for level in found] == [True, abroad]
        assert (
            export(office, "tar_spot", "--set=planting=2019-05-01").level.any("time").sum()
            == 1 + abroad
        )


@pytest.mark.slow
def test_the_operator_hears_once_that_the_grids_weather_has_stopped(office):
    store, record = add_grid(office)
    store.write(record.through(NOW))
    configure(office, 'operator = "op@example.org"')
    for night, mails in ((0, 0), (2, 1), (3, 1)):
        live_night(office, NOW + timedelta(night))
        assert len(office.mail()) == mails
    assert "9 of the grid's 9 cells have no weather" in office.mail()[0].get_body().get_content()
