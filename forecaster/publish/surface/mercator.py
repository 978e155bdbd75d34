"""Web Mercator, the projection of the map. Its northing is in degrees of longitude."""

import numpy as np

from forecaster.weather.arrays import Floats

_LAST_LATITUDE = 85.0


def northing(latitude: Floats | float) -> Floats:
    within = np.clip(latitude, -_LAST_LATITUDE, _LAST_LATITUDE)
    return np.asarray(np.degrees(np.arcsinh(np.tan(np.radians(within)))))


def latitude_at(northing: Floats) -> Floats:
    return np.degrees(np.arctan(np.sinh(np.radians(northing))))
