"""What a grid will download and store, told before anything is fetched."""

from collections.abc import Iterator

from forecaster.sources.grids.source import GridSource, Wanted
from forecaster.store.runs import CLOCK_WRONG_FOR
from forecaster.weather.record import utc_day_of
from forecaster.words import size_in_words

# Compressed, as benchmarks/grid_weather.py measures them.
_BYTES_A_VALUE = {"temp_c": 1.33, "dew_point_c": 1.32, "rain_mm": 0.2, "wind_ms": 1.45}


def describe_nights(source: GridSource, wanted: Wanted) -> Iterator[str]:
    download, today = source.estimate(wanted), utc_day_of(wanted.now)

    def stored(more_days: int) -> str:
        days = {name: (today - day).days + 1 + more_days for name, day in wanted.first_days.items()}
        a_cell = sum(_BYTES_A_VALUE.get(name, 0) * 24 * count for name, count in days.items())
        return size_in_words(a_cell * len(wanted.cells))

    def fetched(size: float) -> str:
        return f"about {size_in_words(size)}" if size else "nothing"

    yield (
        f"The first night will download {fetched(download.first_night)}, and store about "
        f"{stored(wanted.forecast_days)}: {(today - wanted.first_day).days + 1} days of weather."
    )
    # Pruning lags, and the forecast before the one in use is kept too.
    settled = stored(CLOCK_WRONG_FOR.days + 2 * wanted.forecast_days)
    yield (
        f"Each later night will download {fetched(download.later_nights)}. The store will grow to "
        f"about {settled}."
    )
    if download.remark:
        yield download.remark
