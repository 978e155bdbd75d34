// The surface as a table by county, for readers who cannot use a map.
import { html, setChildren } from "./dom.js";
import { gazetteer } from "./gazetteer.js";
import { HIGH, LOW, MODERATE, NO_DATA, OFF_SEASON } from "./levels.js";
import { wholeNumber } from "./numbers.js";
import { placeLink } from "./place-link.js";
import { searchable } from "./sites.js";
import { areaRows } from "./surface-data.js";
import { paintLevel } from "./surface-key.js";
import { readingParts, shadingInWords, whyUnshaded } from "./surface-words.js";

const AREAS_AT_A_TIME = 50;
const AREA_PLURALS = { county: "counties", town: "towns" };

export function areasInWords({ area_kinds }) {
  return area_kinds.map((kind) => AREA_PLURALS[kind]).join(" and ");
}

/** A state's code finds that state alone, as a region's name does among the sites. */
async function matchingAreas(overview, rows, query) {
  const terms = searchable(query).match(/[\p{L}\p{N}]+/gu) ?? [];
  if (!terms.length) return rows;
  const inRegion = rows.filter(({ region }) => searchable(region) === terms.join(" "));
  if (inRegion.length) return inRegion;
  const named = (await gazetteer(overview)).matching(query, rows);
  const holdsTerms = ({ name, region }) =>
    terms.every((term) => searchable(`${name} ${region}`).includes(term));
  return rows.filter((row) => named.has(row) || holdsTerms(row));
}

function areaShares(surface, { percents }) {
  const levels = [HIGH, MODERATE, NO_DATA, LOW, OFF_SEASON].filter(({ code }) => percents[code]);
  const parts = levels.map((level) => {
    const part = paintLevel(html("span"), surface, level);
    part.style.flexGrow = percents[level.code];
    return part;
  });
  const words = levels.map(({ code, word }) => `${percents[code]}%\u00a0${word.toLowerCase()}`);
  return [html("div", { class: "shares" }, parts), html("small", {}, words.join(", "))];
}

export function areaTable(overview) {
  const { surface } = overview;
  const byCounty = surface.area_kinds.includes("county");
  const headings = byCounty ? ["County", "Worst in it", "Share of its land"] : ["Town", "Risk"];
  const [caption, body] = [html("caption"), html("tbody")];
  const onclick = () => addRows()[0].querySelector("a").focus();
  const more = html("button", { type: "button", class: "more", onclick });
  const columns = headings.map((text) => html("th", { scope: "col" }, text));
  const table = html("table", {}, caption, html("thead", {}, html("tr", {}, columns)), body);
  let ordered = [];

  function areaRow(area) {
    const { name, region, kind } = area;
    const label = `${kind === "county" ? "A point in " : ""}${name}, ${region}`;
    const link = html("a", { href: placeLink({ ...area, label }) }, name);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, link, html("small", {}, region)),
      html("td", {}, readingParts(area)),
      byCounty && html("td", {}, kind === "county" && areaShares(surface, area)),
    );
  }

  function addRows() {
    const rows = ordered.slice(body.rows.length, body.rows.length + AREAS_AT_A_TIME).map(areaRow);
    body.append(...rows);
    more.hidden = body.rows.length === ordered.length;
    more.textContent = `Show more (${wholeNumber(ordered.length - body.rows.length)} left)`;
    return rows;
  }

  function summary(shading) {
    const { disease, day } = shading;
    const href = `surface/${disease.key}.${day}.csv?${overview.run}`;
    const noun = ordered.length === 1 ? ordered[0].kind : areasInWords(surface);
    return [
      html("a", { href, download: `${disease.key}-${day}.csv` }, "Download CSV"),
      ordered.length
        ? `${wholeNumber(ordered.length)} ${noun}, the most urgent first`
        : "No match.",
      html("small", {}, shadingInWords(shading)),
    ];
  }

  return {
    element: html("div", { class: "site-table area-table" }, table, more),
    async show(shading, { view, isCurrent }) {
      const rows = shading?.file ? await areaRows(overview, shading) : [];
      const found = await matchingAreas(overview, rows, view.q ?? "");
      if (!isCurrent()) return;
      ordered = found.sort((a, b) => b.rank - a.rank);
      setChildren(caption, shading?.file ? summary(shading) : whyUnshaded(shading));
      body.replaceChildren();
      addRows();
    },
  };
}
