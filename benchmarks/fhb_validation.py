"""The figures of the FHB model card.

    python -m benchmarks.fhb_validation DATA_FOLDER

It refits the recipe, and says whether that gave the shipped model.
"""

import sys
import time
from datetime import date
from itertools import product
from pathlib import Path

import numpy as np

from forecaster.models.baseline import BASELINE_CUT_POINTS, BASELINE_PREDICTOR, baseline_probability
from forecaster.models.fhb import load_model
from forecaster.models.levels import Level
from forecaster.models.logit import expit, logit
from forecaster.models.predictors import compute_predictors, days_needed
from forecaster.sources.files import FileOptions, read_weather
from forecaster.training import blend, skill
from forecaster.training.logistic import fit_logistic
from forecaster.training.operational import train_operational
from forecaster.training.trial_table import read_trials
from forecaster.training.uncertainty import simulate_forecast
from forecaster.weather.checks import check
from forecaster.weather.humidity import relative_humidity_from_dew_point
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.record import HourlyRecord, Origin

FIRST_FLOWERING, FLOWERING_DATES = date(2019, 5, 1), 76
# Roughly when wheat flowers near each of the 17 airports, in days from 1 May and in order of file.
USUAL_FLOWERING = np.array([0, 12, 20, 25, 32, 35, 33, 42, 55, 55, 62, 68, 62, 66, 55, 25, 28])
NEAR_FLOWERING = (np.abs(np.arange(FLOWERING_DATES) - USUAL_FLOWERING[:, None]) <= 7).ravel()


def stations_of_2019(data):
    paths = sorted((data / "weather" / "isd_lite").glob("*-2019.gz"))
    records = [read_weather([path], FileOptions(), None).record for path in paths]
    return interpolate_short_gaps(check(HourlyRecord.stack(records, date(2019, 4, 1), 120)).record)


def with_smaller_range(record):
    """Each day's temperatures 15% nearer their mean, in air that holds the same water."""
    by_day = np.ma.masked_invalid(record.temp_c.reshape(record.stations, -1, 24))
    mean = by_day.mean(axis=2, keepdims=True)
    temp = (mean + 0.85 * (by_day - mean)).filled(np.nan).reshape(record.temp_c.shape)
    dew = np.minimum(record.dew_point_c, temp)
    rh = relative_humidity_from_dew_point(temp, dew)
    return record.with_values(Origin.OBSERVED, temp_c=temp, dew_point_c=dew, rh_pct=rh)


def season_of(record, names):
    """The predictors as (name, station and date)."""
    values = compute_predictors(record, names, FIRST_FLOWERING, FLOWERING_DATES)
    return values.reshape(len(names), -1)


def shifts(horizon, record):
    """How far the smaller range moves each class's probability, by (spring, corn residue)."""
    pair = [season_of(r, horizon.predictors) for r in (record, with_smaller_range(record))]
    moved = {}
    for traits in product((False, True), repeat=2):
        flags = [np.full(pair[0].shape[1], trait) for trait in traits]
        before, after = (horizon.by_resistance(weather, *flags) for weather in pair)
        moved[traits] = np.abs(after - before)
    return moved


def print_skill(label, trials, probability, levels, baseline):
    epidemic = trials.epidemic

    def auc(rows, scores=probability):
        return skill.auc(epidemic[rows], scores[rows])

    low, high = skill.interval_by_year(auc, trials.years)
    gain = skill.interval_by_year(lambda rows: auc(rows) - auc(rows, baseline), trials.years)
    x = np.column_stack([np.ones(len(trials)), logit(probability)])
    _, slope = fit_logistic(x, epidemic * 1.0, np.ones(len(trials)), np.zeros(2))
    print(
        f"\n{label}: AUC {skill.auc(epidemic, probability):.3f} ({low:.2f} to {high:.2f}), gain "
        f"{gain[0]:.2f} to {gain[1]:.2f}, Brier {skill.brier(epidemic, probability):.3f}, "
        f"mean {probability.mean():.3f} for {epidemic.mean():.3f}, calibration slope {slope:.2f}"
    )
    for level in (Level.MODERATE, Level.HIGH):
        warned = levels >= level
        print(
            f"  from {level.label}: sensitivity {warned[epidemic].mean():.2f}, "
            f"specificity {1 - warned[~epidemic].mean():.2f}"
        )
    rates = (epidemic[levels == level].mean() for level in (Level.LOW, Level.MODERATE, Level.HIGH))
    print("  an epidemic followed each level:", *(f"{rate:.0%}" for rate in rates))
    bins = np.digitize(probability, [0.1, 0.2, 0.3, 0.5])
    for rows in (bins == b for b in np.unique(bins)):
        said, seen = probability[rows].mean(), epidemic[rows].mean()
        print(f"  said {said:.2f}, seen {seen:.2f}, in {rows.sum()} trials")
    for kind, rows in (("winter", ~trials.fields.spring), ("spring", trials.fields.spring)):
        print(f"  {kind} wheat: AUC {auc(rows):.3f} in {rows.sum()} trials")


