"""The US states and Canadian provinces near a place."""

from collections.abc import Sequence

import numpy as np

from forecaster.sources.feed import Point
from forecaster.weather.countries import country_at

_KM_PER_DEGREE = 111.0

# South, north, west and east bounds in degrees, rounded outwards.
_BOUNDS = {
    "AK": (51.0, 71.5, -180.0, -129.9),
    "AL": (30.1, 35.1, -88.5, -84.8),
    "AR": (32.9, 36.6, -94.7, -89.6),
    "AZ": (31.3, 37.1, -114.9, -109.0),
    "CA": (32.5, 42.1, -124.5, -114.1),
    "CO": (36.9, 41.1, -109.1, -102.0),
    "CT": (40.9, 42.1, -73.8, -71.7),
    "DE": (38.4, 39.9, -75.8, -75.0),
    "FL": (24.4, 31.1, -87.7, -79.9),
    "GA": (30.3, 35.1, -85.7, -80.8),
    "HI": (18.8, 22.3, -160.3, -154.7),
    "IA": (40.3, 43.6, -96.7, -90.1),
    "ID": (41.9, 49.1, -117.3, -111.0),
    "IL": (36.9, 42.6, -91.6, -87.4),
    "IN": (37.7, 41.8, -88.2, -84.7),
    "KS": (36.9, 40.1, -102.1, -94.5),
    "KY": (36.4, 39.2, -89.6, -81.9),
    "LA": (28.9, 33.1, -94.1, -88.8),
    "MA": (41.2, 42.9, -73.6, -69.9),
    "MD": (37.8, 39.8, -79.5, -75.0),
    "ME": (42.9, 47.5, -71.1, -66.9),
    "MI": (41.6, 48.3, -90.5, -82.1),
    "MN": (43.4, 49.4, -97.3, -89.4),
    "MO": (35.9, 40.7, -95.8, -89.0),
    "MS": (30.1, 35.1, -91.7, -88.0),
    "MT": (44.3, 49.1, -116.1, -104.0),
    "NC": (33.8, 36.6, -84.4, -75.4),
    "ND": (45.9, 49.1, -104.1, -96.5),
    "NE": (39.9, 43.1, -104.1, -95.3),
    "NH": (42.6, 45.4, -72.6, -70.6),
    "NJ": (38.9, 41.4, -75.6, -73.8),
    "NM": (31.3, 37.1, -109.1, -103.0),
    "NV": (35.0, 42.1, -120.1, -114.0),
    "NY": (40.4, 45.1, -79.8, -71.8),
    "OH": (38.4, 42.0, -84.9, -80.5),
    "OK": (33.6, 37.1, -103.1, -94.4),
    "OR": (41.9, 46.3, -124.6, -116.4),
    "PA": (39.7, 42.3, -80.6, -74.6),
    "RI": (41.1, 42.1, -71.9, -71.1),
    "SC": (32.0, 35.3, -83.4, -78.5),
    "SD": (42.4, 46.0, -104.1, -96.4),
    "TN": (34.9, 36.7, -90.4, -81.6),
    "TX": (25.8, 36.6, -106.7, -93.5),
    "UT": (36.9, 42.1, -114.1, -109.0),
    "VA": (36.5, 39.5, -83.7, -75.2),
    "VT": (42.7, 45.1, -73.5, -71.4),
    "WA": (45.5, 49.1, -124.9, -116.9),
    "WI": (42.4, 47.1, -92.9, -86.7),
    "WV": (37.2, 40.7, -82.7, -77.7),
    "WY": (40.9, 45.1, -111.1, -104.0),
    "CA_AB": (48.9, 60.1, -120.1, -109.9),
    "CA_BC": (48.2, 60.1, -139.1, -114.0),
    "CA_MB": (48.9, 60.1, -102.1, -88.9),
    "CA_NB": (44.5, 48.1, -69.1, -63.7),
    "CA_NF": (46.6, 60.4, -67.9, -52.6),
    "CA_NS": (43.3, 47.1, -66.4, -59.6),
    "CA_NT": (59.9, 78.8, -136.5, -101.9),
    "CA_NU": (56.0, 83.2, -120.8, -61.0),
    "CA_ON": (41.6, 56.9, -95.2, -74.3),
    "CA_PE": (45.9, 47.1, -64.5, -61.9),
    "CA_QC": (44.9, 62.6, -79.8, -57.1),
    "CA_SK": (48.9, 60.1, -110.1, -101.3),
    "CA_YT": (59.9, 69.7, -141.1, -123.7),
}
US_STATES = frozenset(region for region in _BOUNDS if "_" not in region)


def regions_near(places: Sequence[Point], km: float) -> list[tuple[str | None, list[str]]]:
    """Each place's country, and the provinces (in Canada) or else states within `km` of it."""
    latitudes, longitudes = np.array([(p.latitude, p.longitude) for p in places]).T
    south, north, west, east = np.array(list(_BOUNDS.values())).T
    up = km / _KM_PER_DEGREE
    across = up / np.cos(np.radians(np.minimum(np.abs(latitudes) + up, 89.0)))
    near = (latitudes[:, None] + up >= south) & (latitudes[:, None] - up <= north)
    near &= ((longitudes + across)[:, None] >= west) & ((longitudes - across)[:, None] <= east)
    names = np.array(list(_BOUNDS))
    countries = map(country_at, latitudes.tolist(), longitudes.tolist())
    return [
        (country, [name for name in names[found].tolist() if ("_" in name) == (country == "CA")])
        for country, found in zip(countries, near, strict=True)
    ]
