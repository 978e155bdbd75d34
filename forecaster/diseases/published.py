"""What the kinds that follow a published rule share. They have no interval to hold their doubt."""

from abc import abstractmethod
from collections.abc import Collection
from datetime import datetime

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.daily import DailyDisease, Period, Scores
from forecaster.diseases.gaps import explain_lacking, explain_silence
from forecaster.diseases.humidity_doubt import HumidityDoubt, with_humidity_moved
from forecaster.diseases.risk import DECIMALS
from forecaster.models.local_days import CALENDAR, LocalDays
from forecaster.models.shared_days import known_span
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.record import HOUR, HUMIDITY, HourlyRecord
from forecaster.weather.station import SILENT_AFTER, StationWeather


class PublishedRule(DailyDisease):
    drier_matters = False
    """Whether drier air can raise the value."""

    @abstractmethod
    def reads(self, field: CropField) -> Collection[str]:
        """The variables that its value needs for this field."""

    def doubtful_lows(
        self, weather: StationWeather, period: Period, scores: Scores, is_low: Bools, limit: Floats
    ) -> Bools:
        in_doubt = np.zeros_like(is_low)
        if self.about.variables.isdisjoint(HUMIDITY):
            return in_doubt
        for points in HumidityDoubt.of(weather, self.drier_matters).shifts(self.drier_matters):
            if len(rows := np.flatnonzero(points.any(axis=1) & is_low.any(axis=1))):
                moved = with_humidity_moved(weather.record, rows, points)
                fields = [period.fields[row] for row in rows.tolist()]
                value = self.score(moved, fields, *period[1:], interval=False).value
                limits = np.broadcast_to(limit, is_low.shape)[rows]
                in_doubt[rows] |= is_low[rows] & ~(value.round(DECIMALS) < limits)
        return in_doubt

    def explain_no_data(
        self, weather: StationWeather, row: int, field: CropField, now: datetime, in_doubt: bool
    ) -> str:
        own = weather.select([row])
        if in_doubt:
            return HumidityDoubt.of(own, self.drier_matters).reason(0)
        days = self.days_behind(field, field.today(now))
        if lacking := explain_lacking(own.record, self.reads(field), days, now):
            return lacking
        _, last = known_span(own.record, self.reads(field))
        if own.record.hours_through(now) - last.item() > SILENT_AFTER / HOUR:
            return f"There is no recent weather. {explain_silence(own, 0, now, field.zone)}".strip()
        return super().explain_no_data(own, 0, field, now, in_doubt)


def after_silence(days: LocalDays, record: HourlyRecord, last_known: Ints, now: datetime) -> Bools:
    """The dates by whose end, or by `now`, the weather had stopped. They are never low."""
    to_end = days.hours_left(last_known, record.first_day, CALENDAR)
    to_now = record.hours_through(now) - last_known[:, None]
    return np.asarray(np.minimum(to_end, to_now) > SILENT_AFTER / HOUR)
