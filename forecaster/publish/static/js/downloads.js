// A site's numbers as CSV. No cell holds text that a user wrote.
import { localTime, shortDay, zoneName } from "./days.js";
import { html } from "./dom.js";
import { levelNamed } from "./levels.js";
import { converted } from "./numbers.js";
import { ownRow, propertyOf, variantCode } from "./reading.js";

function downloadButton(subject, name, detail, columns, items, lastColumns) {
  const onclick = () => {
    const stamp = { simulated: () => detail.simulated, replay: () => detail.replay };
    const all = { ...columns, ...stamp, ...lastColumns };
    const rows = items.map((item) => Object.values(all).map((cell) => cell(item)));
    const text = [Object.keys(all), ...rows].map((cells) => `${cells.join(",")}\r\n`).join("");
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    html("a", { href, download: `${name}.csv` }).click();
    URL.revokeObjectURL(href);
  };
  return html("button", { type: "button", onclick }, `Download ${subject} (CSV)`);
}

export function weatherDownload(site, detail, hours, units) {
  const columns = {
    time: ({ end }) => `${new Date(end).toISOString().slice(0, 16)}Z`,
    [units.temp.column]: ({ temp }) => converted(temp, units.temp),
    rh_pct: ({ humidity }) => humidity,
    [units.rain.column]: ({ rain }) => converted(rain, units.rain),
    leaves_wet: ({ wet }) => wet,
    origin: ({ origin }) => origin,
    temp_origin: ({ origins }) => origins.temp,
    rh_origin: ({ origins }) => origins.humidity,
    rain_origin: ({ origins }) => origins.rain,
  };
  const local = {
    local_time: ({ end }) => localTime(end, detail.timezone),
    local_zone: ({ end }) => zoneName(end, detail.timezone),
  };
  return downloadButton("weather", `${site.stem}-weather`, detail, columns, hours, local);
}

/** What was said on earlier days, with the day of spray time even if it is further back. */
function historyRows(detail, disease) {
  const { day, level, value, hindsight } = detail.history[disease.key];
  const past = day
    .map((each, n) => ({ day: each, level: level[n], value: value[n], hindsight: hindsight[n] }))
    .slice(0, -1);
  const atSpray = detail.seasons.find(({ standing }) => standing)?.diseases[disease.key]?.at_spray_time;
  const earlier = atSpray && !day.includes(atSpray.day) ? [atSpray] : [];
  return [...earlier, ...past].map((row) => ({
    kind: "history",
    day: disease.dated_by ? null : row.day,
    saidOn: row.day,
    level: levelNamed(row.level),
    value: row.value,
    note: row.hindsight ? "Worked out afterwards" : "As said that day",
  }));
}

function ownNote(disease, own) {
  if (own.meanOver) {
    const [first, last] = own.meanOver.map((day) => shortDay(day).replace("\u00a0", " "));
    return `A mean over the likely ${disease.dated_by} dates (${first} to ${last})`;
  }
  return own.outlook ? "An outlook: this date is not the field's own" : "The field's own result";
}

/** The field's own row takes the place of the same one among the days. Its history comes last. */
function riskRows(detail, days, choice) {
  const { disease } = choice;
  const own = ownRow(detail, disease);
  const variant = disease.what_if && variantCode(detail, choice);
  const ownVariant = disease.what_if && propertyOf(detail, disease, disease.what_if.own);
  const isOwn = ({ day }) => day === own.day && !own.meanOver && variant === ownVariant;
  const other = disease.dated_by
    ? { kind: "what_if", note: `If ${disease.what_if?.event ?? disease.dated_by} on this date` }
    : { kind: "day" };
  const marks = { kind: "own", variant: ownVariant, note: ownNote(disease, own) };
  const rows = [
    { ...own, ...days.find(isOwn), ...marks, level: own.level, value: own.value },
    ...days.filter((row) => !isOwn(row)).map((row) => ({ ...row, ...other, variant })),
  ];
  rows.sort((a, b) => (a.day ?? "").localeCompare(b.day ?? ""));
  const saidOn = detail.properties.date;
  return [...rows.map((row) => ({ ...row, saidOn })), ...historyRows(detail, disease)];
}

export function riskDownload(site, detail, days, choice) {
  const { disease } = choice;
  const own = disease.columns.map(({ key, saved_as }) => [saved_as || key, (row) => row[key]]);
  const columns = {
    [disease.date_key ?? disease.dated_by ?? "date"]: ({ day }) => day,
    level: ({ level }) => level.key,
    [disease.measure.key]: ({ value }) => value,
    interval_low: ({ low }) => low,
    interval_high: ({ high }) => high,
    ...(disease.what_if && { [disease.what_if.own]: ({ variant }) => variant }),
    ...Object.fromEntries(own),
    ...(!disease.dated_by && { forecast: ({ forecast }) => forecast }),
  };
  const meaning = {
    row: ({ kind }) => kind,
    said_on: ({ saidOn }) => saidOn,
    note: ({ note }) => note,
  };
  const rows = riskRows(detail, days, choice);
  return downloadButton("risk", `${site.stem}-${disease.key}`, detail, columns, rows, meaning);
}
