// The top of a site's page: the level, how sure it is, the time left, and why.
import { shortDay, weekDay } from "./days.js";
import { card, definition, html, svg } from "./dom.js";
import {
  HIGH,
  LOW,
  MODERATE,
  NO_DATA,
  OFF_SEASON,
  badge,
  caveatLine,
  glyph,
  levelNamed,
} from "./levels.js";
import { amountOf, capitalised, counted, percent, riskValue, tickOf } from "./numbers.js";
import { linkWith } from "./route.js";
import { headlineResult, keptSeason, resultValue } from "./seasons.js";
import { daysToSpray, ownRisk, whatIfCaveats, withVariant } from "./sites.js";

/** The value and its interval on a bar that is divided at the cut-points. */
function gauge(disease, { value, low, high, scale }) {
  if (scale.cut_points.moderate === scale.cut_points.high) return null;
  const top = Math.max(disease.measure.top, value);
  const at = (amount) => `${(100 * Math.min(amount, top)) / top}%`;
  const edges = [0, scale.cut_points.moderate, scale.cut_points.high, top];
  const zones = [LOW, MODERATE, HIGH].map((level, n) =>
    svg("rect", {
      x: at(edges[n]),
      width: at(edges[n + 1] - edges[n]),
      y: 6,
      height: 14,
      fill: level.fill,
      opacity: 0.5,
    }),
  );
  const ticks = edges.map((edge, n) =>
    svg(
      "text",
      { x: at(edge), y: 37, "text-anchor": ["start", "middle", "middle", "end"][n] },
      tickOf(disease, edge),
    ),
  );
  return svg(
    "svg",
    { class: "gauge", height: 40, "aria-hidden": "true" },
    zones,
    ticks,
    low !== null && svg("line", { x1: at(low), x2: at(high), y1: 13, y2: 13 }),
    svg("circle", { cx: at(value), cy: 13, r: 7 }),
  );
}

function figure(overview, disease, reading) {
  const [{ low, high }, { measure }] = [reading, disease];
  const meaning = measure.percent || !measure.capped ? measure.name : `${measure.name}, of ${measure.top}`;
  const interval =
    low !== null && `${overview.interval}: ${amountOf(disease, low)} to ${amountOf(disease, high)}`;
  return html(
    "p",
    { class: "figure" },
    html("strong", {}, riskValue(disease, reading)),
    " ",
    html("span", {}, meaning, " ", html("small", {}, interval)),
  );
}

function fact(term, value, remark) {
  return definition(term, html("strong", {}, value), " ", html("small", {}, remark));
}

function sprayFact(spray, site, reading) {
  const { window, settled } = reading;
  if (settled) return null;
  if (!window && reading.level !== OFF_SEASON) {
    return fact("Spray window", "Stage unknown", `It opens at ${spray.stage}: check the field.`);
  }
  const left = daysToSpray({ site, ...reading });
  if (left === null) return null;
  const [estimated, stage] = [Boolean(window.estimated_from), spray.stage];
  const about = estimated ? "about " : "";
  let state = left > 0 ? `${about}${counted(left, "day")} left` : `ends ${about}today`;
  if (left < 0) state = estimated ? "probably closed" : "closed";
  if (window.opens > site.today) state = `opens ${about}${shortDay(window.opens)}`;
  const last = `The last day ${left < 0 ? "was" : "is"} ${about}${weekDay(window.deadline)}.`;
  const timing = estimated
    ? `The date of ${stage} is an estimate: check the field.`
    : `It is counted from ${stage}.`;
  return fact(`Spray window${estimated ? " (estimated)" : ""}`, capitalised(state), `${last} ${timing}`);
}

function riseLine(site, { rise }) {
  if (!rise || rise.day < site.today) return null;
  const words = `Days ahead: forecast to rise to ${rise.level} on ${weekDay(rise.day)}.`;
  return html("p", { class: `rise ${rise.level}` }, glyph(levelNamed(rise.level)), words);
}

function meanLine({ dated_by }, { meanOver }) {
  if (!meanOver) return null;
  const [first, last] = meanOver.map(shortDay);
  const words = `The figure is a mean over the likely ${dated_by} dates, ${first} to ${last}.`;
  return html("p", { class: "remark" }, words);
}

/** Once a disease's season is over, what was said in it stays until harvest. */
function keptFacts(detail, disease) {
  const kept = keptSeason(detail, disease);
  if (!kept) return [];
  const [result, { stage, stage_date }] = [headlineResult(kept), detail.properties];
  const when = result.hindsight ? "Worked out afterwards for" : "As said on";
  const sprayed = kept.sprayed.map(shortDay).join(", ");
  return [
    fact(
      result.title,
      [badge(result.level), " ", resultValue(disease, result)],
      `${when} ${weekDay(result.day)}.`,
    ),
    fact("Sprayed", sprayed || "None reported"),
    stage && fact("Growth stage", capitalised(stage), `Seen on ${weekDay(stage_date)}.`),
  ].filter(Boolean);
}

