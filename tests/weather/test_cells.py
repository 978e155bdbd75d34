import numpy as np
import pytest

from forecaster.weather.cells import Cells
from forecaster.weather.geometry import NOAA_GRID, Curvilinear, LatLon
from forecaster.weather.land import Land

TENTHS = LatLon(np.arange(50.0, 40, -0.1), np.arange(255.0, 280, 0.1))


def test_a_place_is_in_the_row_and_column_that_noaa_gives_it():
    assert NOAA_GRID.locate(40.719851, -99.633626) == (804, 1128)
    assert NOAA_GRID.centres(804, 1128) == pytest.approx((40.719851, -99.633626), abs=1e-6)


@pytest.mark.parametrize("place", [(51.5, 0), (-90, 0), (90, 0), (np.nan, -99), (40, np.inf)])
def test_a_place_beyond_the_grid_is_in_no_cell(place):
    assert NOAA_GRID.locate(*place) == TENTHS.locate(*place) == (-1, -1)


def test_a_files_own_coordinates_find_the_cells_that_the_projection_does():
    rows, columns = np.indices((20, 30))
    own = Curvilinear(*NOAA_GRID.centres(rows + 800, columns + 1100))
    north, east = own.latitudes + 0.004, own.longitudes - 0.004
    np.testing.assert_array_equal(own.locate(north, east), (rows, columns))
    assert own.locate(north[0, 0] - 0.1, east[0, 0]) == (-1, -1)


def test_a_grid_may_cross_the_date_line():
    grid = LatLon(np.array([-16.5, -17.5]), np.array([178.5, 179.5, -179.5]))
    assert grid.locate([-17.2, -17.2], [179.9, -179.9])[1].tolist() == [1, 2]


def test_the_sea_and_the_great_lakes_are_not_land():
    land = [(46.9, -96.8), (43.65, -79.5), (52.2, 0.1), (44.85, -87.3), (66.5, -175)]
    water = [(43.5, -87), (47.7, -87.5), (42.2, -81.2), (43.65, -77.8), (25, -90), (56, 3)]
    water.append((41.15, -112.6))  # The Great Salt Lake
    assert Land().holds(*np.transpose(land)).all()
    assert not Land().holds(*np.transpose(water)).any()


def test_every_place_in_a_state_has_a_cell_and_its_neighbours_have_none():
    cells = Cells.of(TENTHS, states=["ND"])
    north, east = np.random.default_rng(0).uniform((45, -105), (50, -96), (20_000, 2)).T
    within = Land(["ND"]).holds(north, east)
    # North Dakota has 183,000 of this box's 375,000 km2.
    assert within.mean() == pytest.approx(0.488, abs=0.015)
    assert cells.index_at(north[within], east[within]).min() >= 0
    assert cells.index_at([45.46, 47.47], [-98.49, -94.88]).tolist() == [-1, -1]


def test_each_cell_is_found_at_its_centre_with_its_time_zone_and_country():
    cells = Cells.of(TENTHS, bounds=(-104, 45, -90, 49.9))
    assert len(cells.tiles) == 2
    assert cells.index_at(cells.latitude, cells.longitude).tolist() == list(range(len(cells)))
    dickinson, morden = cells.zone_number[cells.index_at([46.88, 49.2], [-102.79, -98.1])]
    assert (cells.zone_names[dickinson], cells.countries[dickinson]) == ("America/Denver", "US")
    assert cells.countries[morden] == "CA"


def test_a_coastal_cell_whose_centre_is_at_sea_keeps_the_time_of_its_land():
    cells = Cells.of(LatLon(np.array([52.0, 54.0]), np.array([1.0, 2.6])))
    assert cells.index_at(54.2, 2.6) == -1
    assert None not in cells.countries
