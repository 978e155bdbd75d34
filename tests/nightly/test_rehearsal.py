import pytest

from forecaster.nightly import rehearsal
from tests.grid_office import add_grid, configure


@pytest.fixture
def on_grid(office, no_surface, time_machine):
    time_machine.move_to("2019-07-05T08:00Z")
    store, record = add_grid(office)
    store.write(record)
    field = {"crop": "wheat", "wheat_type": "spring", "resistance": "VS", "flowering": "2019-07-04"}
    office.write_sites({"site": "a", "station": "grid", "latitude": 42, **field})
    office.write_table("people.csv", [{"email": "ann@example.org", "level": "moderate"}])
    configure(office, 'subscribers = "people.csv"', sites=True)
    return office


def preview(office):
    return office.cli("mail", "preview", "--config", office.config, "--data-dir", office.data)


def stored(office):
    return {path: path.read_bytes() for path in office.data.rglob("*") if path.is_file()}


def test_a_site_on_the_grid_is_previewed_as_it_will_be_mailed(on_grid):
    before = stored(on_grid)
    shown = preview(on_grid).out
    assert stored(on_grid) == before
    on_grid.command("run")
    (message,) = on_grid.mail()
    assert "% chance" in (text := message.get_body("plain").get_content())
    assert " ".join(text.split()) in " ".join(shown.split())


def test_a_grid_too_large_to_copy_is_said_to_be_left_out(on_grid, monkeypatch):
    monkeypatch.setattr(rehearsal, "MOST_GRID_BYTES", 0)
    monkeypatch.setattr("forecaster.nightly.grid.open_grid", pytest.fail)
    assert "The grid is left out, as its weather is too large" in preview(on_grid).err
