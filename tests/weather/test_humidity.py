import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.weather import humidity


def test_saturation_pressure_matches_fao_56_example_3():
    pressures = humidity.saturation_vapour_pressure(np.array([24.5, 15.0]))
    assert pressures == pytest.approx([3.075, 1.705], abs=5e-4)


@given(st.floats(-40, 50), st.floats(1, 100))
def test_dew_point_and_relative_humidity_are_inverses(temp, rh):
    dew_point = humidity.dew_point_from_relative_humidity(np.array(temp), np.array(rh))
    assert humidity.relative_humidity_from_dew_point(np.array(temp), dew_point) == pytest.approx(rh)
