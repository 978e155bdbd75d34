// The sortable list of sites. It is also the way to every site by keyboard or screen reader.
import { shortDay } from "./days.js";
import { html, setChildren } from "./dom.js";
import { OFF_SEASON } from "./levels.js";
import { capitalised, counted } from "./numbers.js";
import { pagedRows } from "./paged-rows.js";
import { riskParts, settledInWords } from "./risk-words.js";
import { adjust, linkWith } from "./route.js";
import { daysToSpray, ownRisk } from "./sites.js";

const ALPHABET = new Intl.Collator(undefined, { numeric: true });

const aside = (text) => text && html("small", {}, text);

function riskCell(disease, risk, besideSprayCell = false) {
  if (!risk) return aside(`no ${disease.crop}`);
  return riskParts(disease, besideSprayCell ? { ...risk, settled: null } : risk);
}

function sprayCell(risk) {
  if (risk.settled) {
    const [what, when] = settledInWords(risk.settled);
    return [what, aside(when)];
  }
  const left = daysToSpray(risk);
  if (left === null) return aside(risk.level !== OFF_SEASON && "stage unknown");
  const { opens, deadline, estimated_from } = risk.window;
  const about = estimated_from ? "about " : "";
  const doubt = estimated_from && html("small", { class: "estimated" }, "estimated");
  if (left < 0) return [aside(about ? "probably closed" : "closed"), doubt];
  let state = left ? capitalised(`${about}${counted(left, "day")} left`) : "Last day";
  if (!left && about) state = "About the last day";
  if (opens > risk.site.today) state = `From ${about}${shortDay(opens)}`;
  return [state, aside(`to ${about}${shortDay(deadline)}`), doubt];
}

/** `rank` puts the column's natural first row lowest; null goes last either way. */
function columnsFor(overview, disease, diseases, risks) {
  const byLevel = (risk) => risk && -(risk.level.code * 1e6 + (risk.value ?? 0));
  const site = {
    key: "name",
    title: "Site",
    rank: (risk) => risk.site.name,
    cell: ({ site: { id, name, regions, variety } }) => [
      html("a", { href: linkWith({ site: id, disease: disease.key }) }, name),
      aside([...regions, variety].filter(Boolean).join(" · ")),
    ],
  };
  const own = {
    key: "risk",
    title: "Risk",
    rank: byLevel,
    cell: (risk) => riskCell(disease, risk, Boolean(disease.spray)),
  };
  const stage = disease.spray && {
    key: disease.spray.stage,
    title: capitalised(disease.spray.stage),
    minor: true,
    rank: ({ window }) => window && Date.parse(window.opens),
    cell: ({ window }) =>
      window
        ? [window.estimated_from && "About ", shortDay(window.opens), aside(window.stage)]
        : aside("no date"),
  };
  const spray = {
    key: "spray",
    title: "Spray window",
    rank: (risk) => ((daysToSpray(risk) ?? -1) < 0 ? null : daysToSpray(risk)),
    cell: sprayCell,
  };
  const inSeason = (other) =>
    risks.some(({ site }) => ownRisk(overview, other, site)?.level.code > OFF_SEASON.code);
  const others = diseases
    .filter((other) => other !== disease && inSeason(other))
    .map((other) => ({
      key: `risk_${other.key}`,
      title: capitalised(other.name),
      minor: true,
      rank: (risk) => byLevel(ownRisk(overview, other, risk.site)),
      cell: (risk) => riskCell(other, ownRisk(overview, other, risk.site)),
    }));
  return [site, own, ...(stage ? [stage, spray] : []), ...others];
}

function sortedBy(risks, rank, sign) {
  const compare = (a, b) => (typeof a === "string" ? ALPHABET.compare(a, b) : a - b);
  return risks
    .map((risk) => [rank(risk), risk])
    .sort(([a], [b]) =>
      a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b),
    )
    .map(([, risk]) => risk);
}

function heading(column, sort) {
  const direction = { [column.key]: 1, [`-${column.key}`]: -1 }[sort];
  const highestFirst = column.key.startsWith("risk");
  // A third press brings back the most urgent first.
  const next = { 1: `-${column.key}`, "-1": "" }[direction] ?? column.key;
  const order = direction && (direction > 0 === highestFirst ? "descending" : "ascending");
  return html(
    "th",
    { scope: "col", "aria-sort": order, class: column.minor ? "minor" : null },
    html(
      "button",
      { type: "button", id: `sort-${column.key}`, onclick: () => adjust({ sort: next }) },
      column.title,
    ),
  );
}

export function siteTable(overview, diseases) {
  const [caption, head, body] = [html("caption"), html("thead"), html("tbody")];
  const table = html("table", {}, caption, head, body);
  const paged = pagedRows(body);
  let columns;

  function rowOf(risk) {
    const cell = (column, n) =>
      html(
        n ? "td" : "th",
        { scope: n ? null : "row", class: column.minor ? "minor" : null },
        column.cell(risk),
      );
    return html("tr", {}, columns.map(cell));
  }

  return {
    element: html("div", { class: "site-table" }, table, paged.more),
    show(risks, { disease, date, variant }, { sort = "", q, level }, whyNone) {
      columns = columnsFor(overview, disease, diseases, risks);
      const column = columns.find(({ key }) => key === sort.replace(/^-/, ""));
      let ordered = risks.toSorted((a, b) => a.rank - b.rank || b.value - a.value);
      if (column) ordered = sortedBy(ordered, column.rank, sort.startsWith("-") ? -1 : 1);
      const order = column ? `by ${column.title.toLowerCase()}` : "the most urgent first";
      const text = risks.length ? `${counted(risks.length, "site")}, ${order}` : whyNone;
      setChildren(caption, text);

      const focused = head.contains(document.activeElement) && document.activeElement.id;
      setChildren(
        head,
        html(
          "tr",
          {},
          columns.map((each) => heading(each, sort)),
        ),
      );
      if (focused) document.getElementById(focused)?.focus();
      paged.show(ordered, rowOf, JSON.stringify([disease.key, date, variant, sort, q, level]));
    },
  };
}
