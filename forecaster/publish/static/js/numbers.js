// Numbers and units as people read them.

const MISSING = "–";
const WHOLE = new Intl.NumberFormat("en-US");
const SHARE = { measure: { percent: true, digits: 0 } };

export const UNITS = {
  metric: {
    temp: { symbol: "°C", column: "temp_c", digits: 1, of: (celsius) => celsius },
    rain: { symbol: "mm", name: "mm", column: "rain_mm", digits: 2, of: (mm) => mm },
    distance: { symbol: "km", digits: 1, of: (km) => km },
  },
  us: {
    temp: { symbol: "°F", column: "temp_f", digits: 1, of: (celsius) => celsius * 1.8 + 32 },
    rain: { symbol: "in", name: "inches", column: "rain_in", digits: 3, of: (mm) => mm / 25.4 },
    distance: { symbol: "mi", digits: 1, of: (km) => km / 1.609344 },
  },
};

export function converted(value, unit) {
  return value === null ? null : Number(unit.of(value).toFixed(unit.digits));
}

export function measured(value, unit) {
  return value === null ? "unknown" : `${converted(value, unit)}\u00a0${unit.symbol}`;
}

export function counted(number, noun) {
  return `${WHOLE.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function wholeNumber(number) {
  return WHOLE.format(number);
}

export function tickOf({ measure }, value) {
  const amount = measure.percent ? value * 100 : value;
  // Python rounds an exact tie to the even digit, where `toFixed` rounds it up.
  const tie = (amount * 2 ** (measure.digits + 1)) % 2 === 1;
  const scale = 10 ** measure.digits;
  const rounded = tie ? (2 * Math.round((amount * scale) / 2)) / scale : amount;
  return `${rounded.toFixed(measure.digits)}${measure.percent ? "%" : ""}`;
}

/** With "<1%" and ">99%" at the ends, since 0% and 100% would claim certainty. */
export function amountOf(disease, value) {
  if (value === null) return MISSING;
  const [text, step] = [tickOf(disease, value), 10 ** -(disease.measure.digits + 2)];
  const ends = { 0: `<${tickOf(disease, step)}`, 100: `>${tickOf(disease, 1 - step)}` };
  return (disease.measure.percent && ends[parseFloat(text)]) || text;
}

/** A share of hours, which can be exactly none or all. */
export function percent(share) {
  return share === 0 || share === 1 ? tickOf(SHARE, share) : amountOf(SHARE, share);
}

/** As `amountOf`, but in the ranges where the run says otherwise. History has no `scale`. */
export function riskValue(disease, { level, value, scale }) {
  const holds = ([start, stop, code]) => code === level.code && start <= value && value < stop;
  const range = (scale ? [scale] : disease.scales).flatMap(({ finer }) => finer).find(holds);
  return range?.[3] ?? amountOf(disease, value);
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
