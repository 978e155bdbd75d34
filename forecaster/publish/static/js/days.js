// A day is text such as "2019-06-07". A moment is milliseconds since 1970.

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const clocks = new Map();

export function isDay(text = "") {
  return /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
}

export function addDays(day, count) {
  return new Date(Date.parse(day) + count * DAY_MS).toISOString().slice(0, 10);
}

export function daysBetween(first, last) {
  return Math.round((Date.parse(last) - Date.parse(first)) / DAY_MS);
}

export function shortDay(day) {
  return `${Number(day.slice(8))}\u00a0${MONTHS[day.slice(5, 7) - 1]}`;
}

export function weekDay(day) {
  return `${WEEKDAYS[new Date(day).getUTCDay()]}\u00a0${shortDay(day)}`;
}

export function fullDay(day) {
  return `${shortDay(day)} ${day.slice(0, 4)}`;
}

/** As "2019-06-07 14:00". Without a zone it is the reader's own. */
export function localTime(moment, timeZone) {
  if (!clocks.has(timeZone)) {
    // Swedish writes dates in ISO order.
    const style = { timeZone, dateStyle: "short", timeStyle: "short" };
    clocks.set(timeZone, new Intl.DateTimeFormat("sv-SE", style));
  }
  return clocks.get(timeZone).format(moment);
}

export function localDay(moment, zone) {
  return localTime(moment, zone).slice(0, 10);
}

export function dayAndTime(moment, zone, dayInWords = weekDay) {
  const [day, time] = localTime(moment, zone).split(" ");
  return `${dayInWords(day)}, ${time}`;
}

/** As "CDT" or, in the style "longGeneric", as "Central Time". */
export function zoneName(moment, timeZone, timeZoneName = "short") {
  const key = `${timeZone} ${timeZoneName}`;
  if (!clocks.has(key)) clocks.set(key, new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName }));
  return clocks.get(key).formatToParts(moment).find(({ type }) => type === "timeZoneName").value;
}

/** The moment of local noon, which no change of clocks comes near. */
export function noonOf(day, zone) {
  const guess = Date.parse(day) + 12 * HOUR_MS;
  return 2 * guess - Date.parse(`${localTime(guess, zone).replace(" ", "T")}Z`);
}
