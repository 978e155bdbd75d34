// One site's page.
import { timeChart } from "./chart.js";
import { riskControls, segmented } from "./controls.js";
import { loadJson } from "./data.js";
import { fullDay, isDay, shortDay } from "./days.js";
import { guideCard } from "./disease-page.js";
import { html, pageTitle, prosePage, setChildren, toolbar } from "./dom.js";
import { riskDownload, weatherDownload } from "./downloads.js";
import { hoursOf } from "./hours.js";
import { noteCard, notesFor } from "./notes.js";
import { UNITS } from "./numbers.js";
import {
  fieldCard,
  horizonRemark,
  numberTables,
  stationCard,
  wordsExplained,
} from "./particulars.js";
import { courseOf, dailyRisks, propertyOf, readingOf, variantCode } from "./reading.js";
import { adjust, linkWith } from "./route.js";
import { keptSeason, seasonsCard } from "./seasons.js";
import { choiceOf, mostUrgentDisease } from "./sites.js";
import { reasonsCard, verdictCard } from "./verdict.js";

function controlsFor(site, detail, diseases) {
  return riskControls("site", diseases, site.today, (disease) => {
    const { window } = detail.explanations[disease.key];
    const own = window?.estimated_from ? "About" : "Its own:";
    return {
      usualDate: propertyOf(detail, disease, "scored_for") ?? site.today,
      date: window ? `${own} ${shortDay(window.opens)}` : "None given",
      variant: `Its own: ${variantCode(detail, { disease })}`,
    };
  });
}

/** A link may ask for a what-if whose date is no longer offered. */
function passedDateNotice(site, { disease, date }, view) {
  if (date || !disease.what_if || !isDay(view.date)) return null;
  const why = view.date < site.today ? "That date has passed" : "That date is not scored here";
  return html(
    "p",
    { class: "note" },
    `This link asks what happens if ${disease.what_if.event} on ${fullDay(view.date)}. `,
    `${why}, so this is the field’s own result. `,
    html("a", { href: linkWith({ date: "", [disease.what_if.noun]: "" }) }, "Dismiss"),
  );
}

/** A crop that borrows another's model may be timed from a stage of its own. */
function inOwnCrop(disease, { stage }) {
  if (!disease.spray || stage === disease.spray.stage) return disease;
  return {
    ...disease,
    spray: { ...disease.spray, stage },
    date_key: disease.dated_by,
    dated_by: disease.dated_by && stage,
    what_if: disease.what_if && { ...disease.what_if, event: `${stage} is` },
  };
}

export async function sitePage(overview, site) {
  const detail = await loadJson(`sites/${site.stem}.json`);
  const hours = hoursOf(await loadJson(detail.weather));
  const diseases = overview.diseases
    .filter(({ key }) => key in detail.explanations)
    .map((disease) => inOwnCrop(disease, detail.explanations[disease.key]))
    .map((disease) => (courseOf(detail, disease) ? disease : { ...disease, dates: [] }));
  if (!diseases.length) return prosePage(site.name, html("p", {}, "No disease is scored here."));
  const urgent = mostUrgentDisease(overview, diseases, [site]);
  const kept = diseases.find((disease) => keptSeason(detail, disease));
  const allOver = propertyOf(detail, urgent, "level") === "off_season";
  const usualDisease = (allOver && kept) || urgent;

  const subtitle = [...site.regions, detail.properties.variety].filter(Boolean).join(" · ");
  const controls = controlsFor(site, detail, diseases);
  const unitNames = [
    ["metric", "°C, mm"],
    ["us", "°F, in"],
  ];
  const unitSwitch = segmented("Units", "units", unitNames, (units) => adjust({ units }));
  const chart = timeChart(overview.interval);
  const back = html("a", { class: "back" }, "All sites");
  const summary = html("div", { class: "columns summary", "aria-live": "polite" });
  const [tables, downloads] = [html("div"), html("div", { class: "downloads" })];
  const [guide, seasons, notice] = [html("div"), html("div"), html("div", { role: "status" })];
  const particulars = html("div", { class: "columns" });

  return {
    element: html(
      "div",
      { class: "site-page" },
      toolbar(controls.element, back, pageTitle(site.name), html("p", {}, subtitle)),
      notice,
      summary,
      notesFor(overview, [site]).map(noteCard),
      html(
        "section",
        { class: "card" },
        html("div", { class: "card-head" }, html("h2", {}, "Risk and weather"), unitSwitch.element),
        chart.element,
        tables,
        downloads,
      ),
      seasons,
      guide,
      particulars,
    ),
    show(view) {
      const choice = choiceOf(diseases, view, usualDisease);
      const { disease } = choice;
      const system = Object.hasOwn(UNITS, view.units) ? view.units : overview.units;
      const units = UNITS[system];
      const days = dailyRisks(detail, choice);
      const reading = readingOf(detail, days, choice);

      back.href = linkWith({ site: "" });
      controls.show(choice, site.today);
      unitSwitch.show(system);
      setChildren(
        summary,
        verdictCard(overview, site, detail, reading, choice),
        reasonsCard(detail, reading, days, choice, system),
      );
      const [history, zone, now] = [
        detail.history[disease.key],
        detail.timezone,
        Date.parse(detail.as_of),
      ];
      chart.show({ disease, days, reading, history, hours, units, zone, now });
      const numbers = numberTables(detail, disease, days, units, overview.interval);
      setChildren(tables, horizonRemark(disease, days), numbers, wordsExplained(disease));
      setChildren(
        downloads,
        riskDownload(site, detail, days, choice),
        weatherDownload(site, detail, hours, units),
      );
      setChildren(notice, passedDateNotice(site, choice, view));
      setChildren(seasons, seasonsCard(detail, disease, overview.diseases));
      setChildren(guide, guideCard(disease));
      setChildren(particulars, fieldCard(detail, disease), stationCard(detail, hours, units));
    },
  };
}
