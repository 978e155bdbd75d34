"""A column of rain, as the millimetres that fell since the row before."""

import numpy as np

from forecaster.sources.files import totals
from forecaster.sources.files.cells import TRACE
from forecaster.sources.files.columns import Columns
from forecaster.sources.files.vocabulary import Role, rain_period
from forecaster.sources.readings import DAY_S, HOUR_S, intervals
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.record import TRACE_MM
from forecaster.weather.variables import RAIN

MM_PER = {"mm": 1.0, "cm": 10.0, "in": 25.4, "m": 1000.0, "0.1mm": 0.1}
_MAX_INCHES_AN_HOUR = 4
_TIP_MM = 0.254
_DOUBTS = {
    "counter": ("a running total; if it is, say so", "cumulative-{0}"),
    "hour": (
        "the last hour's total; if it is, say so",
        "last-hour-{0}, or cumulative-{0} if reset",
    ),
    "rate": ("a rate; if it is, give its period", "{0}/h, {0}/day or {0}/s"),
    "span": ("for longer than a row, which cannot be undone; else say so", "per-row-{0}"),
}
# No farmland gets more: 1,000 mm in a day, 3,300 in a month, 7,900 in a year. The world's records
# are up to three times that, which a user who states the unit may have.
_MOST_MM = {days: 1000 * days**0.35 for days in (1, 7, 30, 365)}
_RECORD_FACTOR = 3


def in_millimetres(amounts: Floats, unit: str) -> Floats:
    return np.where((amounts == TRACE) & (unit != "m"), TRACE_MM, amounts * MM_PER[unit])


def read_rain(columns: Columns, degrees: str) -> Floats | None:
    """None, with a warning that asks, where the file leaves the unit or the period in doubt."""
    seconds, raw, layout = columns.seconds, columns.values[Role.RAIN], columns.layout
    own, written = columns.file.options.units.get(Role.RAIN, ""), columns.sources[Role.RAIN].unit
    era5 = layout.reanalysis_rain
    # Whoever took ERA5 out of kelvins may have taken it out of metres.
    written = written or ("m" if era5 and degrees in ("K", "") else "")
    measured = np.where(raw == TRACE, 0, raw)
    # As in "cumulative mm" or "mm/day". A plain unit from the user leaves the file's rate.
    stated = own or written or _unit_by_values(columns, measured[measured > 0], degrees)
    kind, _, unit = stated.rpartition(" ")
    unit, _, per = unit.partition("/")
    doubt = ""
    if not (kind or layout.airport or (era5 and unit == "m")):
        per = per or written.partition("/")[2]
        kind, doubt = _kind(columns, seconds[raw >= 0], measured[raw >= 0], is_rate=bool(per))
    heavy = unit == "in" and len(set(raw[raw > _MAX_INCHES_AN_HOUR])) >= 3
    if doubt:
        what, mend = _DOUBTS[doubt]
        mend += "; if each row has only its own rain, state per-row-{0}" * (doubt != "span")
        columns.ask(Role.RAIN, f"may be {what}", mend.format(unit or "UNIT"))
        return None
    if not unit or (heavy and not (own or per or kind or layout.airport)):
        doubt = "is too heavy for inches" if unit else "may be inches or metres"
        columns.ask(Role.RAIN, f"{doubt}; if it is mm, say so", "mm, or else state its unit")
        return None

    rain = in_millimetres(raw, unit)
    if kind == "cumulative":
        rain = totals.increments(seconds, np.where(rain == TRACE_MM, np.nan, rain))
    elif kind == "last-hour":
        rain = totals.once_an_hour(seconds, rain)
    elif per:
        rain = rain * intervals(seconds, rain >= 0) / {"s": 1, "h": HOUR_S, "day": DAY_S}[per]
    elif era5 and not kind:
        rain, kind = totals.without_sums_from_midnight(seconds, rain)
    elif not own and totals.is_daily_total(seconds[raw >= 0], measured[raw >= 0]):
        # Taken as it stands, it would keep the leaves wet all through each day with a shower.
        doubt = "looks like daily rain spread over the hours; if it is each row's own, say so"
        columns.ask(Role.RAIN, doubt, f"per-row-{unit}")
        return None
    columns.tell(Role.RAIN, f"{unit}/{per}" if per else unit, f", {kind}" if kind else "")
    return _possible(columns, rain, _RECORD_FACTOR if own or layout.airport else 1)


def _kind(columns: Columns, seconds: Ints, amounts: Floats, is_rate: bool) -> tuple[str, str]:
    """The kind of total that its name states and its values bear out; else what it may be."""
    if len(amounts) < 2 or not amounts.any():
        return "", ""
    source, steps = columns.sources[Role.RAIN], np.diff(seconds)
    period = None if is_rate else rain_period(f"{source.name} {source.unit_cell}", source.unit)
    several_an_hour = steps.min() < 0.9 * HOUR_S and not is_rate
    if period == np.inf:
        fits = totals.may_be_running_total(seconds, amounts)
        return ("cumulative", "") if fits else ("", "counter")
    if period == HOUR_S and several_an_hour:
        fits = totals.is_hourly_total(seconds, amounts, named=True)
        return ("last-hour", "") if fits else ("", "hour")
    if period is not None and (period == 0 or np.median(steps) < 0.9 * period):
        return "", "span" if period else "rate"
    if totals.is_running_total(amounts, float(np.median(steps))):
        return "", "counter"
    return "", "hour" if several_an_hour and totals.is_hourly_total(seconds, amounts, False) else ""


def _unit_by_values(columns: Columns, wet: Floats, degrees: str) -> str:
    """A metric gauge counts tenths of a millimetre, and the others hundredths of an inch."""
    if columns.layout.units_by_decimals or len(wet) == 0:
        return "in" if degrees == "F" else "mm"
    heavy = len(np.unique(wet[wet > _MAX_INCHES_AN_HOUR]))
    if degrees == "F":
        return "in" if np.allclose(wet, wet.round(2)) and wet.min() < 0.1 and not heavy else ""
    tips = len(np.unique(wet)) > 2 and (abs(wet - (wet / _TIP_MM).round() * _TIP_MM) < 0.006).all()
    metric = wet.min() >= 0.1 and (tips or np.allclose(wet, wet.round(1)))
    return "mm" if metric or heavy >= (1 if np.median(wet) >= 0.1 else 3) else ""


def _possible(columns: Columns, rain: Floats, factor: int) -> Floats:
    """Without the days of a gauge gone wild. Refuses rain that no climate gives as a whole."""
    days, wet = columns.seconds // DAY_S - columns.seconds[0] // DAY_S, rain > TRACE_MM
    daily = np.bincount(days, np.where(wet & (rain <= RAIN.highest), rain, 0)) / factor
    wild = (daily > _MOST_MM[1])[days]
    beyond = rain[wet & (wild | (rain > RAIN.highest))]
    daily[daily > _MOST_MM[1]] = 0
    too_much = f"{columns.name(Role.RAIN)} has more rain than any climate gives"
    if (2 * len(beyond) > wet.sum() and (wild.any() or len(np.unique(beyond)) >= 3)) or any(
        np.convolve(daily, np.ones(n)).max() > most for n, most in _MOST_MM.items()
    ):
        raise columns.file.error(
            f"{too_much}: {rain[wet].sum():,.0f} mm in {len(daily):,} days. If it is in another "
            "unit, a rate or a total, say so with --unit rain=UNIT; or leave it out with rain=none"
        )
    if wild.any():
        columns.file.warn(f"{too_much} on {len(set(days[wild]))} days, whose rain is left out")
    return np.where(wild, np.nan, rain)
