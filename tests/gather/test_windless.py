"""A store from before wind was kept gets it for the sites that need it, once."""

from datetime import timedelta

from forecaster.store.weather import add_hours, load_hours, remove_hours_after
from tests.gather.region import FARGO, NOW, ago


def test_days_stored_without_wind_are_fetched_again_for_white_mold(region, feeds, time_machine):
    region.configure('forecast = "none"\nfallback = "none"')
    first = ago(90).date()
    region.gather(first_day=first + timedelta(38))
    with region.folder.writing() as engine, engine.begin() as connection:
        windless = load_hours(connection, ["iem:FAR"], first, 91, ["temp_c", "dew_point_c"])
        remove_hours_after(connection, ["iem:FAR"], ago(400))
        add_hours(connection, {"iem:FAR": windless})
    assert not region.stored("iem:FAR").has("wind_ms")

    time_machine.move_to(NOW)
    region.office.write_sites({"site": "a", "crop": "soybean", "station": "iem:FAR"} | FARGO)
    assert region.office.command("run").code == 0
    assert region.office.feed()["a"]["white_mold_probability"] is not None
    region.office.command("run")
    *_, again, usual = (request.query["sts"][0] for request in region.downloads())
    assert again < "2024-05-20" < "2024-06-10" < usual
