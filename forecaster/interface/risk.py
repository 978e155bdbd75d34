"""Risk and predictors from weather in pandas or xarray."""

import sys
from datetime import date, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, overload

import numpy as np
import pandas as pd

from forecaster.errors import InputError
from forecaster.interface.catalogue import describe_diseases, find_disease, table_of_varieties
from forecaster.interface.frames import FilePath, frame_as_record, zone_of
from forecaster.interface.preparing import for_the_models, predictors_for
from forecaster.interface.scoring import Period, provenance, rain_unknown_shares, shown_columns
from forecaster.models.levels import Level
from forecaster.models.predictors import Clock
from forecaster.settings.stated import stated_field
from forecaster.tables.stated import stated_flowering

if TYPE_CHECKING:
    import xarray as xr

_LEVEL_NAMES = np.array([level.label for level in Level])


@overload
def daily_risk(weather: pd.DataFrame, disease: FilePath, **options: Any) -> pd.DataFrame: ...
@overload
def daily_risk(weather: "xr.Dataset", disease: FilePath, **options: Any) -> "xr.Dataset": ...
def daily_risk(  # type: ignore[misc]
    weather: "pd.DataFrame | xr.Dataset",
    disease: FilePath,
    *,
    timezone: str | tzinfo,
    config: FilePath | None = None,
    sensors: bool = True,
    details: bool = False,
    **field: object,
) -> "pd.DataFrame | xr.Dataset":
    """Score a disease for every day of some hourly weather, in season or not.

    The weather is checked and its short gaps are bridged, as in the nightly run, so the values are
    those that the service gives for the same hours.

    Parameters
    ----------
    weather : pandas.DataFrame or xarray.Dataset
        ``temp_c`` [C], with ``rh_pct`` [%] or ``dew_point_c`` [C]; and if known ``rain_mm`` [mm in
        the hour], ``wet`` [1 or 0] and ``wind_ms`` [m/s]. A time is the end of its hour. A
        DataFrame needs an index of times with a zone. A Dataset needs a dimension ``time`` in UTC,
        and may have any others.
    disease : str or path
        A key from `list_diseases`, or a disease's TOML file.
    timezone : str or ZoneInfo
        The zone whose days are scored, such as ``"America/Chicago"``.
    config : path, optional
        An office's ``forecaster.toml``, for its own diseases, model, cut-points, wetness rule
        and variety ratings.
    sensors : bool, default True
        False for a weather model's output, which has no humidity sensor to check or allow for.
    details : bool, default False
        Also give the model's own daily figures, such as wet hours.
    **field
        Columns of the sites file, such as ``wheat_type="spring"``, ``resistance="MS"`` and
        ``corn_residue=True``. Head blight otherwise assumes winter wheat of a susceptible cultivar,
        with no corn residue.

    Returns
    -------
    pandas.DataFrame or xarray.Dataset
        By local ``date``: ``value``, the ends ``low`` and ``high`` of its 90% interval, and
        ``level``. With too little good weather the value is NaN and the level is ``no_data``, which
        never means low. A Dataset keeps its other dimensions, and its level is a code: 1 no data,
        2 low, 3 moderate, 4 high. ``attrs["notes"]`` says what was assumed, or unknown.

    Raises
    ------
    forecaster.errors.InputError
        If the weather, the disease or the field cannot be understood.

    Notes
    -----
    For ``"fhb"`` the date is that of flowering, and the value is the probability of a severity
    index of 10% or more [1]_. It reads the 20 days before, and the 7 after where they are there.

    For ``"nlb"`` a day ends at local noon. Each wet hour at temperature T adds r(T), from 0 to 1,
    to a spell's time t, and the share of spores that infect is [2]_::

        F = 1 - exp(-(t / 8.64 h) ** 3.46)

    The value is the sum of each day's highest F over 7 days.

    The other diseases have no interval. ``forecaster diseases KEY`` prints the equation of each.

    References
    ----------
    .. [1] Shah, De Wolf, Paul and Madden 2014, Phytopathology 104:702.
    .. [2] Fitted to Levy and Cohen 1983, Phytopathology 73:722.

    Examples
    --------
    Eight wet hours at 20 C give F = 0.508, so a week of such nights gives 3.56.

    >>> import forecaster, numpy as np, pandas as pd
    >>> times = pd.date_range("2027-07-01 13:00", "2027-07-10 12:00", freq="h", tz="UTC")
    >>> night = (times.hour >= 1) & (times.hour <= 8)
    >>> weather = pd.DataFrame(
    ...     {"temp_c": np.where(night, 20, 26), "rh_pct": np.where(night, 96, 65)}, times
    ... )
    >>> risk = forecaster.daily_risk(weather, "nlb", timezone="UTC")
    >>> risk[["value", "level"]].round(2).tail(4)  # doctest: +NORMALIZE_WHITESPACE
                value    level
    date
    2027-07-07    NaN  no_data
    2027-07-08   3.56     high
    2027-07-09   3.56     high
    2027-07-10   3.56     high

    A Dataset is scored at every place. The second here is too dry to wet a leaf.

    >>> import xarray as xr
    >>> humid = weather.tz_convert(None).rename_axis("time").to_xarray()
    >>> places = xr.concat([humid, humid.assign(rh_pct=humid.rh_pct - 30)], "place")
    >>> risks = forecaster.daily_risk(places, "nlb", timezone="UTC", sensors=False)
    >>> risks.value.sel(date="2027-07-10").round(2).values
    array([3.56, 0.  ])
    """
    office = None if config is None else Path(config)
    model, varieties = find_disease(str(disease), office), table_of_varieties(office)
    crop = stated_field(field, model.about.crop, zone_of(timezone), varieties=varieties)
    # Whoever holds a Dataset has imported xarray; nobody else needs it.
    if "xarray" in sys.modules and isinstance(weather, sys.modules["xarray"].Dataset):
        from forecaster.interface.datasets import dataset_risk

        return dataset_risk(weather, model, crop, sensors, details)

    record, ends = frame_as_record(cast(pd.DataFrame, weather))
    period = Period.of(*ends, crop.zone)
    risk = period.score(model, for_the_models(record, sensors), crop)
    columns = shown_columns(risk, details) | {"level": _LEVEL_NAMES[risk.level]}
    index = pd.date_range(period.first_date, periods=period.days, name="date")
    risks = pd.DataFrame({name: array[0] for name, array in columns.items()}, index)
    risks.attrs = provenance(model, crop, rain_unknown_shares(risk))
    return risks


