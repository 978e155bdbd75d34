"""Made-up hours whose scores can be worked out by hand."""

from datetime import UTC, date, datetime, time

import numpy as np
import pandas as pd

import forecaster
from forecaster.crops import CropField
from forecaster.diseases.kinds import SHIPPED_FILES
from forecaster.interface.catalogue import find_disease
from forecaster.interface.frames import frame_as_record
from forecaster.interface.preparing import for_the_models
from forecaster.weather.station import Station, StationWeather

FIRST = "2019-05-01"


def nights(humid_hours=10, night_c=20.0, day_c=26.0, days=100, first=FIRST, **others):
    """In UTC, each day at 96% from 01:00 for some hours, and otherwise at 60%."""
    times = pd.date_range(first, periods=24 * days, freq="h", tz="UTC", name="time")
    night = (times.hour >= 1) & (times.hour <= np.repeat(np.resize(humid_hours, days), 24))
    columns = {
        "temp_c": np.where(night, night_c, 1.0 * day_c),
        "rh_pct": np.where(night, 96.0, 60.0),
    }
    # The checks take hours that never change for a stuck sensor.
    columns["temp_c"][times.hour == 15] += 0.24
    columns["temp_c"][times.hour == 16] -= 0.24
    columns["rh_pct"][times.hour == 15] -= 5
    return pd.DataFrame(columns | others, times)


def breezy(weather, highest=5.0):
    return weather.assign(wind_ms=np.where(weather.index.hour == 14, highest, 1.0))


def scored(weather, disease, **options):
    options = {"timezone": "UTC", "sensors": False, "details": True} | options
    return forecaster.daily_risk(weather, disease, **options)


def tonight(weather, disease, day, hour=3, forecast=False, removed=None, **field):
    """What a run at that hour finds. With `forecast` it also has the later hours."""
    now = datetime.combine(date.fromisoformat(day), time(hour), UTC)
    record = for_the_models(frame_as_record(weather if forecast else weather[:now])[0], False)
    record = record.window(
        record.first_day, max((now.date() - record.first_day).days + 1, record.days)
    )
    hours = {fault: np.ones(record.temp_c.shape, bool) for fault in removed or ()}
    model = find_disease(str(disease), None)
    crop = CropField(
        **{"latitude": 42, "longitude": -90, "zone": UTC} | field, crop=model.about.crop
    )
    station = StationWeather((Station("a", "A"),), record, hours)
    return model.assessor([(crop, 0)])(station, now, True).risks[0]


def edited(folder, key, *changes):
    """A shipped file with each (old, new) text replaced."""
    text = SHIPPED_FILES[key].read_text("utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    (path := folder / "own.toml").write_text(text, "utf-8")
    return path
