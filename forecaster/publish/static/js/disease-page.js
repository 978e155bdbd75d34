// A disease in its own words: its page, and the passages that other pages borrow.
import { card, html, plainTable, prosePage } from "./dom.js";
import { HIGH, LOW, MODERATE, badge } from "./levels.js";
import { capitalised } from "./numbers.js";

function levelsTable({ label, columns }) {
  const row = (level, n) => [badge(level), ...Object.values(columns).map((cells) => cells[n])];
  return plainTable(label, ["Level", ...Object.keys(columns)], [HIGH, MODERATE, LOW].map(row));
}

function bulleted(items) {
  return (
    items.length > 0 &&
    html(
      "ul",
      {},
      items.map((item) => html("li", {}, item)),
    )
  );
}

export function passage({ heading, warning, text, equations, table, remark, points, terms }) {
  const term = ([name, meaning]) => [html("strong", {}, `${name}. `), meaning];
  return [
    heading && html("h3", {}, heading),
    text && html("p", {}, warning && html("strong", {}, `${warning} `), text),
    equations.map((equation) => html("p", { class: "equation" }, html("code", {}, equation))),
    table && levelsTable(table),
    remark && html("p", { class: "remark" }, remark),
    bulleted(points),
    bulleted(Object.entries(terms ?? {}).map(term)),
  ];
}

export function diseaseTitle({ name, crop }) {
  return `${capitalised(name)} of ${crop}`;
}

export function diseaseLink(disease) {
  const href = `#${new URLSearchParams({ page: "disease", disease: disease.key })}`;
  return html("p", {}, html("a", { href }, `${capitalised(disease.name)}: the model and its record`));
}

/** What to look for, on a site's page. */
export function guideCard(disease) {
  const parts = disease.guide.map((each) => passage({ ...each, heading: "" }));
  return card("In the field", parts, diseaseLink(disease));
}

/** Each heading opens a card. */
export function diseasePage(disease) {
  const cards = [];
  for (const each of disease.page) {
    if (each.heading) cards.push([each.heading]);
    cards.at(-1).push(passage({ ...each, heading: "" }));
  }
  const onMap = `#${new URLSearchParams({ disease: disease.key })}`;
  return prosePage(
    diseaseTitle(disease),
    html("p", {}, html("a", { href: onMap }, "See it on the map")),
    cards.map((parts) => card(...parts)),
  );
}