def fhb_predictors(
    weather: pd.DataFrame,
    flowering: str | date,
    *,
    clock: Literal["utc", "local"] = "utc",
    timezone: str | tzinfo | None = None,
    everything: bool = False,
) -> "pd.Series[float]":
    """Work out the head blight predictors for one flowering date.

    Parameters
    ----------
    weather : pandas.DataFrame
        Hourly weather, as for `daily_risk`.
    flowering : str or date
        The day on which flowering begins, such as ``"2027-06-20"``.
    clock : {"utc", "local"}, default "utc"
        UTC days, as in the trial table [1]_ and the shipped model; or the paper's days [2]_, which
        start at 08:00 in `timezone`.
    timezone : str or ZoneInfo, optional
        Needed for the local clock.
    everything : bool, default False
        Also give rain, run lengths and second names, which the trial table lacks.

    Returns
    -------
    pandas.Series
        By the trial table's names, in C, %, kPa, mm and hours. ``RH.A.PRE10.24H`` is the mean RH of
        days -10 to 0. A predictor is NaN if its window has under 90% of its hours.

    References
    ----------
    .. [1] Shah, De Wolf, Paul and Madden 2021, PLoS Computational Biology 17:e1008831.
    .. [2] Shah, De Wolf, Paul and Madden 2014, Phytopathology 104:702.

    Examples
    --------
    Eight hours a day at 96% and sixteen at 66% have a mean of 76%.

    >>> import forecaster, numpy as np, pandas as pd
    >>> times = pd.date_range("2027-06-01", "2027-06-25", freq="h", tz="UTC")
    >>> night = times.hour < 8
    >>> weather = pd.DataFrame(
    ...     {"temp_c": np.where(night, 17, 23), "rh_pct": np.where(night, 96, 66)}, times
    ... )
    >>> predictors = forecaster.fhb_predictors(weather, flowering="2027-06-20")
    >>> predictors[["RH.A.PRE10.24H", "T.A.PRE7.24H", "T.A.POST7.24H"]].round(1).tolist()
    [76.0, 21.0, nan]
    """
    if clock not in list(Clock):
        raise InputError(f"clock: {clock!r} is neither 'utc' nor 'local'")
    day = stated_flowering(flowering)
    zone = None if timezone is None else zone_of(timezone)
    record = for_the_models(frame_as_record(weather)[0])
    values = predictors_for(record, day, Clock(clock), zone, everything)
    return pd.Series(values, name="value", dtype=float).rename_axis("predictor")


def list_diseases(config: FilePath | None = None) -> pd.DataFrame:
    """List the diseases that can be scored, and how far each can be trusted.

    Parameters
    ----------
    config : path, optional
        An office's ``forecaster.toml``, to include its own.

    Returns
    -------
    pandas.DataFrame
        By ``key``: ``name``, ``crop``, ``measure``, ``region``, ``source`` and ``record``.

    Examples
    --------
    >>> import forecaster
    >>> forecaster.list_diseases().loc["fhb", ["name", "crop", "measure"]].tolist()
    ['Fusarium head blight', 'wheat', 'probability']
    """
    described = describe_diseases(None if config is None else Path(config))
    return pd.DataFrame(described).set_index("key")