def print_cut_points(trials, horizon, probability):
    print(
        f"  {horizon.cut_points}, rates {list(horizon.epidemic_rates(horizon.cut_points).values())}"
    )
    for point in (skill.sensitivity_point, skill.youden_point):
        low, high = skill.interval_by_year(
            lambda rows, point=point: point(trials.epidemic[rows], probability[rows]), trials.years
        )
        print(f"  {point.__name__} in resampled years: {low:.2f} to {high:.2f}")


def print_forward_skill(trials, horizon, baseline):
    """Each year from 2005 is scored by a fit to earlier years only, as in service."""
    probability = np.full(len(trials), np.nan)
    for year in np.unique(trials.years[trials.years >= 2005]):
        fitted = blend.fit_blend(trials.subset(trials.years < year), horizon.predictors)
        held = trials.subset(trials.years == year)
        weather = held.weather(fitted.predictors)
        probability[trials.years == year] = fitted.probability(weather, held.fields)
    rows = ~np.isnan(probability)
    ours, theirs = (skill.auc(trials.epidemic[rows], p[rows]) for p in (probability, baseline))
    print(f"  from earlier years only: AUC {ours:.3f}, baseline {theirs:.3f}, {rows.sum()} trials")


def print_forecast_error(trials, horizon):
    """The blend before calibration, out of year, with days 0 to 7 as a forecast might give them."""
    names, folds = horizon.predictors, skill.year_folds(trials.years)
    fits = {f: blend.fit_blend(trials.subset(folds != f), names) for f in np.unique(folds)}
    weather, days = trials.weather(names), horizon.days + 1
    first, last = days_needed(names)
    share = np.full(len(trials), days / (last - first + 1))
    truth = horizon.probability(weather, trials.fields)
    for correlation in (1, 0.85, 0.7, 0.5):
        results = []
        for seed in range(10, 30):
            forecast = simulate_forecast(names, weather, days, correlation, seed)
            log_odds = np.empty(len(trials))
            for fold, fitted in fits.items():
                rows = folds == fold
                log_odds[rows] = fitted.log_odds(forecast[:, rows], trials.fields.subset(rows))
            low, high = horizon.interval(
                forecast, horizon.probability(forecast, trials.fields), share
            )
            scores = [f(trials.epidemic, expit(log_odds)) for f in (skill.auc, skill.brier)]
            results.append([*scores, np.mean((low <= truth) & (truth <= high))])
        auc, brier, covered = np.mean(results, axis=0)
        print(
            f"  simulated forecast, correlation {correlation}: AUC {auc:.3f}, Brier {brier:.3f}; "
            f"the interval holds the risk from observed weather in {covered:.0%}"
        )


def print_stations(horizon, record):
    for (spring, residue), moved in shifts(horizon, record).items():
        print(
            f"  smaller range, spring {spring:d}, residue {residue:d}: mean shift by class "
            f"{np.nanmean(moved, axis=1).round(3)}, near flowering "
            f"{np.nanmean(moved[:, NEAR_FLOWERING], axis=1).round(3)}, "
            f"largest {np.nanmax(moved):.2f}"
        )
    weather = season_of(record, horizon.predictors)
    unusual = np.array([bool(notes) for notes in horizon.unusual(weather)])
    scored = ~np.isnan(weather).any(axis=0)
    print(f"  unusual weather on {unusual[scored].mean():.1%} of {scored.sum()} station-dates")
    by_station = (unusual & NEAR_FLOWERING).reshape(record.stations, -1).sum(axis=1)
    print(f"  near flowering, by station: {by_station} of {NEAR_FLOWERING.sum()} in all")


def main(data):
    trials, record = read_trials(data / "fhb" / "trials.csv"), stations_of_2019(data)
    start = time.process_time()
    fit = train_operational(trials)
    print(f"Fitted in {time.process_time() - start:.0f} CPU seconds.")
    print(f"The same as the shipped model: {fit.model.horizons == load_model().horizons}")
    baseline = baseline_probability(
        trials.weather([BASELINE_PREDICTOR])[0], trials.fields.resistance
    )
    print_skill("Baseline", trials, baseline, BASELINE_CUT_POINTS.levels(baseline), baseline)
    for horizon in fit.model.horizons:
        probability = fit.probability[horizon.days]
        print_skill(f"Day {horizon.days}", trials, probability, fit.levels[horizon.days], baseline)
        print(f"  {len(horizon.predictors)} predictors")
        print_cut_points(trials, horizon, probability)
        print_forward_skill(trials, horizon, baseline)
        print_stations(horizon, record)
    print_forecast_error(trials, fit.model.horizons[-1])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
