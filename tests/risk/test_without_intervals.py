from datetime import date, timedelta
from itertools import cycle, product
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from forecaster.crops import CropField, Resistance, WheatType
from forecaster.diseases.kinds import shipped_diseases
from forecaster.models import daily
from forecaster.weather.humidity import relative_humidity_from_dew_point
from forecaster.weather.record import Origin, start_of
from forecaster.weather.simulation import simulate
from forecaster.weather.station import Station, StationWeather
from forecaster.weather.wetness import WetnessRule

FIRST, PLACES, DAYS = date(2027, 5, 1), 140, 50


@pytest.mark.parametrize("key", ["fhb", "nlb"])
def test_many_places_without_intervals_get_what_each_gets_alone_with_them(key, monkeypatch):
    monkeypatch.setattr(daily, "_BLOCK_HOURS", 130 * DAYS * 24)
    record = simulate(np.linspace(35, 47, PLACES), np.full(PLACES, -88.0), FIRST, DAYS, seed=1)
    rh = relative_humidity_from_dew_point(record.temp_c, record.dew_point_c)
    record = record.with_values(Origin.OBSERVED, rh_pct=rh)
    record.discard(["temp_c"], np.s_[::3, 900:912])
    zones = map(ZoneInfo, ["America/Chicago", "Asia/Kolkata"])
    kinds = cycle(product(zones, WheatType, Resistance, [False, True]))
    fields = [
        CropField(latitude=40, longitude=-88, zone=z, wheat_type=w, resistance=r, corn_residue=c)
        for (z, w, r, c), _ in zip(kinds, range(PLACES), strict=False)
    ]
    weather = StationWeather((Station("", ""),) * PLACES, record, {})
    disease = next(d for d in shipped_diseases(WetnessRule()) if d.about.key == key)
    period = FIRST, DAYS, start_of(FIRST + timedelta(DAYS))

    together = disease.daily_risk(weather, fields, *period, interval=False)
    assert len(np.unique(together.level)) == 4
    for row in range(0, PLACES, 23):
        alone = disease.daily_risk(weather.select([row]), [fields[row]], *period)
        np.testing.assert_array_equal(together.value[row], alone.value[0])
        np.testing.assert_array_equal(together.level[row], alone.level[0])
