"""How much the correction by lead time helps, with only what was known on each morning.

python -m benchmarks.lead_time DATA_FOLDER
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np

from forecaster.weather.filling import as_donor
from tests.weather.forecast_trials import georgia, replay, scores, simulated
from tests.weather.real_series import airports

METHODS = "raw", "usual difference", "by lead time"
MEASURES = "temperature, MAE C", "RH, MAE points", "bias in hours a day at RH >= 90"
# By then each lead day has had a good number of forecasts checked.
SETTLED = 18


def print_scores(title, replays):
    for period, forecasts in (("first", slice(SETTLED)), ("after the first", slice(SETTLED, None))):
        print(f"\n{title}, {period} {SETTLED} forecasts; lead days 1 to 7, and their mean")
        by_method = {
            method: np.mean([scores(found, method, forecasts) for found in replays], axis=0)
            for method in METHODS
        }
        for row, measure in enumerate(MEASURES):
            print(f"  {measure}")
            for method, table in by_method.items():
                cells = "".join(f"{value:7.2f}" for value in (*table[row], table[row].mean()))
                print(f"    {method:18}{cells}")


def print_correlation(found):
    """Of the mean RH over a whole forecast. The weeks overlap, so they are resampled in blocks."""
    known = np.isfinite(found["observed"][1] + found["raw"][1])
    weeks = known.sum(axis=1) >= 0.8 * np.isfinite(found["raw"][1]).sum(axis=1)
    means = {
        name: np.nanmean(np.where(known, values[1], np.nan)[weeks], axis=1)
        for name, values in found.items()
    }
    count = weeks.sum()
    starts = np.random.default_rng(0).integers(count, size=(2000, count // 7, 1))
    draws = (starts + np.arange(7)).reshape(len(starts), -1) % count
    print(f"\n  correlation of a week's mean RH with what followed, {count} forecasts")
    for method in METHODS:
        said, seen = means[method], means["observed"]
        low, high = np.percentile([np.corrcoef(said[d], seen[d])[0, 1] for d in draws], (5, 95))
        print(
            f"    {method:18}{np.corrcoef(said, seen)[0, 1]:7.2f}  (90%: {low:.2f} to {high:.2f})"
        )


def main(data):
    for airport in ("KAHN", "KWDR"):
        found = replay(georgia(data, airport))
        print_scores(f"NWS against {airport}", [found])
        print_correlation(found)
    summers = [as_donor(record.window(date(2019, 5, 1), 100)) for record in airports(data).values()]
    # Where humid hours are rare, a forecast cannot lack many.
    summers = [s for s in summers if s.complete.mean() > 0.9 and (s.rh_pct >= 90).mean() > 0.1]
    for title, too_dry in (("too dry", True), ("with random error only", False)):
        replays = [replay(simulated(summer, seed, too_dry)) for seed, summer in enumerate(summers)]
        print_scores(f"Simulated forecasts, {title}, at {len(summers)} airports", replays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
