import numpy as np
from numpy import nan
from numpy.testing import assert_array_equal

from forecaster.sources.readings import Readings


def hourly(minutes, **values):
    times = np.datetime64("2027-06-01T00:00") + np.array(minutes)
    return Readings.from_rows(times, **values).hourly()


def test_a_reading_belongs_to_the_hour_that_ends_at_or_after_it():
    record = hourly([59, 60, 61], temp_c=[10, 12, 20])
    assert_array_equal(record.temp_c[0, :3], [11, 20, nan])


def test_of_repeated_times_the_last_known_value_counts_once():
    record = hourly([120, 60, 60, 60], temp_c=[9, 1, 2, nan], rain_mm=[0, 3, 3, 3])
    assert_array_equal(record.temp_c[0, :2], [2, 9])
    assert_array_equal(record.rain_mm[0, :2], [3, 0])


def test_a_wild_value_is_not_averaged_into_a_plausible_one():
    record = hourly([15, 30, 45, 60, 120], temp_c=[10, 10, 130, 10, 130])
    assert_array_equal(record.temp_c[0, :2], [10, 130])


def test_an_hour_is_not_dry_because_the_gauge_was_silent():
    rain = [0.25, 0, 0.5, 0, 0, 0, 0, 0, 0, nan, nan, nan, 1, nan, nan, nan, 0, 0, 0, 0]
    record = hourly(range(15, 301, 15), temp_c=[10] * 20, rain_mm=rain)
    assert_array_equal(record.rain_mm[0, :5], [0.75, 0, nan, 1, 0])


def test_an_hour_is_wet_if_half_of_it_was():
    record = hourly(range(15, 181, 15), wet=[1, 1, 0, 0, 1, 0.9, 0, 0, nan, nan, nan, nan])
    assert_array_equal(record.wet[0, :3], [1, 0, nan])


def test_sparse_values_are_not_taken_for_a_longer_interval():
    rain = [0] * 8 + [nan, nan, nan, 0] * 4
    record = hourly(range(15, 361, 15), temp_c=[10] * 24, rain_mm=rain)
    assert_array_equal(record.rain_mm[0, :6], [0, 0, nan, nan, nan, nan])
