"""What a column may hold. Each kind parses a cell, or raises ValueError to say what is wrong."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain

from forecaster.tables.dates import DateOrder, date_readings
from forecaster.tables.names import key_of
from forecaster.tables.numbers import MINUS_SIGNS, decimal_marks, number_readings
from forecaster.words import full_date

NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", "--", "\u2013", "\u2014", "."})

_TIME_OF_DAY = re.compile(r"[ T]\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AP]M|Z)?$", re.IGNORECASE)
_DOTTED = re.compile(r"\d{1,2}\. ?\d{1,2}\. ?\d+\.?")
_INFINITE = frozenset({"inf", "+inf", "infinity", "\u221e"})


@dataclass(frozen=True)
class Habits:
    """How one file writes numbers and dates, which settles cells that could mean two things."""

    number_columns: Sequence[Collection[str]] = ()
    date_columns: Sequence[Collection[str]] = ()
    semicolons: bool = False
    """Spreadsheets put them between cells in countries where 1.200 is twelve hundred."""

    @cached_property
    def decimal_marks(self) -> set[str]:
        return decimal_marks(chain.from_iterable(self.number_columns))

    @cached_property
    def date_orders(self) -> set[DateOrder]:
        """The orders that fit every date in the file."""
        readings = (_typed_date_readings(text.strip()) for text in chain(*self.date_columns))
        orders = [set(reading) for reading in readings if reading]
        return set.intersection(*orders) if orders else set()


@dataclass(frozen=True)
class Text:
    """Kept as typed, leading zeros too, without the spaces around it."""

    def parse(self, text: str, habits: Habits) -> str:
        # A no-break space, pasted from a web page, would make Red River two regions. So would
        # the two ways to encode an accent.
        return unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\u202f", " ")


@dataclass(frozen=True)
class Number:
    """A float from `low` to `high`, both included; an int if `whole`.

    `units` are those that may follow the number or the column's name, such as ("h", "hours").
    """

    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    allow_infinite: bool = False
    units: tuple[str, ...] = ()

    def parse(self, text: str, habits: Habits) -> float:
        if self.allow_infinite and text.casefold() in _INFINITE:
            return math.inf
        readings = {m: v for m, v in self._readings(text).items() if math.isfinite(v)}
        if not readings:
            raise ValueError("is not a number")
        if len(set(readings.values())) > 1:
            readings = self._settle(readings, habits)
        value = next(iter(readings.values()))
        if not self._allows(value):
            raise ValueError(f"must be {self._allowed}")
        return int(value) if self.whole else value

    def _readings(self, text: str) -> dict[str, float]:
        if readings := number_readings(text):
            return readings
        if text.endswith("%") and self.high in (1, 100):
            scale = 100 / self.high
            return {mark: value / scale for mark, value in number_readings(text[:-1]).items()}
        for unit in self.units:
            if text.casefold().endswith(unit.casefold()):
                readings = readings or number_readings(text[: -len(unit)].rstrip(" °"))
        return readings

    def _settle(self, readings: dict[str, float], habits: Habits) -> dict[str, float]:
        """Whether the mark in 1,234 or 1.234 is a decimal mark."""
        smaller = min(readings, key=lambda mark: abs(readings[mark]))
        allowed = [mark for mark, value in readings.items() if self._allows(value)]
        if smaller in allowed and len(allowed) == 1:
            marks = {smaller}
        elif habits.decimal_marks:
            marks = habits.decimal_marks
        else:
            marks = {"."} if smaller == "." and not habits.semicolons else set(allowed) or {smaller}
        if len(marks) > 1:
            low, high = sorted(readings.values(), key=abs)
            raise ValueError(
                f"may be {low:g} or {high:g}; write it without a thousands mark, "
                "or with another number of decimals"
            )
        return {mark: readings[mark] for mark in marks}

    def _allows(self, value: float) -> bool:
        return self.low <= value <= self.high and (not self.whole or value.is_integer())

    @property
    def _allowed(self) -> str:
        noun = "a whole number" if self.whole else "a number"
        if self.low == -math.inf:
            return noun if self.high == math.inf else f"{noun} of at most {self.high:g}"
        if self.high == math.inf:
            return f"{noun} of at least {self.low:g}"
        return f"{noun} from {self.low:g} to {self.high:g}"


_PART = r"(\d{1,3}(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([-+NSEW]?) ?{_PART}(?:[°º: ]+{_PART}(?:['\u2032\u2019: ]+{_PART})?)?"
    r"[°º'\"\u2032\u2033\u2019\u201d ]*([NSEW]?)"
)


@dataclass(frozen=True)
class Coordinate:
    """Decimal degrees, from -96.81, 96.81 W or 96°48'36"W."""

    limit: float
    hemispheres: str

    def parse(self, text: str, habits: Habits) -> float:
        try:
            value = float(unicodedata.normalize("NFKC", text))
        except ValueError:
            value = self._from_angle(text.upper().translate(MINUS_SIGNS))
        if not abs(value) <= self.limit:
            raise ValueError(f"must be from -{self.limit:g} to {self.limit:g} degrees")
        return value

    def _from_angle(self, text: str) -> float:
        if not (match := _ANGLE.fullmatch(" ".join(text.split()))):
            raise ValueError("is not in degrees, such as 46.92 or -96.81")
        before, *written, after = match.groups()
        parts = [float(part.replace(",", ".")) for part in written if part]
        if any(part >= 60 for part in parts[1:]) or any(part % 1 for part in parts[:-1]):
            raise ValueError("is not in degrees, minutes and seconds")
        signs = set(before + after)
        positive, negative = {"+", self.hemispheres[0]}, {"-", self.hemispheres[1]}
        if not (signs <= positive or signs <= negative):
            raise ValueError(f"needs either a sign or one of {' and '.join(self.hemispheres)}")
        degrees = sum(part / 60**place for place, part in enumerate(parts))
        return -degrees if signs & negative else degrees


