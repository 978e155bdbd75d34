"""A grid's past forecasts, at one cell of each patch, and the correction learned from them."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np

from forecaster.disk.atomic import replacing
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.arrays import Ints
from forecaster.weather.hour_numbers import hour_number
from forecaster.weather.lead_time import KEPT_HOURS, LEARNED_DAYS, Correction
from forecaster.weather.past_forecasts import PastForecasts


def keep_forecast(store: GridWeather, forecast: PastForecasts) -> None:
    """One issue, with a row for each patch. It takes the place of one that is too old."""
    issued = int(forecast.issued[0])
    with replacing(_folder(store) / f"forecast-{issued // 24 % LEARNED_DAYS}.npz") as file:
        np.savez(file, issued=issued, codes=forecast.as_bytes())


def load_past_forecasts(store: GridWeather, patches: int, now: datetime) -> PastForecasts:
    issues, codes = [], [np.empty((0, 2, KEPT_HOURS), np.uint8)]
    for path in sorted(_folder(store).glob("forecast-*.npz")):
        with np.load(path) as file:
            if 0 <= hour_number(now) - file["issued"] <= LEARNED_DAYS * 24:
                issues.append(int(file["issued"]))
                codes.append(file["codes"])
    place = np.tile(np.arange(patches), len(issues))
    issued = np.repeat(np.array(issues, np.int64), patches)
    return PastForecasts.from_bytes(place, issued, np.concatenate(codes))


def save_correction(store: GridWeather, keys: Ints, correction: Correction) -> None:
    """`keys` are those of the patches, in order."""
    path = _folder(store) / "correction.npz"
    if not (correction.temp_c.any() or correction.rh_pct.any()):
        path.unlink(missing_ok=True)
        return
    with replacing(path) as file:
        # Half precision is good to a hundredth.
        temp, rh = (table.astype(np.float16) for table in (correction.temp_c, correction.rh_pct))
        np.savez(file, keys=keys, temp_c=temp, rh_pct=rh)


def load_correction(store: GridWeather, keys: Ints) -> Correction | None:
    """With a place for each of these patches; None until something has been learned."""
    path = _folder(store) / "correction.npz"
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    stored, correction = _load(path, status.st_ino, status.st_mtime_ns)
    rows = np.searchsorted(stored, keys).clip(max=len(stored) - 1)
    return Correction(correction.temp_c[rows].astype(float), correction.rh_pct[rows].astype(float))


@lru_cache(maxsize=1)
def _load(path: Path, *_version: int) -> tuple[Ints, Correction]:
    with np.load(path) as file:
        return file["keys"], Correction(file["temp_c"], file["rh_pct"])


def _folder(store: GridWeather) -> Path:
    return store.path / "lead_time"
