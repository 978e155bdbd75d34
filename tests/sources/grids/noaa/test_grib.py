from datetime import UTC, datetime

import numpy as np
import pygrib
import pytest

from forecaster.sources.grids.noaa.files import ELEMENTS
from forecaster.sources.grids.noaa.grib import decode, parse_index, split_messages
from forecaster.weather.geometry import NOAA_GRID
from tests.mock_feeds.grib import RTMA_RAIN_GRID, WHOLE_GRID, encode

NOON = datetime(2026, 6, 20, 12, tzinfo=UTC)
WINDOW = range(801, 804), range(1128, 1132)
VALUES = 280 + np.arange(12.0).reshape(3, 4)
ROWS, COLUMNS = np.array(WINDOW[0])[:, None], np.array(WINDOW[1])


def real_messages(reference_data, name):
    with pygrib.open(str(reference_data / "grids/grib" / name)) as file:
        return [message.tostring() for message in file]


def test_the_backward_rows_of_a_real_forecast_are_turned_round(reference_data):
    content = (reference_data / "grids/grib/nbm-multilevel-tcdc.grib2").read_bytes()
    message = decode(list(split_messages(content))[1])
    assert message.parameter == ELEMENTS["temp_c"].parameter
    # Left backwards, it would be 290.0.
    assert message.at(np.array([801]), np.array([1128])) == pytest.approx(287.9, abs=0.05)


def test_a_real_message_has_its_cells_where_the_grid_says(reference_data):
    (content,) = real_messages(reference_data, "blend.t00z.core.f001.tmp.co.grib2")
    north, east = pygrib.fromstring(content).latlons()
    ours = NOAA_GRID.centres(np.arange(1597)[:, None], np.arange(2345))
    assert decode(content).corner == (0, 0)
    assert abs(ours[0] - north).max() < 2e-4
    assert abs(ours[1] - east).max() < 2e-4


def test_a_real_part_of_the_grid_is_placed_and_its_missing_cells_are_unknown(reference_data):
    message = decode(real_messages(reference_data, "ds.temp.bin")[0])
    assert message.corner == (0, 200)
    assert message.values.shape == (1377, 2145)
    assert 0.2 < np.isnan(message.values).mean() < 0.8
    assert 220 < np.nanmin(message.values) < np.nanmax(message.values) < 325
    nebraska, west_of_it, north_of_it = message.at(
        np.array([804, 804, 1400]), np.array([1128, 199, 1128])
    )
    assert nebraska == message.values[804, 928]
    assert np.isnan([west_of_it, north_of_it]).all()


def test_a_real_message_on_another_grid_is_refused(reference_data):
    with pytest.raises(ValueError, match="not on NOAA's"):
        decode(real_messages(reference_data, "st4_conus.2022081004.01h.grb2")[0])


def test_real_indexes_give_the_values_and_not_their_spreads(reference_data):
    folder = reference_data / "grids/idx"
    urma = parse_index((folder / "urma2p5.t18z.2dvaranl_ndfd.grb2_wexp.idx").read_bytes())
    blend = parse_index((folder / "blend.t13z.core.f024.co.grib2.idx").read_bytes())
    for name, element in ELEMENTS.items():
        time = "23-24 hour acc fcst" if name == "rain_mm" else "24 hour fcst"
        line = blend[f"{element.label}:{time}"]
        assert line.stop - line.start == pytest.approx(element.forecast_bytes, rel=0.01)
        if name != "rain_mm":
            line = urma[f"{element.label}:anl"]
            assert line.stop - line.start == pytest.approx(element.analysis_bytes, rel=0.01)
    assert blend["TMP:2 m above ground:24 hour fcst"].start == 134954418


@pytest.mark.parametrize("zigzag", [False, True])
@pytest.mark.parametrize("extent", [None, WHOLE_GRID, RTMA_RAIN_GRID])
def test_values_land_in_their_cells_whichever_way_and_part_is_stored(extent, zigzag):
    message = decode(encode((0, 0), NOON, VALUES, WINDOW, extent, lead=3, zigzag=zigzag))
    np.testing.assert_allclose(message.at(ROWS, COLUMNS), VALUES)
    assert message.valid == NOON.replace(hour=15)


def test_a_cell_that_the_bitmap_leaves_out_is_unknown_and_not_dry():
    rain = np.where(VALUES == 285, np.nan, 0.0)
    rain[0, 0] = 2
    message = decode(encode((1, 8), NOON, rain, WINDOW, total=True))
    np.testing.assert_array_equal(message.at(ROWS, COLUMNS), rain)
    assert message.valid == NOON.replace(hour=13)


@pytest.mark.parametrize("cut", [np.s_[:-1], np.s_[1:], np.s_[:10]])
def test_a_message_that_is_not_whole_is_refused(cut):
    with pytest.raises(ValueError, match="not a whole"):
        list(split_messages(encode((0, 0), NOON, VALUES, WINDOW)[cut]))
