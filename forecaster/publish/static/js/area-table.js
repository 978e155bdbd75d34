// The surface as a table by county, for readers who cannot use a map.
import { runOf } from "./data.js";
import { html, setChildren } from "./dom.js";
import { HIGH, LOW, MODERATE, NO_DATA, OFF_SEASON } from "./levels.js";
import { wholeNumber } from "./numbers.js";
import { pagedRows } from "./paged-rows.js";
import { placeLink } from "./place-link.js";
import { searchOver } from "./search.js";
import { areaRows } from "./surface-data.js";
import { paintLevel } from "./surface-key.js";
import { readingParts, shadingInWords, whyUnshaded } from "./surface-words.js";

const AREA_PLURALS = { county: "counties", town: "towns" };

export function areasInWords({ area_kinds }) {
  return area_kinds.map((kind) => AREA_PLURALS[kind]).join(" and ");
}

function areaShares(surface, { percents }) {
  const levels = [HIGH, MODERATE, NO_DATA, LOW, OFF_SEASON].filter(({ code }) => percents[code]);
  const parts = levels.map((level) => {
    const part = paintLevel(html("span"), surface, level);
    part.style.flexGrow = percents[level.code];
    return part;
  });
  const words = levels.map(({ code, word }) => `${percents[code]}% ${word.toLowerCase()}`);
  return [html("div", { class: "shares" }, parts), html("small", {}, words.join(", "))];
}

export function areaTable(overview, spelling) {
  const { surface } = overview;
  const byCounty = surface.area_kinds.includes("county");
  const headings = byCounty ? ["County", "Worst in it", "Share of its land"] : ["Town", "Risk"];
  const [caption, body] = [html("caption"), html("tbody")];
  const paged = pagedRows(body);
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

  function summary(shading) {
    const { disease, day } = shading;
    const href = `surface/${disease.key}.${day}.csv?${runOf(overview)}`;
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
    element: html("div", { class: "site-table area-table" }, table, paged.more),
    async show(shading, { view, isCurrent }) {
      const rows = shading?.file ? await areaRows(shading) : [];
      const search = searchOver(spelling, rows, ({ name, region }) => ({
        texts: [name],
        regions: [region],
      }));
      const { found } = search(view.q ?? "");
      if (!isCurrent()) return;
      ordered = found.sort((a, b) => b.rank - a.rank);
      setChildren(caption, shading?.file ? summary(shading) : whyUnshaded(shading));
      paged.show(ordered, areaRow, JSON.stringify([shading?.file, view.q]));
    },
  };
}
