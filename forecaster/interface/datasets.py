"""Scoring an xarray Dataset of many places, a part at a time."""

import numpy as np
import xarray as xr

from forecaster.crops import CropField
from forecaster.diseases.protocol import Disease
from forecaster.errors import InputError
from forecaster.interface.arrays import (
    Numbers,
    checked_times,
    checked_values,
    first_and_last_hour,
    hour_ends,
    weather_names,
)
from forecaster.interface.preparing import for_the_models
from forecaster.interface.scoring import Period, provenance, rain_unknown_shares, shown_columns
from forecaster.models.levels import Level
from forecaster.sources.readings import by_majority
from forecaster.weather.arrays import Times
from forecaster.weather.record import HourlyRecord

# Place-hours at a time: the models' working arrays are many times the weather's own size.
_AT_A_TIME = 300_000


def dataset_risk(
    weather: xr.Dataset, disease: Disease, field: CropField, sensors: bool, details: bool
) -> xr.Dataset:
    names = weather_names(weather.data_vars)
    if any("time" not in weather[name].dims for name in names) or weather.time.dtype.kind != "M":
        raise InputError("each variable needs a dimension called time, which holds UTC times")
    times = checked_times(weather.time.values)
    if len(np.unique(hours := hour_ends(times))) < len(hours):
        raise InputError("the Dataset has several times in one hour; resample it to hours")
    arrays = xr.broadcast(*(weather[name] for name in names))
    layout = arrays[0].transpose(..., "time")
    if taken := {*layout.dims, *layout.coords}.intersection(
        ("date", "value", "low", "high", "level")
    ):
        raise InputError(f"the result needs the name {taken.pop()}; rename or drop that coordinate")
    pairs = zip(names, arrays, strict=True)
    values = checked_values({n: array.transpose(*layout.dims).values for n, array in pairs}, times)
    period = Period.of(*first_and_last_hour(times), field.zone)

    places, columns, rain_unknown = len(values["temp_c"]), {}, []
    step = max(_AT_A_TIME // (24 * period.days), 1)
    _keep_freed_memory()
    for rows in (slice(start, start + step) for start in range(0, places, step)):
        record = _prepared({name: array[rows] for name, array in values.items()}, hours, sensors)
        risk = period.score(disease, record, field)
        rain_unknown.append(rain_unknown_shares(risk))
        for name, array in shown_columns(risk, details).items():
            if name not in columns:
                columns[name] = np.empty((places, period.days), array.dtype)
            columns[name][rows] = array

    shape, new_dims = (*layout.shape[:-1], period.days), (*layout.dims[:-1], "date")
    coords = {name: c for name, c in layout.coords.items() if "time" not in c.dims}
    scored = xr.Dataset(
        {name: (new_dims, array.reshape(shape)) for name, array in columns.items()},
        coords | {"date": np.array(period.dates, "datetime64[ns]")},
        provenance(disease, field, np.concatenate(rain_unknown)),
    )
    scored["value"].attrs["long_name"] = f"{disease.about.title} {disease.about.measure.key}"
    scored["level"].attrs = {
        "flag_values": np.array(list(Level), np.int8),
        "flag_meanings": " ".join(level.label for level in Level),
    }
    return scored.transpose("date", ...)


def _prepared(values: dict[str, Numbers], hours: Times, sensors: bool) -> HourlyRecord:
    # Where time comes first, a place's hours lie far apart, so they are gathered first.
    values = {name: array.copy("K") for name, array in values.items()}
    if "wet" in values:
        values["wet"] = by_majority(values["wet"].astype(np.float64))
    return for_the_models(HourlyRecord.from_hours(hours, **values), sensors)


def _keep_freed_memory() -> None:
    """Once a block this large is freed, glibc reuses smaller ones instead of taking fresh pages.

    Those would add a third to the work. See M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(30 << 20, np.uint8)
