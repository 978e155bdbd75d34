"""From a daily disease's arrays to what each field shows today."""

import math
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.risk import Course, DailyRisk, Findings, Risk, Shortfall
from forecaster.models.levels import Level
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
    first_date = now.date() - max(DAYS_SHOWN * detail, timedelta(disease.days_explained))
    count = (weather.record.last_day - first_date).days + 3
    days = disease.daily_risk(weather, fields, first_date, count, now)
    extras = disease.extras(weather.record, now - DAYS_SHOWN) if detail else None
    key = disease.about.measure.key
    shown: dict[str, np.ndarray] = {"level": days.level}
    shown |= {c.key: days.columns[c.key] for c in disease.about.display.columns}
    shown |= {key: days.value, f"{key}_low": days.low, f"{key}_high": days.high}

    risks: list[Risk] = []
    courses: list[Course | None] = []
    for row, field in enumerate(fields):
        today = field.today(now)
        column = (today - first_date).days
        # To today, and on as far as the forecast gives a value.
        stop = max(column, np.flatnonzero(~np.isnan(days.value[row])).max(initial=0)) + 1
        at = disease.day_shown(days, row, column)
        if math.isnan(days.value[row, at]):
            in_doubt = bool(days.columns["in_doubt"][row, at])
            reason = disease.explain_no_data(weather, row, field, now, in_doubt)
            risk = Risk(disease.about, Level.NO_DATA, reason)
        else:
            ahead = tuple(map(Level, days.level[row, column + 1 : stop].tolist()))
            risk = _risk(disease, days, (row, at), field, first_date + timedelta(at), ahead)
        course = None
        if extras:
            arrays = {name: array[row, :stop].copy() for name, array in shown.items()}
            dates = {"first_date": first_date, "current": column}
            course = Course({**dates, **arrays, **extras[row]})
        risks.append(risk)
        courses.append(course)
    return Findings(risks, courses)


def _risk(
    disease: "DailyDisease",
    days: DailyRisk,
    at: tuple[int, int],
    field: CropField,
    day: date,
    ahead: tuple[Level, ...],
) -> Risk:
    level, low, high = Level(days.level.item(at)), days.low.item(at), days.high.item(at)
    scale, (row, column) = disease.scale_of(field), at
    own = {name: array.item(at) for name, array in days.columns.items()}
    risk = Risk(
        disease.about,
        level,
        f"From the weather of the last {disease.about.days_read} days.",
        value=days.value.item(at),
        interval=None if math.isnan(low) else (low, high),
        cut_points=scale.cut_points,
        filled_share=days.columns["filled_share"].item(at),
        forecast_share=days.columns["forecast_share"].item(at),
        caveats=Shortfall(disease.shortfalls(level, own).item()).caveats,
        ahead=ahead,
        scored_for=day,
        case=scale.case,
        remind_days=disease.about.advice.remind_days if level is Level.HIGH else None,
    )
    past = {name: array[row, : column + 1] for name, array in days.columns.items()}
    return disease.explain(risk, field, past)
