"""From a daily disease's arrays to what each field shows today."""

import math
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.risk import Course, DailyRisk, Findings, Risk, Shortfall
from forecaster.models.levels import LEVELS, Level
from forecaster.weather.record import utc_day_of
from forecaster.weather.station import StationWeather

if TYPE_CHECKING:
    from forecaster.diseases.daily import DailyDisease

DAYS_SHOWN = timedelta(14)


def findings(
    disease: "DailyDisease",
    weather: StationWeather,
    fields: Sequence[CropField],
    now: datetime,
    detail: bool,
) -> Findings:
    """For fields in season, one to each row of `weather`."""
    todays = [field.today(now) for field in fields]
    first_date = min(todays) - timedelta(1)
    if detail:
        # A page names the days that added most to today's value, so it needs them all.
        summed = timedelta(disease.about.days_read if disease.about.display.parts else 0)
        first_date = min(first_date, now.date() - max(DAYS_SHOWN, summed))
    last_date = max(todays)
    if detail or weather.record.last_day > utc_day_of(now):
        # A local day may begin two days before the UTC day that bears its date.
        last_date = max(weather.record.last_day + timedelta(2), last_date)
    count = (last_date - first_date).days + 1
    days = disease.daily_risk(weather, fields, first_date, count, now)
    columns = [(today - first_date).days for today in todays]
    # To today, and on as far as the forecast gives a value.
    last_values = (~np.isnan(days.value) * np.arange(count)).max(axis=1)
    stops = (np.maximum(last_values, columns) + 1).tolist()

    shown = [disease.day_shown(days, row, column) for row, column in enumerate(columns)]
    at = np.arange(len(fields)), np.array(shown)
    own = {name: array[at] for name, array in days.columns.items()}
    arrays = (
        *(array[at] for array in (days.level, days.value, days.low, days.high)),
        *(own["filled_share"], own["forecast_share"], disease.shortfalls(days.level[at], own)),
    )
    readings = map(_Reading, *(array.tolist() for array in arrays))
    risks = []
    for row, (field, reading) in enumerate(zip(fields, readings, strict=True)):
        if math.isnan(reading.value):
            reason = disease.explain_no_data(weather, row, field, now, bool(own["in_doubt"][row]))
            risks.append(Risk(disease.about, Level.NO_DATA, reason))
        else:
            ahead = days.level[row, columns[row] + 1 : stops[row]].tolist()
            risk = _risk(disease, reading, field, first_date + timedelta(shown[row]), ahead)
            figures = {name: array.item(row) for name, array in own.items()}
            risks.append(disease.explain(risk, field, figures))
    if not detail:
        return Findings(risks, [None] * len(risks))

    extras = disease.extras(weather.record, now - DAYS_SHOWN)
    series = _series(disease, days)
    courses = [
        Course(
            {"first_date": first_date, "current": column}
            | {name: array[row, :stop].copy() for name, array in series.items()}
            | dict(extras[row])
        )
        for row, (column, stop) in enumerate(zip(columns, stops, strict=True))
    ]
    return Findings(risks, courses)


class _Reading(NamedTuple):
    """Of the day that stands for today."""

    level: int
    value: float
    low: float
    high: float
    filled_share: float
    forecast_share: float
    shortfall: int


def _risk(
    disease: "DailyDisease", reading: _Reading, field: CropField, day: date, ahead: list[int]
) -> Risk:
    about, level, scale = disease.about, LEVELS[reading.level], disease.scale_of(field)
    return Risk(
        about,
        level,
        f"From the weather of the last {about.days_read} days.",
        value=reading.value,
        interval=None if math.isnan(reading.low) else (reading.low, reading.high),
        cut_points=scale.cut_points,
        filled_share=reading.filled_share,
        forecast_share=reading.forecast_share,
        caveats=Shortfall(reading.shortfall).caveats if reading.shortfall else (),
        ahead=tuple(map(LEVELS.__getitem__, ahead)),
        scored_for=day,
        case=scale.case,
        remind_days=about.advice.remind_days if level is Level.HIGH else None,
    )


def _series(disease: "DailyDisease", days: DailyRisk) -> dict[str, np.ndarray]:
    key = disease.about.measure.key
    series: dict[str, np.ndarray] = {"level": days.level}
    series |= {column.key: days.columns[column.key] for column in disease.about.display.columns}
    return series | {key: days.value, f"{key}_low": days.low, f"{key}_high": days.high}
