// A site's file as the one result that its page explains, and as a row for each day.
import { addDays } from "./days.js";
import { HIGH, LEVELS, LOW, MODERATE, NO_DATA, levelNamed } from "./levels.js";

function baselineLevel(disease, value) {
  if (value === null) return NO_DATA;
  if (value >= disease.baseline_high_from) return HIGH;
  return value >= disease.baseline_moderate_from ? MODERATE : LOW;
}

/** The cut-points, and for FHB how often each level was right. */
function scaleOf(disease, horizon) {
  return disease.horizons ? disease.horizons.find(({ days }) => days === horizon) : disease;
}

function floweringDays(overview, detail, { disease, cultivar }) {
  const grid = detail.flowering_grid;
  const inClass =
    cultivar ??
    overview.cultivars.findIndex(({ code }) => code === detail.properties.fhb_resistance);
  return (grid?.horizon ?? []).map((horizon, n) => ({
    day: addDays(grid.first_date, n),
    level: LEVELS[grid.level[inClass][n]],
    value: grid.probability[inClass][n],
    low: grid.low[inClass][n],
    high: grid.high[inClass][n],
    baseline: grid.baseline[inClass][n],
    baselineLevel: baselineLevel(disease, grid.baseline[inClass][n]),
    forecastShare: horizon < 0 ? null : grid.forecast_share[n],
    forecast: horizon >= 0 && grid.forecast_share[n] > 0,
    scale: scaleOf(disease, horizon),
  }));
}

function infectionDays(series, disease) {
  return (series?.index ?? []).map((value, n) => ({
    day: addDays(series.first_date, n),
    level: LEVELS[series.level[n]],
    value,
    low: series.index_low[n],
    high: series.index_high[n],
    wetHours: series.wet_hours[n],
    fraction: series.fraction[n],
    forecast: n > series.current,
    scale: disease,
  }));
}

/** By flowering date for FHB; by day for an infection model. */
export function dailyRisks(overview, detail, choice) {
  const { disease } = choice;
  return disease.key === "fhb"
    ? floweringDays(overview, detail, choice)
    : infectionDays(detail.infection[disease.key], disease);
}

function ownReading(detail, disease) {
  const at = (name) => detail.properties[`${disease.key}_${name}`] ?? null;
  const series = detail.infection[disease.key];
  return {
    own: true,
    day: series ? addDays(series.first_date, series.current) : at("scored_for"),
    level: levelNamed(at("level")),
    value: at(disease.measure),
    low: at("interval_low"),
    high: at("interval_high"),
    baseline: at("baseline_probability"),
    baselineLevel: levelNamed(at("baseline_level")),
    forecastShare: at("forecast_share"),
    filledShare: at("filled_share"),
    scale: scaleOf(disease, at("horizon")),
    reason: at("reason"),
    outlook: at("outlook"),
    flowering: at("flowering"),
    estimated: at("flowering_earliest") !== null,
    lastSprayDay: at("last_spray_day"),
  };
}

export function readingOf(detail, days, { disease, date }) {
  if (!date) return ownReading(detail, disease);
  const unreached = { day: date, level: NO_DATA, value: null, forecastShare: null };
  const row = days.find(({ day }) => day === date) ?? unreached;
  return { ...row, own: false, flowering: date, lastSprayDay: addDays(date, disease.spray_days) };
}
