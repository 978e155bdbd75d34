// The front page: the choices, the map, the notes and the table.
import { riskControls } from "./controls.js";
import { isDay, shortDay, weekDay } from "./days.js";
import { html, pageTitle, setChildren, toolbar } from "./dom.js";
import { groundView } from "./ground.js";
import { LEVELS, glyph, levelNamed } from "./levels.js";
import { briefNoteCard, notesFor } from "./notes.js";
import { capitalised, counted, wholeNumber } from "./numbers.js";
import { riskMap } from "./risk-map.js";
import { adjust, currentView } from "./route.js";
import { searchBar } from "./search-bar.js";
import { searchOver, spellingOf } from "./search.js";
import { siteTable } from "./site-table.js";
import { choiceOf, mostUrgentDisease, risksUnder, withVariant } from "./sites.js";

const NOTES_UNFOLDED = 1;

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
    notes.slice(0, NOTES_UNFOLDED).map(briefNoteCard),
    rest.length > 0 && html("details", {}, summary, rest.map(briefNoteCard)),
  ];
}

/** For a link that was made on another day. */
function lapsedDateNotice({ disease, date }, view, alone) {
  const { what_if, dates, dated_by } = disease;
  if (!what_if || !view.date || date) return null;
  const asked = isDay(view.date) ? `${dated_by} on ${shortDay(view.date)}` : `a ${dated_by} date`;
  const offered = dates.length
    ? `Only ${shortDay(dates[0])} to ${shortDay(dates.at(-1))} can be chosen now.`
    : "No date can be chosen now.";
  const instead = alone ? "The heading says what is shown." : "Each site’s own date is shown.";
  const onclick = () => adjust({ date: "", [what_if.noun]: "" });
  return html(
    "p",
    { class: "lapsed" },
    html("span", {}, html("strong", {}, `This link asks for ${asked}.`), ` ${offered} ${instead}`),
    html("button", { type: "button", onclick }, "Dismiss"),
  );
}

/** A search can find sites that the chosen disease or level leaves out. */
function whyNoneListed(matches, found, { disease }, level) {
  if (!matches.length) return "No site matches.";
  if (found.length) return `None is at the level “${level.word}”.`;
  const match = matches.length === 1 ? "matches" : "match";
  return `${counted(matches.length, "site")} ${match}, but not for ${disease.name}.`;
}

export function mapPage(overview, sites) {
  const spelling = spellingOf(overview.spelling);
  const ground = groundView(overview, sites, spelling);
  const findSites = searchOver(spelling, sites, ({ name, id, variety, regions }) => ({
    texts: [name, id, variety],
    regions,
  }));
  const regions = [...new Set(sites.flatMap((site) => site.regions))];
  const diseases = overview.diseases.filter(
    ({ key }) => overview.risks[key].level?.some((code) => code !== null) || ground.has(key),
  );
  const usualDisease = ground.usualDisease ?? mostUrgentDisease(overview, overview.diseases, sites);
  const today = () => sites[0]?.today ?? overview.surface?.today;
  const unchosen = ground.alone ? "Not known" : "Each site’s own";
  const own = { usualDate: today(), date: unchosen, variant: unchosen };
  const controls = riskControls("map", diseases, today(), () => own);
  const [title, explanation] = [pageTitle(), html("p", { "aria-live": "polite" })];
  const [legend, table] = [levelFilter(), siteTable(overview, diseases)];
  const search = searchBar(spelling);
  const notice = html("div", { class: "notice", role: "status" });
  const notes = html("div", { class: "notes" });
  const label = "Map of the sites. Arrow keys move it. The table lists the same sites.";
  const canvas = html("div", { class: "map", role: "group", "aria-label": label });
  const lists = ground.lists(table.element);
  let map, framedFor, shownNotes;

  return {
    element: html(
      "div",
      { class: "map-page" },
      toolbar(controls.element, title, explanation),
      notice,
      html("div", { class: "map-pane" }, !ground.alone && legend.element, canvas, ground.key),
      html(
        "div",
        { class: "list-pane" },
        ground.card,
        // Nothing that a search changes stands above its box.
        html("div", { class: "finder" }, search.element, ground.places, notes, lists),
      ),
    ),
    async show(view, isCurrent) {
      const choice = choiceOf(overview.diseases, view, usualDisease);
      controls.show(choice, today());
      const risks = await risksUnder(overview, sites, choice);
      if (!isCurrent()) return;
      const [query, level] = [view.q ?? "", levelNamed(view.level)];
      const { found: matches, isRegion } = findSites(query);
      const matched = new Set(matches);
      const found = risks.filter(({ site }) => matched.has(site));
      const shown = level ? found.filter((risk) => risk.level === level) : found;
      const foundSites = found.map(({ site }) => site);

      title.textContent = capitalised(choice.disease.name);
      explanation.textContent = ground.subtitle(choice) ?? subtitle(choice);
      const lapsed = lapsedDateNotice(choice, view, ground.alone);
      if (notice.textContent !== (lapsed?.textContent ?? "")) setChildren(notice, lapsed);
      search.show(query, ground.listsAreas(view) ? overview.surface.regions : regions);
      legend.show(found, level);
      const noted = [...(query ? foundSites : sites), ...ground.everywhere];
      const current = notesFor(overview, noted);
      // A note that the reader has opened stays open.
      if (JSON.stringify(current) !== shownNotes) setChildren(notes, foldedNotes(current));
      shownNotes = JSON.stringify(current);
      table.show(shown, choice, view, !shown.length && whyNoneListed(matches, found, choice, level));

      map ??= riskMap(canvas, overview, sites);
      const frame = `${choice.disease.key} ${query}`;
      const corners = query ? [] : overview.surface?.corners;
      if (!map.lookAt(view.at) && frame !== framedFor && found.length) map.fit(foundSites, corners);
      framedFor = frame;
      map.show(shown, choice.disease);
      const turn = { map, view, choice, risks, isRegion, isCurrent };
      await Promise.all([map.ready, ground.show(turn)]);
    },
  };
}
