// A site's file as the one result that its page explains, and as a row for each day.
import { addDays } from "./days.js";
import { LEVELS, NO_DATA, levelNamed } from "./levels.js";
import { scaleOf, windowFrom } from "./sites.js";

export function courseOf(detail, disease) {
  return disease.course_path.reduce((part, key) => part[key], detail);
}

export function propertyOf(detail, disease, name) {
  return detail.properties[`${disease.key}_${name}`] ?? null;
}

/** The code of the chosen variant, or of the site's own. */
export function variantCode(detail, { disease, variant }) {
  return disease.what_if.variants[variant]?.[0] ?? propertyOf(detail, disease, disease.what_if.own);
}

/** Each row also has the course's own columns. */
export function dailyRisks(detail, choice) {
  const { disease } = choice;
  const course = courseOf(detail, disease);
  if (!course) return [];
  const { key } = disease.measure;
  const own = disease.what_if?.variants.findIndex(([code]) => code === variantCode(detail, choice));
  const columns = Object.entries(course)
    .filter(([, cells]) => Array.isArray(cells))
    .map(([name, cells]) => [name, Array.isArray(cells[0]) ? cells[own] : cells]);
  return Object.fromEntries(columns).level.map((code, n) => {
    const row = Object.fromEntries(columns.map(([name, cells]) => [name, cells[n]]));
    if (row.horizon < 0) row.forecast_share = null;
    return {
      ...row,
      day: addDays(course.first_date, n),
      level: LEVELS[code],
      value: row[key],
      low: row.low ?? row[`${key}_low`] ?? null,
      high: row.high ?? row[`${key}_high`] ?? null,
      baselineLevel: LEVELS[row.baseline_level],
      forecast: disease.dated_by ? row.forecast_share > 0 : n > course.current,
      scale: scaleOf(disease, row.horizon, propertyOf(detail, disease, "case")),
    };
  });
}

export function haveInterval(days) {
  return days.every(({ value, low }) => value === null || low !== null);
}

function ownReading(detail, disease) {
  const at = (name) => propertyOf(detail, disease, name);
  const dateKey = disease.date_key ?? disease.dated_by;
  const spread = [at(`${dateKey}_earliest`), at(`${dateKey}_latest`)];
  const isMean = spread[0] && !at("outlook") && at(disease.measure.key) !== null;
  return {
    own: true,
    meanOver: isMean ? spread : null,
    settled: at("settled"),
    advice: detail.explanations[disease.key].advice,
    rise: detail.explanations[disease.key].rise,
    day: at("scored_for") ?? detail.properties.date,
    level: levelNamed(at("level")),
    value: at(disease.measure.key),
    low: at("interval_low"),
    high: at("interval_high"),
    baseline: at(`baseline_${disease.measure.key}`),
    baselineLevel: levelNamed(at("baseline_level")),
    forecast_share: at("forecast_share"),
    filled_share: at("filled_share"),
    scale: scaleOf(disease, at("horizon"), at("case")),
    reason: at("reason"),
    outlook: at("outlook"),
    window: detail.explanations[disease.key].window,
  };
}

/** The site's own result as a row among the days. Without a value it may have no date. */
export function ownRow(detail, disease) {
  const own = ownReading(detail, disease);
  if (!disease.dated_by) return { ...own, forecast: false };
  return { ...own, day: propertyOf(detail, disease, "scored_for") ?? own.window?.opens ?? null };
}

export function readingOf(detail, days, { disease, date }) {
  if (!date) return ownReading(detail, disease);
  const row = days.find(({ day }) => day === date) ?? { day: date, level: NO_DATA, value: null };
  const { settled } = ownReading(detail, disease);
  return { ...row, own: false, settled, window: windowFrom(disease, date) };
}
