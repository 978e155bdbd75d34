"""What a grid will download and store, told before anything is fetched."""

from collections.abc import Iterator

from forecaster.sources.grids.source import GridSource, Wanted
from forecaster.weather.record import utc_day_of
from forecaster.words import size_in_words

# Compressed, as benchmarks/grid_weather.py measures them.
_BYTES_A_VALUE = {"temp_c": 1.3, "dew_point_c": 1.3, "rain_mm": 0.3, "wind_ms": 1.3}
# The one in use, and the one before it.
_FORECASTS_KEPT = 2


def describe_nights(source: GridSource, wanted: Wanted) -> Iterator[str]:
    download = source.estimate(wanted)
    today, stored = utc_day_of(wanted.now), 0.0
    for name, first_day in wanted.first_days.items():
        days = (today - first_day).days + 1 + _FORECASTS_KEPT * wanted.forecast_days
        stored += _BYTES_A_VALUE.get(name, 0) * 24 * days * len(wanted.cells)
    days = (today - wanted.first_day).days + 1
    if download.first_night:
        yield (
            f"The first night will download about {size_in_words(download.first_night)}, for "
            f"{days} days of weather, and later nights {size_in_words(download.later_nights)} each."
        )
    else:
        yield "Nothing will be downloaded."
    yield f"The stored weather will take about {size_in_words(stored)}; older days are removed."
    if download.remark:
        yield download.remark
