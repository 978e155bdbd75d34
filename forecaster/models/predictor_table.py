"""Every weather predictor of Fusarium head blight: what it measures, over which days.

Names and windows are those of the trial table of Shah, De Wolf, Paul and Madden (2021, PLoS
Computational Biology 17:e1008831). Rain and run lengths are from Table 1 of Shah et al. (2014,
Phytopathology 104:702). To add a predictor, add a row.
"""

from dataclasses import replace

from forecaster.models.measures import Condition, Measure, Predictor, Statistic
from forecaster.weather.variables import DEW_POINT, DEW_POINT_DEPRESSION, RAIN, RH, TEMPERATURE, VPD

# The table's letters.
T, D, DD, R = TEMPERATURE, DEW_POINT, DEW_POINT_DEPRESSION, RAIN
_12H = (21, 8)


def _hours(*conditions: Condition) -> Measure:
    return Measure(Statistic.HOURS, conditions[-1].variable, conditions)


def _days(*conditions: Condition) -> Measure:
    return Measure(Statistic.DAYS, conditions[-1].variable, conditions)


def _between(low: float, high: float) -> tuple[Condition, Condition]:
    return Condition(T, ">=", low), Condition(T, "<=", high)


def _humid(rh_pct: float) -> Condition:
    return Condition(RH, ">=", rh_pct)


def _longest_humid_run(rh_pct: float) -> Measure:
    return Measure(Statistic.LONGEST_RUN, RH, (_humid(rh_pct),))


_MEASURES = {
    f"{letters}.{code}": Measure(statistic, variable)
    for letters, variable in {"T": T, "D": D, "RH": RH, "VPD": VPD, "DD": DD, "TDD": DD}.items()
    for code, statistic in (
        ("A", Statistic.MEAN),
        ("MINMAXDIFF", Statistic.DAILY_RANGE),
        ("SD", Statistic.DAILY_SD),
    )
} | {
    "T.MIN": Measure(Statistic.DAILY_MINIMUM, T),
    "T.L9": _hours(Condition(T, "<", 9)),
    "T.L15": _hours(Condition(T, "<", 15)),
    "T.G15": _hours(Condition(T, ">=", 15)),
    "T.G30": _hours(Condition(T, ">", 30)),
    "T.9T30": _hours(*_between(9, 30)),
    "T.15T30": _hours(*_between(15, 30)),
    "RH.G80": _hours(_humid(80)),
    "RH.G90": _hours(_humid(90)),
    "DD.L1": _hours(Condition(DD, "<", 1)),
    "VPD.L20": _hours(Condition(VPD, "<=", 0.20)),
    "VPD.L45": _hours(Condition(VPD, "<=", 0.45)),
    "VPD.L635": _hours(Condition(VPD, "<=", 0.635)),
    "VPD.L11": _hours(Condition(VPD, "<=", 1.1)),
    "TRH.5T30nRHG75": _hours(*_between(5, 30), _humid(75)),
    "TRH.9T30nRHG80": _hours(*_between(9, 30), _humid(80)),
    "TRH.9T30nRHG90": _hours(*_between(9, 30), _humid(90)),
    "TRH.15T30nRHG80": _hours(*_between(15, 30), _humid(80)),
    "TRH.15T30nRHG90": _hours(*_between(15, 30), _humid(90)),
    "TRH.20T25nRHG85": _hours(*_between(20, 25), _humid(85)),
    "RH.G70": _days(Condition(RH, ">", 70)),
    "T.14T22": _days(Condition(T, ">", 14), Condition(T, "<", 22)),
    "VPD.L6": _days(Condition(VPD, "<", 0.6)),
    "RH.MXRLG80": _longest_humid_run(80),
    "RH.MXRLG90": _longest_humid_run(90),
    "R.S": Measure(Statistic.TOTAL, R),
    "R.AD": Measure(Statistic.DAILY_TOTAL, R),
}

