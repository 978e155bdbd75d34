// The front page: the choices, the map, the notes and the table.
import { riskControls } from "./controls.js";
import { weekDay } from "./days.js";
import { html, pageTitle, setChildren, toolbar } from "./dom.js";
import { groundView } from "./ground.js";
import { LEVELS, glyph, levelNamed } from "./levels.js";
import { noteCard, notesFor } from "./notes.js";
import { capitalised, counted, wholeNumber } from "./numbers.js";
import { riskMap } from "./risk-map.js";
import { adjust, currentView } from "./route.js";
import { siteTable } from "./site-table.js";
import { choiceOf, mostUrgentDisease, risksUnder, searchable, withVariant } from "./sites.js";

const NOTES_UNFOLDED = 1;
const TYPING_PAUSE_MS = 150;

function subtitle(choice) {
  const { measure, crop, dated_by, days_read, what_if } = choice.disease;
  const name = capitalised(measure.name);
  if (choice.date) {
    const variant = withVariant(choice, "each site’s own");
    return `${name} if ${what_if.event} on ${weekDay(choice.date)}, ${variant}.`;
  }
  if (choice.disease.summary) return choice.disease.summary;
  if (dated_by) return `${name} in each site’s ${crop}.`;
  const range = measure.percent ? "" : `, from 0 to ${measure.top}`;
  return `${name} of the last ${counted(days_read, "day")} in ${crop}${range}.`;
}

/** The legend, which also counts the sites and picks out one level. */
function levelFilter() {
  const items = LEVELS.toReversed().map((level) => {
    const count = html("strong");
    const onclick = () => adjust({ level: currentView().level === level.key ? "" : level.key });
    const attributes = { type: "button", class: level.key, onclick };
    const button = html(
      "button",
      attributes,
      html("span", {}, glyph(level), count),
      " ",
      level.word,
    );
    return { level, count, button };
  });
  const group = {
    class: "legend",
    role: "group",
    "aria-label": "Sites by level; press one to see only those",
  };
  return {
    element: html(
      "div",
      group,
      items.map(({ button }) => button),
    ),
    show(risks, chosen) {
      for (const { level, count, button } of items) {
        count.textContent = wholeNumber(risks.filter((risk) => risk.level === level).length);
        button.setAttribute("aria-pressed", level === chosen);
      }
    },
  };
}

function foldedNotes(notes) {
  const rest = notes.slice(NOTES_UNFOLDED);
  const regions = [...new Set(rest.map((note) => note.region || "every region"))].join(", ");
  const summary = html("summary", {}, `${counted(rest.length, "more note")}: ${regions}`);
  return [
    notes.slice(0, NOTES_UNFOLDED).map(noteCard),
    rest.length > 0 && html("details", {}, summary, rest.map(noteCard)),
  ];
}

function searchBox() {
  let timer;
  const input = html("input", {
    type: "search",
    "aria-label": "Search by site, region, town or county",
    placeholder: "Search by site, town or county",
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(
        () => input.isConnected && adjust({ q: input.value, at: "" }),
        TYPING_PAUSE_MS,
      );
    },
  });
  return input;
}

/** A region's exact name finds that region alone: "ND" is also in "Cleveland". */
function matching(risks, query) {
  const wanted = searchable(query).trim();
  if (!wanted) return risks;
  const regions = [...new Set(risks.map(({ site }) => site.region))];
  const named = new Set(regions.filter((region) => searchable(region) === wanted));
  const terms = wanted.split(/\s+/);
  return risks.filter(({ site }) =>
    named.size ? named.has(site.region) : terms.every((term) => site.words.includes(term)),
  );
}

export function mapPage(overview, sites) {
  const ground = groundView(overview, sites);
  const diseases = overview.diseases.filter(
    ({ key }) => overview.risks[key].level?.some((code) => code !== null) || ground.has(key),
  );
  const usualDisease = ground.usualDisease ?? mostUrgentDisease(overview, overview.diseases, sites);
  const today = sites[0]?.today ?? overview.surface?.today;
  const unchosen = ground.alone ? "Not known" : "Each site’s own";
  const own = { usualDate: today, date: unchosen, variant: unchosen };
  const controls = riskControls("map", diseases, today, () => own);
  const [title, explanation] = [pageTitle(), html("p", { "aria-live": "polite" })];
  const [legend, table, search] = [levelFilter(), siteTable(overview, diseases), searchBox()];
  const notes = html("div", { class: "notes" });
  const label = "Map of the sites. Arrow keys move it. The table lists the same sites.";
  const canvas = html("div", { class: "map", role: "group", "aria-label": label });
  let map, framedFor;

  return {
    element: html(
      "div",
      { class: "map-page" },
      toolbar(controls.element, title, explanation),
      html("div", { class: "map-pane" }, !ground.alone && legend.element, canvas, ground.key),
      html("div", { class: "list-pane" }, ground.card, notes, search, ground.lists(table.element)),
    ),
    async show(view, isCurrent) {
      const choice = choiceOf(overview.diseases, view, usualDisease);
      controls.show(choice);
      const risks = await risksUnder(overview, sites, choice);
      if (!isCurrent()) return;
      const [query, level] = [view.q ?? "", levelNamed(view.level)];
      const found = matching(risks, query);
      const shown = level ? found.filter((risk) => risk.level === level) : found;
      const foundSites = found.map(({ site }) => site);

      title.textContent = capitalised(choice.disease.name);
      explanation.textContent = ground.subtitle(choice) ?? subtitle(choice);
      if (document.activeElement !== search) search.value = query;
      legend.show(found, level);
      const noted = [...(query ? foundSites : sites), ...ground.everywhere];
      setChildren(notes, foldedNotes(notesFor(overview, noted)));
      table.show(shown, choice.disease, view.sort);

      map ??= riskMap(canvas, overview, sites);
      const frame = `${choice.disease.key} ${query}`;
      const corners = query ? [] : overview.surface?.corners;
      if (!map.lookAt(view.at) && frame !== framedFor && found.length) map.fit(foundSites, corners);
      framedFor = frame;
      map.show(shown, choice.disease);
      await Promise.all([map.ready, ground.show({ map, view, choice, risks, isCurrent })]);
    },
  };
}
