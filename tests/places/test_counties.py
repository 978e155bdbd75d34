import numpy as np

from forecaster.places.counties import points_by_county


def test_a_point_is_in_its_own_county_alone():
    points = {
        "Fargo": (46.877, -96.83),
        "Moorhead": (46.874, -96.74),
        "Charlottesville, which Albemarle County surrounds": (38.035, -78.485),
        "Winnipeg": (49.9, -97.1),
    }
    found = [
        (list(points)[n].split(",")[0], county.fips)
        for county, held in points_by_county(*np.array(list(points.values())).T)
        for n in held
    ]
    assert found == [("Moorhead", "27027"), ("Fargo", "38017"), ("Charlottesville", "51540")]
