// Numbers and units as people read them.

const MISSING = "–";
const WHOLE = new Intl.NumberFormat("en-US", {
  maximumFractionDigits: 0,
  roundingMode: "halfEven",
});

export const UNITS = {
  metric: {
    temp: { symbol: "°C", column: "temp_c", digits: 1, of: (celsius) => celsius },
    rain: { symbol: "mm", column: "rain_mm", digits: 2, of: (mm) => mm },
    distance: { symbol: "km", digits: 1, of: (km) => km },
  },
  us: {
    temp: { symbol: "°F", column: "temp_f", digits: 1, of: (celsius) => celsius * 1.8 + 32 },
    rain: { symbol: "in", column: "rain_in", digits: 3, of: (mm) => mm / 25.4 },
    distance: { symbol: "mi", digits: 1, of: (km) => km / 1.609344 },
  },
};

export function converted(value, unit) {
  return value === null ? null : Number(unit.of(value).toFixed(unit.digits));
}

export function measured(value, unit) {
  return value === null ? "unknown" : `${converted(value, unit)}\u00a0${unit.symbol}`;
}

export function percent(share) {
  if (share === null) return MISSING;
  if (share > 0 && share <= 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${WHOLE.format(share * 100)}%`;
}

export function counted(number, noun) {
  return `${WHOLE.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function wholeNumber(number) {
  return WHOLE.format(number);
}

export function amountOf(disease, value) {
  if (value === null) return MISSING;
  return disease.measure === "probability" ? percent(value) : value.toFixed(1);
}

/** As `amountOf`, with one more digit where rounding up would seem to reach a higher level. */
export function riskValue(disease, { level, value }) {
  const text = amountOf(disease, value);
  const next = { low: "moderate_from", moderate: "high_from" }[level.key];
  const cuts = next ? (disease.horizons ?? [disease]).map((scale) => scale[next]) : [];
  if (!cuts.some((cut) => value < cut && amountOf(disease, cut) === text)) return text;
  return disease.measure === "probability"
    ? `${(Math.floor(value * 1000 + 1e-6) / 10).toFixed(1)}%`
    : (Math.floor(value * 100 + 1e-6) / 100).toFixed(2);
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
