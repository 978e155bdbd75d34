// The lower part of a site's page: the field, the station, and the chart's numbers as tables.
import { dayAndTime, shortDay, weekDay, zoneName } from "./days.js";
import { card, definition, html, plainTable } from "./dom.js";
import { badge, levelNamed } from "./levels.js";
import { amountOf, capitalised, measured, percent, riskValue } from "./numbers.js";
import { courseOf, haveInterval, ownRow, propertyOf } from "./reading.js";

function pairsCard(title, ...pairs) {
  const items = pairs.map((pair) => definition(...pair));
  return card(title, html("dl", { class: "pairs" }, items));
}

export function fieldCard(detail, disease) {
  const degrees = (value, signs) =>
    `${Math.abs(value).toFixed(3)}°\u00a0${signs[Number(value < 0)]}`;
  const facts = Object.entries(detail.explanations[disease.key].field);
  return pairsCard(
    "The field",
    ...(facts.length ? facts : [["Crop", capitalised(disease.crop)]]),
    ["Place", `${degrees(detail.latitude, "NS")}, ${degrees(detail.longitude, "EW")}`],
    ["Model", `Version ${propertyOf(detail, disease, "model_version")}, run ${detail.run}`],
  );
}

export function stationCard(detail, hours, units) {
  const flat = detail.properties;
  const past = hours.filter(({ end }) => end <= Date.parse(detail.as_of));
  const share = (test) => past.filter(test).length / past.length;
  const shares = (title, name) => [
    `${title}, last ${Math.round(past.length / 24)} days`,
    ["observed", "filled", "forecast", "missing"]
      .map((kind) => [kind, share(({ kinds }) => kinds[name] === kind)])
      .filter(([, part]) => part > 0)
      .map(([kind, part]) => `${percent(part)} ${kind}`)
      .join(", "),
  ];
  const forecast = hours.findLast(({ origin }) => origin === "forecast");
  const when = (moment) => `${dayAndTime(moment, detail.timezone)} ${zoneName(moment, detail.timezone)}`;
  return pairsCard(
    "The weather station",
    ["Station", flat.station],
    [
      "Distance",
      flat.station_distance_km === null
        ? "Not known"
        : measured(flat.station_distance_km, units.distance),
    ],
    ["Last reading", flat.last_observed ? when(Date.parse(flat.last_observed)) : "None lately"],
    shares("Temperature", "temp"),
    shares("Humidity", "humidity"),
    shares("Rain", "rain"),
    ["Forecast", forecast ? `To ${when(forecast.end)}` : "None"],
  );
}

/** The curve can step where the model changes, which the weather alone would not explain. */
export function horizonRemark(disease, days) {
  const change = days.findIndex(({ scale }, n) => scale?.horizon < days[n - 1]?.scale?.horizon);
  if (change < 0) return null;
  return html(
    "p",
    { class: "remark" },
    `For ${disease.dated_by} from ${shortDay(days[change].day)}, weather does not cover the next ${days[change - 1].horizon} days, so a less certain model is used.`,
  );
}

export function wordsExplained(disease) {
  const terms = disease.card.flatMap((each) => Object.entries(each.terms ?? {}));
  const list = html(
    "dl",
    { class: "words" },
    terms.map((pair) => definition(...pair)),
  );
  return terms.length > 0 && html("details", {}, html("summary", {}, "What the words mean"), list);
}

function folded(title, headings, rows) {
  return (
    rows.length > 0 &&
    html("details", {}, html("summary", {}, title), plainTable(title, headings, rows))
  );
}

export function numberTables(detail, disease, days, units, interval) {
  const formats = {
    plain: (value) => value ?? "–",
    measure: (value) => amountOf(disease, value),
    percent,
    time: (time) => dayAndTime(Date.parse(time), detail.timezone),
    temperature: (celsius) => measured(celsius, units.temp),
  };
  const cells = (columns, row) => columns.map(({ key, format }) => formats[format](row[key]));
  const headings = (columns) => columns.map(({ heading }) => heading);
  const marked = (forecast, [first, ...rest]) => [first + (forecast ? " (forecast)" : ""), ...rest];

  const { heading, dated_by } = disease;
  const extras = disease.columns.filter((column) => column.heading);
  const range = ({ low, high }) =>
    low === null ? "–" : `${amountOf(disease, low)} to ${amountOf(disease, high)}`;
  const intervals = haveInterval(days) ? [interval] : [];
  const dayRow = (row) =>
    marked(row.forecast && !dated_by, [
      weekDay(row.day),
      badge(row.level),
      riskValue(disease, row),
      ...intervals.map(() => range(row)),
      ...cells(extras, row),
    ]);
  const own = ownRow(detail, disease);
  const [ownDay, ...ownCells] = own.value === null || own.outlook || !dated_by ? [] : dayRow(own);
  const ownLabel = own.meanOver ? `mean of ${own.meanOver.map(shortDay).join(" to ")}` : ownDay;
  const ownRows = ownDay ? [[html("strong", {}, "This field", html("small", {}, ownLabel)), ...ownCells]] : [];
  const ownTable = ({ key, title, columns }) => {
    const rows = courseOf(detail, disease)?.[key] ?? [];
    const cellsOf = (row) => marked(row.forecast, cells(columns, row));
    return folded(title, headings(columns), rows.map(cellsOf));
  };
  const history = detail.history[disease.key];
  const historyRow = (day, n) => [
    weekDay(day),
    badge(levelNamed(history.level[n])),
    riskValue(disease, { level: levelNamed(history.level[n]), value: history.value[n] }),
    history.hindsight[n] ? "Afterwards" : "That day",
  ];
  return [
    folded(
      dated_by ? `Risk by ${dated_by} date` : `${heading} by day`,
      [capitalised(dated_by ?? "day"), "Level", heading, ...intervals, ...headings(extras)],
      [...ownRows, ...days.map(dayRow)],
    ),
    disease.tables.map(ownTable),
    history.day.length > 1 &&
      folded(
        "Earlier days",
        ["Day", "Level", heading, "Worked out"],
        history.day.map(historyRow).reverse(),
      ),
  ];
}
