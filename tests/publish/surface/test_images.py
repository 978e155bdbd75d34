from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageColor

from forecaster.models.levels import Level
from forecaster.publish.surface.raster import COLOURS
from tests.publish.surface.painted import TODAY, content, lattice, publish, red_river, speckled

# Machado, Oliveira and Fernandes 2009, at full severity, on linear RGB.
SIGHTS = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def image_of(site, name):
    ending = content(site, "overview.js")["surface"]["image_ending"]
    return Image.open(site / "surface" / name.replace(".png", ending))


def drawn_at(site, name, latitudes, longitudes):
    """The palette numbers that a web map shows at some places, by EPSG:3857's own formula."""
    (south, west), (north, east) = content(site, "overview.js")["surface"]["corners"]
    pixels = np.array(image_of(site, name))
    top, bottom, y = (
        np.log(np.tan(np.pi / 4 + np.radians(n) / 2)) for n in (north, south, latitudes)
    )
    rows = (top - y) / (top - bottom) * pixels.shape[0]
    columns = (np.asarray(longitudes) - west) % 360 / (east - west) * pixels.shape[1]
    return pixels[rows.astype(int), columns.astype(int)]


@pytest.mark.parametrize(
    "make_cells",
    [
        red_river,
        lambda: lattice(-104, 26, -102, 56, 1.0),
        lambda: lattice(179.7, -17, 180.3, -16.5, 0.05),
        lambda: lattice(-97, 47, -97, 47, 0.1),
    ],
    ids=["Lambert", "tall", "date line", "one cell"],
)
def test_every_cell_is_drawn_where_it_lies_with_its_own_level(office, make_cells):
    cells = make_cells()
    site, stored = publish(office, cells, {"nlb": speckled(cells, [{}], top=4)})
    drawn = drawn_at(site, "nlb.2019-06-20.0.png", cells.latitude, cells.longitude)
    np.testing.assert_array_equal(drawn, stored.read("nlb", 0, TODAY).level)
    (_, west), (_, east) = content(site, "overview.js")["surface"]["corners"]
    assert east - west < 10


def test_each_flowering_date_wheat_type_and_class_has_its_own_image(office):
    cells = red_river()
    site, stored = publish(office, cells, {"fhb": speckled(cells)})
    for variant in range(8):
        for column, day in enumerate(stored.layers["fhb"].dates):
            drawn = drawn_at(site, f"fhb.{day}.{variant}.png", cells.latitude, cells.longitude)
            np.testing.assert_array_equal(drawn, stored.read("fhb", variant, column).level)


def test_water_and_the_off_season_are_clear_and_no_data_is_striped(office):
    cells = lattice(-89, 42, -85, 44, 0.1)
    values = np.where(cells.longitude < -88, np.nan, 0.1) * np.ones((1, 3, 1))
    site, _ = publish(office, cells, {"nlb": values}, off_season=cells.latitude < 42.5)
    name = "nlb.2019-06-20.0.png"
    lake_michigan, kalamazoo, grand_rapids = drawn_at(
        site, name, [43.2, 42.29, 42.96], [-87.0, -85.59, -85.67]
    )
    assert lake_michigan == kalamazoo == image_of(site, name).info["transparency"]
    assert grand_rapids == Level.LOW
    wisconsin = drawn_at(site, name, np.full(200, 43.2), np.linspace(-88.9, -88.2, 200))
    assert len(set(wisconsin)) == 2 and not set(wisconsin) & {0, 2, 3, 4}


def test_a_large_cell_is_drawn_only_as_far_as_the_shore(office):
    cells = lattice(-89, 42, -85, 44, 1.0)
    site, _ = publish(office, cells, {"nlb": np.full((1, 3, len(cells)), 0.1)})
    milwaukee_and_offshore = [43.0, 43.0], [-88.0, -87.6]
    assert len(set(cells.index_at(*milwaukee_and_offshore))) == 1
    assert drawn_at(site, "nlb.2019-06-20.0.png", *milwaukee_and_offshore).tolist() == [2, 0]


@pytest.mark.parametrize("sight", SIGHTS)
def test_the_levels_darken_in_order_and_differ_for_colour_blind_readers(sight):
    blank = "#ffffff"
    colours = [blank, *(COLOURS[level] for level in (Level.LOW, Level.MODERATE, Level.HIGH))]
    linear = (np.array([ImageColor.getrgb(colour) for colour in colours]) / 255) ** 2.2
    seen = (linear @ np.transpose(SIGHTS[sight])).clip(0, 1)
    to_xyz = [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]
    x, y, z = np.cbrt(seen @ np.transpose(to_xyz)).T
    lab = np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
    assert (np.diff(lab[:, 0]) < -3).all()
    assert min(np.linalg.norm(a - b) for a, b in combinations(lab[1:], 2)) > 25
