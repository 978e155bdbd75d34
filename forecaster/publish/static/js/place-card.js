// The answer for a place that is on no list: its cell's risk and course, or else the nearest sites.
import { shortDay, weekDay } from "./days.js";
import { diseaseLink } from "./disease-page.js";
import { html, setChildren } from "./dom.js";
import { LOW, NO_DATA, OFF_SEASON, glyph } from "./levels.js";
import { UNITS, capitalised, measured } from "./numbers.js";
import { inDegrees } from "./place-link.js";
import { riskParts } from "./risk-words.js";
import { adjust, linkWith } from "./route.js";
import { windowFrom } from "./sites.js";
import { cellAt, cellCourse } from "./surface-data.js";
import { paintLevel } from "./surface-key.js";
import { readingParts, shadingInWords } from "./surface-words.js";

const NEAREST_SITES = 3;
const WITHOUT_A_VALUE = new Map([
  [NO_DATA, "Too much weather is missing. The risk is unknown, and may be high."],
  [OFF_SEASON, "The disease is out of season here, or its model does not cover this region."],
]);

/** A list that looks like a bar chart, so a screen reader gets every day's level and value. */
function courseBars(surface, { disease, day: chosen }, days) {
  const tallest = Math.max(
    ...disease.scales.map((scale) => scale.cut_points.high),
    ...days.map(({ value }) => value ?? 0),
  );
  const bars = days.map(({ day, level, text, value, caveats }, n) => {
    const bar = paintLevel(html("span", { class: `day-bar ${level.key}` }), surface, level);
    bar.style.setProperty("--share", level === NO_DATA ? 1 : (value ?? 0) / tallest);
    const said = [`${weekDay(day)}: ${level.word}`, text, ...caveats].filter(Boolean).join(", ");
    const [number, month] = shortDay(day).split("\u00a0");
    const under = day === surface.today ? "today" : (n === 0 || number === "1") && month;
    return html(
      "li",
      { title: said, "aria-current": day === chosen ? "date" : null },
      html("span", { class: "unseen" }, said),
      html(
        "span",
        { class: "day-column", "aria-hidden": "true" },
        html("span", { class: "day-value" }, text),
        bar,
        glyph(level),
        html("span", { class: "day-value" }, number),
        html("small", {}, under || "\u00a0"),
      ),
    );
  });
  const title = `By ${disease.dated_by ? `${disease.dated_by} date` : "day"}`;
  const forecast = days.some(({ day, text }) => text && day > surface.scored_on);
  const scales = disease.scales.filter(({ horizon }) => horizon !== null);
  const remarks = [
    forecast && "Days ahead rest on the forecast.",
    scales.length > 1 && "Where a level starts differs a little from date to date.",
  ];
  return [
    html("h3", {}, title, html("small", {}, remarks.filter(Boolean).join(" "))),
    html("ol", { class: "day-bars" }, bars),
  ];
}

function adviceLine({ disease, day }, { level }, today) {
  const spray = level !== LOW && disease.dated_by && windowFrom(disease, day);
  if (spray && spray.deadline < today) {
    return html("p", {}, `The spray window has closed: its last day was ${shortDay(spray.deadline)}.`);
  }
  const text = spray
    ? `The spray window would be ${shortDay(spray.opens)} to ${shortDay(spray.deadline)}.`
    : disease.advice?.[level.code];
  return text && html("p", {}, html("strong", {}, text));
}

function nearestSites(place, { disease }, risks, units) {
  const here = L.latLng(place.latitude, place.longitude);
  const nearest = risks
    .map((risk) => ({
      risk,
      km: here.distanceTo([risk.site.latitude, risk.site.longitude]) / 1000,
    }))
    .sort((a, b) => a.km - b.km)
    .slice(0, NEAREST_SITES);
  const line = ({ risk, km }) => {
    const href = linkWith({ site: risk.site.id, disease: disease.key });
    const away = html("small", {}, `${measured(km, { ...units.distance, digits: 0 })} away`);
    const name = html("span", {}, html("a", { href }, risk.site.name), away);
    return html("li", { class: "pointed" }, name, riskParts(disease, risk));
  };
  return (
    nearest.length > 0 && [
      html("h3", {}, "The nearest sites", html("small", {}, "Each has its own weather and crop.")),
      html("ol", { class: "nearest" }, nearest.map(line)),
    ]
  );
}

export function placeCard(overview) {
  const [title, where, body] = [html("h2", { tabindex: -1 }), html("small"), html("div")];
  const element = html("section", { class: "card place-card", hidden: "" });
  const close = () => {
    element.parentElement.querySelector("input").focus({ preventScroll: true });
    adjust({ place: "", name: "" });
  };
  const button = html("button", {
    type: "button",
    "aria-label": "Close this place",
    onclick: close,
  });
  setChildren(element, html("header", {}, html("div", {}, title, where), button), body);

  async function answerFor(place, shading) {
    const cell = await cellAt(overview, place);
    if (!cell) {
      const off = "No value here: this place is water, or outside the region that is scored.";
      return { parts: overview.surface && html("p", {}, off) };
    }
    if (!shading) return { parts: html("p", {}, WITHOUT_A_VALUE.get(OFF_SEASON)) };
    const { days, notes } = await cellCourse(shading, cell);
    const unscored = { level: NO_DATA, text: "", caveats: [] };
    const reading = days.find(({ day }) => day === shading.day) ?? unscored;
    const remarks = [
      ...notes,
      reading.level !== OFF_SEASON && shading.note,
      reading.level === OFF_SEASON && shading.season && `Its season: ${shading.season}`,
      days.some(({ text }) => text) && "From gridded weather, which can differ from a field’s own.",
    ];
    const parts = [
      html("p", { class: "place-answer" }, readingParts(reading)),
      html("p", {}, WITHOUT_A_VALUE.get(reading.level) ?? shadingInWords(shading)),
      reading.text && adviceLine(shading, reading, overview.surface.today),
      days.some(({ text }) => text) && courseBars(overview.surface, shading, days),
      html("p", { class: "remark" }, remarks.filter(Boolean).join(" ")),
      diseaseLink(shading.disease),
    ];
    return { reading, parts };
  }

  return {
    element,
    title,
    /** Gives the reading that it shows, if any. */
    async show(place, shading, { view, choice, risks, isCurrent }) {
      const { reading, parts } = place ? await answerFor(place, shading) : {};
      if (!isCurrent()) return null;
      element.hidden = !place;
      if (!place) return null;
      const units = Object.hasOwn(UNITS, view.units) ? UNITS[view.units] : UNITS[overview.units];
      title.textContent = place.label || inDegrees(place);
      const about = [capitalised(choice.disease.name), place.label && inDegrees(place)];
      where.textContent = about.filter(Boolean).join(" · ");
      setChildren(body, parts, !reading?.text && nearestSites(place, choice, risks, units));
      return reading;
    },
  };
}