# Each window is a predictor, numbered from 1: the first row gives T.A.1 to T.A.5.
_NUMBERED = {
    "T.A": [(-25, -15), (-20, -10), (-40, -30), (0, 10), (0, 20)],
    "D.A": [(-20, 0), (-20, -10), (-40, -25)],
    "RH.A": [(-20, 0), (0, 10), (-10, 10)],
    "VPD.A": [(-10, 0), (-20, 0), (0, 15), (0, 20), (-10, 10)],
    "TDD.A": [(-20, 0), (-30, 0), (0, 10), (0, 20), (-10, 5), (-10, 10)],
    "RH.G80.CHD": [(-20, 0), (0, 10), (-20, 10)],
    "RH.G90.CHD": [(-20, 0), (0, 10), (-50, 10)],
    "T.G30.CHD": [(-20, 0), (-60, -40), (10, 20)],
    "TRH.15T30nRHG80.CHD": [(-30, 0), (-60, -40), (0, 10)],
    "TRH.15T30nRHG90.CHD": [(-30, 0), (-60, -40), (0, 10)],
    "TRH.20T25nRHG85.CHD": [(0, 10)],
    "TRH.5T30nRHG75.CHD": [(-20, 0), (-40, 0), (0, 10)],
    "TRH.9T30nRHG90.CHD": [(-30, 0), (-50, 0)],
    "VPD.L11.CHD": [(-15, -5), (-40, 0)],
    "VPD.L635.CHD": [(-15, -5), (-40, 10)],
    "RH.G70.CD": [(-40, -10), (0, 10), (-15, 10)],
    "T.14T22.CD": [(-70, 0), (-60, -40)],
    "VPD.L6.CD": [(-20, 0), (-40, 0), (0, 20)],
    "T.MINMAXDIFF": [(-20, 0), (-20, 10)],
    "RH.MINMAXDIFF": [(-20, -10), (-30, 0), (-30, 10)],
    "D.MINMAXDIFF": [(-30, 0), (-40, -5), (-20, 10)],
    "VPD.MINMAXDIFF": [(-10, 0), (-40, 0), (-10, 10)],
    "TDD.MINMAXDIFF": [(-30, 0), (-40, 0), (-30, 10)],
    "T.SD": [(-20, 0), (0, 10), (-20, 10)],
    "D.SD": [(-30, 0), (-40, -10), (-40, 10)],
    "VPD.SD": [(-10, 0), (-40, 0), (0, 10), (-10, 10)],
    "RH.SD": [(-20, 0), (-20, -10)],
    "TDD.SD": [(-30, 0), (-40, 0), (0, 10), (-20, 10)],
}

# The names of De Wolf, Madden and Lipps (2003, Phytopathology 93:428).
_NAMED = {
    "MT7": ("T.MIN", -7, 0),
    "T157": ("T.G15", -7, 0),
    "T15307": ("T.15T30", -7, 0),
    "RH7": ("RH.A", -7, 0),
    "RH907": ("RH.G90", -7, 0),
    "TRH907": ("TRH.15T30nRHG90", -7, 0),
    "TRH807": ("TRH.15T30nRHG80", -7, 0),
    "MT10": ("T.MIN", 0, 10),
    "T1510": ("T.G15", 0, 10),
    "T153010": ("T.15T30", 0, 10),
    "RH10": ("RH.A", 0, 10),
    "RH9010": ("RH.G90", 0, 10),
    "RH8010": ("RH.G80", 0, 10),
    "TRH9010": ("TRH.15T30nRHG90", 0, 10),
    "TRH8010": ("TRH.15T30nRHG80", 0, 10),
}

WINDOWS = {f"PRE{days}": (-days, 0) for days in (5, 7, 10, 14, 15)} | {
    f"POST{days}": (0, days) for days in (5, 7, 10, 14, 15)
}

# Each of these is a predictor in all ten WINDOWS, such as RH.A.PRE14.24H.
_TRH = "TRH.9T30nRHG80 TRH.9T30nRHG90 TRH.15T30nRHG80 TRH.15T30nRHG90"
_HALF_DAY = f"VPD.A VPD.L20 VPD.L45 DD.A DD.L1 RH.A RH.G80 RH.G90 {_TRH}"
_WHOLE_DAY = f"RH.A T.A T.9T30 T.15T30 T.L9 T.L15 T.G30 {_TRH}"
_BEYOND_THE_TRIAL_TABLE = "RH.MXRLG80 RH.MXRLG90 R.S R.AD"


def _in_every_window(measures: str, half_day: bool = False) -> dict[str, Predictor]:
    return {
        f"{name}.{window}.{12 if half_day else 24}H": Predictor(
            replace(_MEASURES[name], hours_ending=_12H if half_day else None), *days
        )
        for name in measures.split()
        for window, days in WINDOWS.items()
    }


_OLDER = {
    f"{family}.{number}": Predictor(
        _MEASURES[family.removesuffix(".CHD").removesuffix(".CD")], *days
    )
    for family, windows in _NUMBERED.items()
    for number, days in enumerate(windows, start=1)
} | {name: Predictor(_MEASURES[measure], *days) for name, (measure, *days) in _NAMED.items()}
_WINDOWED = _in_every_window(_HALF_DAY, half_day=True) | _in_every_window(_WHOLE_DAY)

PREDICTORS = _OLDER | _WINDOWED | _in_every_window(_BEYOND_THE_TRIAL_TABLE)
"""Every predictor by name. A few have two names: RH7 is RH.A.PRE7.24H."""

_HAVE_OLDER_NAMES = frozenset(_OLDER.values())
TRIAL_TABLE_NAMES = (
    *(name for name in _OLDER if name != "RH.A.2"),
    *(name for name, predictor in _WINDOWED.items() if predictor not in _HAVE_OLDER_NAMES),
)
"""The 320 weather columns of the trial table, without pressure, INT3 and RH10's second copy."""
