"""The `[bulletin]` table of the config."""

from datetime import date, timedelta

from pydantic import field_validator

from forecaster.settings.section import Section

_WEEKDAYS = "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"


class BulletinSettings(Section):
    weekday: str = "monday"

    @field_validator("weekday")
    @classmethod
    def _spelt_out(cls, text: str) -> str:
        named = [day for day in _WEEKDAYS if day.startswith(text.casefold())]
        if len(named) != 1:
            raise ValueError(f'{text!r} is not a day of the week, such as "Monday"')
        return named[0]

    def week_of(self, day: date) -> date:
        """The last day on which the bulletin was due."""
        return day - timedelta((day.weekday() - _WEEKDAYS.index(self.weekday)) % 7)
