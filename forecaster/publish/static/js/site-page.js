// One site's page.
import { timeChart } from "./chart.js";
import { riskControls, segmented } from "./controls.js";
import { loadJson } from "./data.js";
import { shortDay } from "./days.js";
import { guideCard } from "./disease-page.js";
import { html, pageTitle, prosePage, setChildren, toolbar } from "./dom.js";
import { riskDownload, weatherDownload } from "./downloads.js";
import { hoursOf } from "./hours.js";
import { noteCard, notesFor } from "./notes.js";
import { UNITS } from "./numbers.js";
import { fieldCard, horizonRemark, numberTables, stationCard } from "./particulars.js";
import { courseOf, dailyRisks, propertyOf, readingOf, variantCode } from "./reading.js";
import { adjust, linkWith } from "./route.js";
import { choiceOf, mostUrgentDisease } from "./sites.js";
import { reasonsCard, verdictCard } from "./verdict.js";

function controlsFor(site, detail, diseases) {
  return riskControls("site", diseases, site.today, (disease) => {
    const { window } = detail.explanations[disease.key];
    return {
      usualDate: propertyOf(detail, disease, "scored_for") ?? site.today,
      date: window ? `Its own: ${shortDay(window.opens)}` : "None given",
      variant: `Its own: ${variantCode(detail, { disease })}`,
    };
  });
}

export async function sitePage(overview, site) {
  const detail = await loadJson(`sites/${site.stem}.json`, overview.run);
  const hours = hoursOf(await loadJson(detail.weather, overview.run));
  const diseases = overview.diseases
    .filter(({ key }) => key in detail.explanations)
    .map((disease) => (courseOf(detail, disease) ? disease : { ...disease, dates: [] }));
  if (!diseases.length) return prosePage(site.name, html("p", {}, "No disease is scored here."));
  const usualDisease = mostUrgentDisease(overview, diseases, [site]);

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
  const guide = html("div");
  const particulars = html("div", { class: "columns" });

  return {
    element: html(
      "div",
      { class: "site-page" },
      toolbar(controls.element, back, pageTitle(site.name), html("p", {}, site.region)),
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
      controls.show(choice);
      unitSwitch.show(system);
      setChildren(
        summary,
        verdictCard(overview, site, reading, choice),
        reasonsCard(detail, reading, days, choice, system),
      );
      const [history, zone, now] = [
        detail.history[disease.key],
        detail.timezone,
        Date.parse(detail.as_of),
      ];
      chart.show({ disease, days, reading, history, hours, units, zone, now });
      const numbers = numberTables(detail, disease, days, units, overview.interval);
      setChildren(tables, horizonRemark(disease, days), numbers);
      setChildren(
        downloads,
        days.length > 0 && riskDownload(site, detail, days, choice),
        weatherDownload(site, detail, hours, units),
      );
      setChildren(guide, guideCard(disease));
      setChildren(particulars, fieldCard(detail, disease), stationCard(detail, hours, units));
    },
  };
}
