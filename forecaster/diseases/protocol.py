"""What every disease can do."""

from collections.abc import Callable, Hashable, Sequence
from datetime import date, datetime, timedelta, tzinfo
from typing import ClassVar, Protocol

from forecaster.crops import CropField
from forecaster.diseases.about import About
from forecaster.diseases.display import Passage
from forecaster.diseases.layers import LayerValues, Variants
from forecaster.diseases.risk import DailyRisk, Findings, Risk, StoredRisk
from forecaster.weather.station import StationWeather

Located = tuple[CropField, int]
"""A field, and its row of the weather. A row serves one time zone."""
Assessor = Callable[[StationWeather, datetime, bool], Findings]
"""Gives its fields' risks at a moment, and if asked their courses too.

It may be called again for each following night, without courses, on the same weather with that
night's hours added. A result that has not changed may then be the same object.
"""


def zones_by_row(fields: Sequence[Located], rows: int) -> list[tzinfo]:
    """A row that serves none of these fields takes any of their zones."""
    own = {row: field.zone for field, row in fields}
    return [own.get(row, fields[0][0].zone) for row in range(rows)]


class Disease(Protocol):
    stored_facts: ClassVar[tuple[str, ...]]
    figures_type: ClassVar[type]
    """A `TypedDict` of `About.figures`."""
    variants: ClassVar[Variants]
    season_latitudes: ClassVar[tuple[float, ...]]
    """Where its seasons may change. Between two of them, latitude makes no difference."""

    @property
    def about(self) -> About: ...

    def course_type(self) -> type:
        """A `TypedDict` of what its courses publish."""

    def explain_levels(self, risks: Sequence[Risk]) -> list[Passage]:
        """Its card on the levels page of a map that shows these risks."""

    def explain_model(self) -> list[Passage]:
        """For its own page: how its value is worked out, and how far that can be trusted."""

    def first_day(self, field: CropField, today: date) -> date:
        """The first day of weather that `assess` may read for a field; today, out of season."""

    def daily_risk(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        interval: bool = True,
    ) -> DailyRisk:
        """Every day's value, in season or not, with a field for each row of `weather`.

        Without `interval`, which can be most of the work, its ends may be NaN.
        """

    def is_in_season(self, field: CropField, day: date) -> bool:
        """Whether a map has a value for this date, where every place is such a field."""

    def weather_from(self, field: CropField, day: date) -> date:
        """The first UTC day of weather that this date's value rests on."""

    def layers(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        every_variant: bool,
    ) -> LayerValues:
        """`daily_risk` for a map: of the fields as they are, or as each of `variants`."""

    def place_caveats(self, field: CropField) -> tuple[str, ...]:
        """`Risk.place_caveats` for a field: they need no weather."""

    def field_notes(self, field: CropField) -> tuple[str, ...]:
        """What `daily_risk` assumes of a field, and how far it can be trusted there."""

    def calendar_key(self, field: CropField) -> Hashable:
        """Fields that agree on this have the same seasons, and the same `first_day`."""

    def assessor(self, fields: Sequence[Located]) -> Assessor: ...

    def planting_kept_for(self, field: CropField) -> timedelta | None:
        """How long the field's planting date holds; None if it is not read."""

    def knows_less(self, field: CropField, risk: Risk, stored: StoredRisk) -> bool:
        """Whether `risk` lacks dates of the field that an earlier result for its day had."""
