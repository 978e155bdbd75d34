import pytest

from tests.office import weather_table


@pytest.mark.slow
def test_the_last_good_reading_has_the_fields_own_date(office):
    # 02:00 UTC is the evening before in Illinois.
    office.write_weather(weather_table()[:"2019-07-06 02:00"])
    office.write_sites({"site": "a", "flowering": "2019-07-09"})
    flat = office.replay("2019-07-10")["a"]
    for disease in ("fhb", "nlb", "tar_spot"):
        assert "last good reading was on 5 July 2019" in flat[f"{disease}_reason"]