function factsOf(disease, { site, placeCaveats }, reading) {
  const { level, value, scale, baseline, baselineLevel } = reading;
  const record = !placeCaveats?.length && scale?.record[level.key];
  return [
    disease.spray && sprayFact(disease.spray, site, reading),
    record && fact("Track record", ...record),
    disease.baseline &&
      value !== null &&
      fact(
        "Published baseline",
        [badge(baselineLevel), baseline !== null && ` ${amountOf(disease, baseline)}`],
        disease.baseline,
      ),
  ].filter(Boolean);
}

function supposition({ level, day, horizon }, choice) {
  const { dated_by, what_if } = choice.disease;
  if (level === NO_DATA) {
    return `There is too little weather to score ${dated_by} on ${shortDay(day)}.`;
  }
  const through = horizon ? `${horizon} days after it` : "that day";
  return `If ${what_if.event} on ${shortDay(day)}, ${withVariant(choice, "this site’s")}, from weather through ${through}.`;
}

/** A spray window's advice changes with the reader's day, and a what-if has none. */
function adviceOn(today, disease, { settled, advice, level, value }) {
  const dated = advice?.findLast(({ day }) => day <= today);
  return settled ?? dated?.text ?? (value !== null && disease.advice?.[level.code]);
}

export function verdictCard(overview, site, detail, reading, choice) {
  const [{ level, value, own }, { disease }] = [reading, choice];
  const kind = own ? reading.outlook && "outlook" : "what if";
  const risk = ownRisk(overview, disease, site);
  const over = own && level === OFF_SEASON;
  const facts = over ? keptFacts(detail, disease) : factsOf(disease, { site, ...risk }, reading);
  const advice = over ? null : adviceOn(site.today, disease, reading);
  const caveats = () => (own ? risk.caveats : whatIfCaveats(overview, choice, risk));
  return html(
    "section",
    { class: `card verdict ${level.key}` },
    html("p", { class: "eyebrow" }, capitalised(disease.name), kind && ` · ${kind}`),
    html(
      "div",
      { class: "headline" },
      html("h2", {}, glyph(level), level.word, value !== null && " risk"),
      value !== null && figure(overview, disease, reading),
    ),
    value !== null && caveatLine(caveats()),
    value !== null && gauge(disease, reading),
    advice && html("p", { class: "advice" }, html("strong", {}, advice)),
    riseLine(site, reading),
    html("p", {}, own ? reading.reason : supposition(reading, choice)),
    meanLine(disease, reading),
    level === NO_DATA &&
      (!advice || reading.settled) &&
      html("p", {}, html("strong", {}, "The risk is unknown, which does not mean that it is low.")),
    facts.length > 0 && html("dl", { class: "facts" }, facts),
  );
}

function reasonItem(raises, text, effect) {
  return html("li", { class: raises ? "raises" : "lowers" }, text, " ", html("small", {}, effect));
}

function driverItem(disease, driver, units) {
  const [up, size] = [driver.effect > 0, Math.abs(driver.effect)];
  const by = disease.measure.percent
    ? counted(Math.round(size * 100), "percentage point")
    : amountOf(disease, size);
  const effect = `${up ? "Raises" : "Lowers"} the ${disease.heading.toLowerCase()} by ${by}`;
  return reasonItem(up, capitalised(driver[units]), effect);
}

function largestParts({ parts, heading, days_read }, reading, days) {
  const { part, cause, unit, before_day } = parts;
  const added = days.filter(({ day }) => day <= reading.day).slice(-days_read);
  return added
    .filter((row) => row[part] >= 0.05)
    .sort((a, b) => b[part] - a[part])
    .slice(0, 3)
    .map((row) =>
      reasonItem(
        true,
        `${counted(row[cause], unit)} ${before_day} ${weekDay(row.day)}`,
        `Adds ${row[part].toFixed(2)} to the ${heading.toLowerCase()}`,
      ),
    );
}

export function reasonsCard(detail, reading, days, { disease }, units) {
  const { drivers, notes } = detail.explanations[disease.key];
  const { forecast_share, filled_share } = reading;
  const cautions = [
    ...(reading.own ? notes : []),
    forecast_share > 0 && `${percent(forecast_share)} of the weather behind this result is a forecast.`,
    filled_share > 0 && `${percent(filled_share)} of the hours behind this result had no reading, and were filled in.`,
  ].filter(Boolean);

  let why = [];
  if (!reading.own) {
    const { noun } = disease.what_if;
    const href = linkWith({ date: "", [noun]: "" });
    const back = html("a", { href }, `the site’s own date and ${noun}`);
    why = [html("p", {}, "This is a what-if. Reasons and cautions are given for ", back, ".")];
  } else if (reading.value !== null) {
    const items = disease.parts
      ? largestParts(disease, reading, days)
      : drivers.map((driver) => driverItem(disease, driver, units));
    if (items.length) why = [html("ul", { class: "drivers" }, items)];
    else if (disease.no_drivers) why = [html("p", {}, disease.no_drivers)];
  }
  const list =
    cautions.length > 0 &&
    html(
      "ul",
      { class: "cautions" },
      cautions.map((text) => html("li", {}, text)),
    );
  if (!why.length) return list && card("Bear in mind", list);
  return card("Why", why, list && [html("h3", {}, "Bear in mind"), list]);
}
