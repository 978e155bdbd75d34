"""From a record that is in hand to what the models read."""

from datetime import date, timedelta, tzinfo

import numpy as np

from forecaster.errors import InputError
from forecaster.models.predictor_table import PREDICTORS, TRIAL_TABLE_NAMES
from forecaster.models.predictors import Clock, compute_predictors, days_needed
from forecaster.weather.checks import check
from forecaster.weather.drift import MOIST_EXCESS_C, HumidityDays, drifting_days
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.local_time import utc_offset_hours
from forecaster.weather.record import HUMIDITY, HourlyRecord


def for_the_models(record: HourlyRecord, sensors: bool = True) -> HourlyRecord:
    """As the nightly run treats a station that has no neighbour or fallback."""
    checked = check(record, modelled=np.full(record.stations, not sensors)).record
    return after_the_checks(checked, sensors)


def after_the_checks(checked: HourlyRecord, sensors: bool = True) -> HourlyRecord:
    """The rest of `for_the_models`. Drifting humidity is also taken out of `checked` itself."""
    if sensors:
        days = HumidityDays.of(checked)
        # With nothing to compare with, only days that are too moist can show a drift.
        suspects = np.flatnonzero((days.excess_c >= MOIST_EXCESS_C).any(axis=1))
        rows, hours = np.nonzero(drifting_days(days.select(suspects)).repeat(24, axis=1))
        checked.discard(HUMIDITY, (suspects[rows], hours))
    return interpolate_short_gaps(checked)


def predictors_for(
    record: HourlyRecord, flowering: date, clock: Clock, zone: tzinfo | None, everything: bool
) -> dict[str, float]:
    """One station's head blight predictors, by name, from a record that is ready for the models."""
    if clock is Clock.LOCAL and zone is None:
        raise InputError("the local clock needs a timezone, such as America/Chicago")
    names = list(PREDICTORS if everything else TRIAL_TABLE_NAMES)
    first, last = (flowering + timedelta(days) for days in days_needed(names))
    if last < record.first_day or first > record.last_day:
        raise InputError(
            f"flowering on {flowering} needs weather from {first} to {last}, "
            f"and there is {record.first_day} to {record.last_day}"
        )
    offsets = None if zone is None else utc_offset_hours([zone], flowering)
    values = compute_predictors(record, names, flowering, 1, clock, offsets)
    return dict(zip(names, values[:, 0, 0].tolist(), strict=True))
