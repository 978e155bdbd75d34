"""Made-up trials as the files that `train` reads."""

import numpy as np
import pandas as pd

from forecaster.models.fhb import load_model
from forecaster.models.predictor_table import PREDICTORS, WINDOWS
from tests.training.made_up_trials import weather_for


def _table(years, per_year, random):
    year = np.repeat(2015 + np.arange(years), per_year)
    return pd.DataFrame(
        {
            "id": [f"t{row}" for row in range(len(year))],
            "fdate": [f"{y}-06-{1 + row % 20:02}" for row, y in enumerate(year)],
            "location": [f"Farm {row % per_year}" for row in range(len(year))],
            "type": random.choice(["winter", "spring"], len(year)),
            "resist": random.choice(["VS", "S", "MS", "MR"], len(year)),
            "corn": random.integers(2, size=len(year)),
        }
    )


def window_table(years=5, per_year=24, seed=0):
    """Humidity and rain in each window. Epidemics follow a humid two weeks before flowering."""
    random = np.random.default_rng(seed)
    table = _table(years, per_year, random)
    for window in WINDOWS:
        table[f"RH.A.{window}.24H"] = random.normal(70, 7, len(table)).round(1)
        table[f"R.S.{window}.24H"] = random.gamma(2, 10, len(table)).round(1)
    table["S"] = np.where(table["RH.A.PRE14.24H"] + random.normal(0, 1, len(table)) > 70, 25, 2)
    return table


def local_table(years=4, per_year=10, epidemic_share=0.7, seed=0):
    """Every predictor of the shipped model. The least resistant trials have the epidemics."""
    table = _table(years, per_year, np.random.default_rng(seed))
    horizons = load_model().horizons
    columns = {PREDICTORS["RH.A.PRE14.24H"]: ("RH.A.PRE14.24H", np.linspace(60, 80, len(table)))}
    for horizon in horizons:
        drawn = weather_for(horizon, len(table), seed, spread=0.5)
        for name, values, known in zip(horizon.predictors, drawn, horizon.ranges, strict=True):
            columns[PREDICTORS[name]] = name, values.clip(known.low, known.high).round(3)
    table = pd.concat([table, pd.DataFrame(dict(columns.values()))], axis=1)
    rank = table["resist"].map({"VS": 0, "S": 1, "MS": 2, "MR": 3}).rank(method="first", pct=True)
    return table.assign(S=np.where(rank <= epidemic_share, 30.5, 1.5))


def saved(table, path):
    table.to_csv(path, index=False)
    return path