LATITUDE, LONGITUDE = Coordinate(90, "NS"), Coordinate(180, "EW")


@dataclass(frozen=True)
class Date:
    """A `datetime.date`. The file's other dates settle whether the day or the month is first."""

    def parse(self, text: str, habits: Habits) -> date:
        readings = _typed_date_readings(text)
        if not readings:
            raise ValueError("is not a date with a day, month and year, such as 2027-06-15")
        days = set(readings.values())
        if len(days) > 1:
            days = {readings[order] for order in habits.date_orders} or days
        # Dates with dots have the day first wherever they are customary.
        if len(days) > 1 and _DOTTED.match(text) and "dmy" in habits.date_orders:
            return readings["dmy"]
        if len(days) > 1:
            raise ValueError(
                f"may be {' or '.join(map(full_date, sorted(days)))}; "
                f"write it as {' or '.join(map(str, sorted(days)))}. "
                "If a spreadsheet changes it back, save as .xlsx"
            )
        return days.pop()


def _typed_date_readings(text: str) -> dict[DateOrder, date]:
    readings = date_readings(_TIME_OF_DAY.sub("", text).strip())
    if "/" in text and len(set(readings.values())) > 1:
        readings.pop("ymd", None)  # Loggers write 27/06/15 for 2027, but people do not.
    return readings


@dataclass(frozen=True)
class Choice:
    """One of several values, each with any number of spellings. Case and punctuation are free.

    Messages offer the first spelling of each value.
    """

    spellings: Mapping[str, object]

    def parse(self, text: str, habits: Habits) -> object:
        offered: dict[object, str] = {}
        for spelling, value in self.spellings.items():
            if _choice_key(spelling) == _choice_key(text):
                return value
            offered.setdefault(value, spelling)
        raise ValueError(f"must be one of {', '.join(offered.values())}")


def _choice_key(text: str) -> object:
    return number_readings(text).get(".", key_of(text) or text)


YES_OR_NO = Choice(
    dict.fromkeys(["yes", "y", "true", "t", "1", "x", "\u2713", "sim", "si", "oui", "ja"], True)
    | dict.fromkeys(["no", "n", "false", "f", "0", "nao", "non", "nein"], False)
    | dict.fromkeys(["wahr", "vrai", "verdadero", "verdadeiro"], True)
    | dict.fromkeys(["falsch", "faux", "falso"], False)
)


@dataclass(frozen=True)
class DateOrYes(Date):
    """A date, or else yes or no."""

    def parse(self, text: str, habits: Habits) -> date | bool:  # type: ignore[override]
        if _typed_date_readings(text):
            return super().parse(text, habits)
        try:
            return bool(YES_OR_NO.parse(text, habits))
        except ValueError:
            raise ValueError("must be yes, no or a date") from None


@dataclass(frozen=True)
class DateOrNo(Date):
    """A date, or else no. A bare yes would not say when."""

    def parse(self, text: str, habits: Habits) -> date | bool:  # type: ignore[override]
        with suppress(ValueError):
            if not YES_OR_NO.parse(text, habits):
                return False
        return super().parse(text, habits)


@dataclass(frozen=True)
class Assay(Number):
    """A laboratory's figure. What is under its limit of detection, as "<0.5" or "ND", is 0."""

    def parse(self, text: str, habits: Habits) -> float:
        if key_of(text) in ("nd", "notdetected", "nonedetected", "lod", "loq"):
            return 0.0
        if not text.startswith("<"):
            return super().parse(text, habits)
        if super().parse(text[1:].strip(), habits) > 1:
            raise ValueError("is too wide a limit to count as none found")
        return 0.0


@dataclass(frozen=True)
class RowSpacing:
    """Centimetres, from `30`, `30 in`, `30"`, `76 cm` or `0.76 m`.

    A bare number is in `unit`. Without one it is inches up to 36, and centimetres from 45.
    """

    unit: str = ""

    def parse(self, text: str, habits: Habits) -> float:
        written, unit = _LENGTH.fullmatch(text.casefold()).groups()  # type: ignore[union-attr]
        number = Number(0).parse(written, habits)
        unit = _LENGTH_UNITS.get(unit, self.unit)
        if not unit and 36 < number < 45:
            raise ValueError(f"may be inches or centimetres; write {written} in or {written} cm")
        cm = number * {"in": 2.54, "cm": 1, "m": 100}[unit or ("in" if number <= 36 else "cm")]
        if not 10 <= cm <= 200:
            raise ValueError("must be from 4 to 78 inches, or from 10 cm to 200 cm")
        return round(cm, 1)


_LENGTH_UNITS = {"cm": "cm", "m": "m"} | dict.fromkeys(
    ("in", "in.", "inch", "inches", '"', "''", "\u2033", "\u201d"), "in"
)
_LENGTH = re.compile(rf"(.*?)[ -]*({'|'.join(map(re.escape, _LENGTH_UNITS))})?", re.DOTALL)

Kind = Text | Number | Coordinate | Date | Choice | RowSpacing
