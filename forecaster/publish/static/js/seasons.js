// A field's seasons: the result that it keeps until harvest, and this season beside earlier ones.
import { DAY_MS, addDays, shortDay } from "./days.js";
import { card, html, svg } from "./dom.js";
import { stretches } from "./hours.js";
import { HIGH, LOW, MODERATE, NO_DATA, badge, levelNamed } from "./levels.js";
import { capitalised, counted, riskValue } from "./numbers.js";

const SEASON_LEVELS = { h: HIGH, m: MODERATE, l: LOW, n: NO_DATA };
/** A bar's height gives its level, as well as its colour. */
const BAR_HEIGHTS = { h: 24, m: 15, l: 6, n: 24 };
const STRIP_HEIGHT = 34;
const LEAP_YEAR = 2000;
const MOST_DATE_MARKS = 5;

/** This season's result for a disease, for as long as the crop stands. */
export function keptSeason(detail, disease) {
  const own = detail.seasons.find(({ standing }) => standing)?.diseases[disease.key];
  return own && headlineResult(own) ? own : null;
}

/** What was said at spray time or, where there was no such time, the highest level. */
export function headlineResult({ at_spray_time, highest }) {
  const result = at_spray_time ?? highest;
  const title = at_spray_time ? "At spray time" : "At its highest";
  return result && { ...result, title, level: levelNamed(result.level) };
}

export function resultValue(disease, { level, value }) {
  return value === null ? "" : riskValue(disease, { level, value });
}

function daysByLevel({ levels }) {
  const days = (letter) => levels.split(letter).length - 1;
  const words = ([letter, { word }]) =>
    `${counted(days(letter), "day")} ${letter === "n" ? "with " : ""}${word.toLowerCase()}`;
  return Object.entries(SEASON_LEVELS)
    .filter(([letter]) => days(letter) > 0)
    .map(words)
    .join(", ");
}

/** A day's number as if it fell in one and the same leap year, so that all seasons line up. */
function dayOfSeason({ season }, day) {
  const [year, month, ofMonth] = day.split("-").map(Number);
  return Date.UTC(LEAP_YEAR + year - season, month - 1, ofMonth) / DAY_MS;
}

function spanOfSeason(season, own) {
  const days = [own.first_day, addDays(own.first_day, own.levels.length), ...own.sprayed];
  return days.map((day) => dayOfSeason(season, day));
}

function seasonStrip(season, own, share) {
  const at = (n) => share(dayOfSeason(season, addDays(own.first_day, n)));
  const bar = ({ key, items, start: n }) =>
    svg("rect", {
      x: `${at(n)}%`,
      width: `${at(n + items.length) - at(n)}%`,
      y: STRIP_HEIGHT - BAR_HEIGHTS[key],
      height: BAR_HEIGHTS[key],
      fill: SEASON_LEVELS[key].fill,
      stroke: SEASON_LEVELS[key].edge,
      "stroke-dasharray": key === "n" ? "2 2" : null,
    });
  const sprayMark = (day) =>
    svg(
      "svg",
      { x: `${share(dayOfSeason(season, day) + 0.5)}%`, class: "spray-mark" },
      svg("path", { d: "M-5 0H5L0 8Z" }),
    );
  const bars = stretches([...own.levels], (letter) => letter).filter(({ key }) => key !== "-");
  const size = { class: "strip", height: STRIP_HEIGHT, "aria-hidden": "true" };
  return svg("svg", size, bars.map(bar), own.sprayed.map(sprayMark));
}

function seasonAxis([first, last], share) {
  const days = Array.from({ length: last - first }, (_, n) => first + n);
  const every = Math.ceil(days.length / MOST_DATE_MARKS);
  const label = (day) => shortDay(new Date(day * DAY_MS).toISOString().slice(0, 10));
  const marks = days
    .filter((day, n) => n % every === Math.floor(every / 2))
    .map((day) => svg("text", { x: `${share(day + 0.5)}%`, y: 12 }, label(day)));
  return svg("svg", { class: "strip-axis", height: 16, "aria-hidden": "true" }, marks);
}

function seasonInWords(disease, own) {
  const result = headlineResult(own);
  const value = result && [resultValue(disease, result), `on ${shortDay(result.day)}`].join(" ");
  const remarks = [
    `${capitalised(daysByLevel(own))}.`,
    own.sprayed.length > 0 && `Sprayed on ${own.sprayed.map(shortDay).join(", ")}.`,
    own.hindsight && "Some or all of it was worked out afterwards.",
  ];
  return [
    result && html("p", {}, `${result.title}: `, badge(result.level), ` ${value.trim()}`),
    html("small", {}, remarks.filter(Boolean).join(" ")),
  ];
}

function seasonList(seasons, disease) {
  const spans = seasons.map((season) => spanOfSeason(season, season.diseases[disease.key]));
  const span = [Math.min(...spans.flat()) - 2, Math.max(...spans.flat()) + 2];
  const share = (day) => (100 * (day - span[0])) / (span[1] - span[0]);
  const item = (season) => {
    const own = season.diseases[disease.key];
    const grown = [season.crop && capitalised(season.crop), season.variety].filter(Boolean);
    const name = html("p", {}, html("strong", {}, season.name), " ", grown.join(", "));
    return html(
      "li",
      {},
      html("div", {}, name, seasonInWords(disease, own)),
      html("div", {}, seasonStrip(season, own, share), seasonAxis(span, share)),
    );
  };
  return html("ul", { class: "seasons" }, seasons.map(item));
}

/** A field that rotates its crops had other diseases in other years. Those are folded away. */
export function seasonsCard(detail, disease, diseases) {
  const seasonsOf = ({ key }) => detail.seasons.filter((season) => key in season.diseases);
  const own = seasonsOf(disease);
  const former = diseases.filter((each) => !(each.key in detail.explanations));
  const others = former.filter((each) => seasonsOf(each).length > 0);
  if (!own.length && !others.length) return null;
  const folded = (each) =>
    html(
      "details",
      {},
      html("summary", {}, capitalised(each.name)),
      seasonList(seasonsOf(each), each),
    );
  return card(
    "Season by season",
    html("p", { class: "remark" }, "Each day’s level: the taller the bar, the higher. ▼ is a spray."),
    own.length > 0 && [html("h3", {}, capitalised(disease.name)), seasonList(own, disease)],
    others.length > 0 && [html("h3", {}, "In this field’s other crops"), others.map(folded)],
  );
}
