from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from forecaster.models.measures import Condition, Measure, Statistic
from forecaster.models.windows import window_statistics
from forecaster.sources.files import FileOptions, read_weather
from forecaster.weather.checks import check
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.record import HourlyRecord, Origin
from forecaster.weather.simulation import simulate
from forecaster.weather.variables import DEW_POINT, RAIN, RH, TEMPERATURE, WIND

FIRST = date(2019, 6, 1)


def humid(rh_pct):
    return (Condition(RH, ">=", rh_pct),)


@pytest.mark.parametrize("day_ends", [8, 12, 23, 24])
def test_each_place_has_its_own_local_days_as_pandas_cuts_them(day_ends):
    offsets = np.array([-11, -5, 0, 13])
    record = check(simulate(np.full(4, 41.0), np.full(4, -85.0), FIRST, 20, seed=1)).record
    measures = [
        Measure(Statistic.DAILY_MAXIMUM, WIND),
        Measure(Statistic.DAILY_MINIMUM, TEMPERATURE, hours_ending=(20, 6)),
        Measure(Statistic.DAILY_HOURS, RH, humid(80), hours_ending=(20, 6)),
        Measure(Statistic.MEAN, TEMPERATURE, humid(80)),
    ]
    predictors = [measure.over_last(3) for measure in measures]
    found = window_statistics(record, predictors, date(2019, 6, 8), 10, offsets, day_ends)
    for place, offset in enumerate(offsets):
        clock = pd.DatetimeIndex(record.hour_ends + offset)
        hours = pd.DataFrame({n: v[place] for n, v in record.values.items()})
        hours = hours.set_index((clock + timedelta(hours=24 - day_ends - 1)).normalize())
        night, damp = hours[(clock.hour >= 20) | (clock.hour <= 6)], hours.rh_pct >= 80
        expected = [
            hours.wind_ms.resample("D").max().rolling(3).mean(),
            night.temp_c.resample("D").min().rolling(3).mean(),
            (night.rh_pct >= 80).resample("D").sum().rolling(3).mean(),
            (hours.temp_c * damp).resample("D").sum().rolling(3).sum()
            / damp.resample("D").sum().rolling(3).sum(),
        ]
        expected = np.array([days["2019-06-08":"2019-06-17"] for days in expected])
        assert found[:, place] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("gap", "expected"), [(2, 3), (3, np.nan)])
def test_interpolated_wind_is_used_but_is_no_evidence(gap, expected):
    wind = [3] * 10 + [np.nan] * gap + [3] * (14 - gap)
    record = HourlyRecord.from_arrays(FIRST, temp_c=[20] * 24, rh_pct=[70] * 24, wind_ms=wind)
    record = interpolate_short_gaps(record)
    assert record.wind_ms.min() == 3
    found = window_statistics(record, [Measure(Statistic.MEAN, WIND).over_last(1)], FIRST)
    assert found.item() == pytest.approx(expected, nan_ok=True)


def test_there_is_no_value_without_the_variable_the_days_or_any_qualifying_hour():
    record = HourlyRecord.from_arrays(FIRST, temp_c=[20] * 24, rh_pct=[70] * 24)
    lacking = Measure(Statistic.DAILY_MAXIMUM, WIND), Measure(Statistic.MEAN, RH, humid(90))
    assert np.isnan(window_statistics(record, [m.over_last(1) for m in lacking], FIRST)).all()
    for far in (-400, -1, 1, 400):
        mean = Measure(Statistic.MEAN, RH).over_last(1)
        assert np.isnan(window_statistics(record, [mean], FIRST + timedelta(far)))


@pytest.mark.parametrize("airport", ["fargo", "ohare"])
def test_the_daily_inputs_of_the_maize_soybean_and_beet_models(reference_data, airport):
    folder = reference_data / "diseases"
    record = read_weather([folder / f"{airport}_2019_hourly.csv"], FileOptions(), None).record
    record, table = check(record).record, pd.read_csv(folder / f"{airport}_2019_daily.csv")
    for day_ends, column, measure in [
        (23, "t_mean", Measure(Statistic.MEAN, TEMPERATURE)),
        (23, "t_max", Measure(Statistic.DAILY_MAXIMUM, TEMPERATURE)),
        (23, "dew_min", Measure(Statistic.DAILY_MINIMUM, DEW_POINT)),
        (23, "wind_max", Measure(Statistic.DAILY_MAXIMUM, WIND)),
        (23, "rain", Measure(Statistic.TOTAL, RAIN)),
        (23, "hours_rh80", Measure(Statistic.HOURS, RH, humid(80))),
        (12, "night_hours_rh90", Measure(Statistic.HOURS, RH, humid(90), hours_ending=(20, 6))),
        (12, "noon_temp_rh90", Measure(Statistic.MEAN, TEMPERATURE, humid(90))),
    ]:
        found = window_statistics(
            record, [measure.over_last(1)], date(2019, 5, 1), len(table), -5, day_ends
        )
        assert found[0, 0] == pytest.approx(table[column].to_numpy(), abs=0.01, nan_ok=True), column


@pytest.mark.parametrize("origin", [Origin.OBSERVED, Origin.INTERPOLATED])
def test_a_place_gives_the_same_beside_one_with_a_gap_as_alone(origin):
    rh = np.tile(np.arange(72, 96.0), (2, 3))
    record = HourlyRecord.from_arrays(date(2027, 7, 1), temp_c=rh / 4, rh_pct=rh)
    # The first is a value taken out behind the record's back.
    record.rh_pct[1, 24:48] = np.nan if origin is Origin.OBSERVED else 50
    record.origins["rh_pct"][1, 24:48] = origin
    humid = [Measure(Statistic.HOURS, RH, (Condition(RH, ">=", 90),)).over_last(2)]
    for rows in ([0, 1], [0], [1]):
        expected = np.array([[np.nan, 12, 12], [np.nan] * 3])[rows]
        found = window_statistics(record.select(rows), humid, record.first_day, 3)
        np.testing.assert_array_equal(found[0], expected)
