import numpy as np
import pytest

from forecaster.models.tabulated import looked_up
from forecaster.weather.humidity import saturation_vapour_pressure


@pytest.mark.parametrize("decimals", [1, 2, 6])
def test_a_looked_up_value_is_the_worked_out_one_to_the_last_bit(decimals):
    temp_c = np.random.default_rng(0).normal(15, 20, (40, 1000)).round(decimals)
    temp_c[3, :6] = np.nan, -70.01, 60.01, 1e30, 20.004, 19.996
    found = looked_up(saturation_vapour_pressure, temp_c[:, :900])
    np.testing.assert_array_equal(found, saturation_vapour_pressure(temp_c[:, :900]))
