// All that the front page says of places that are not sites: the shading, a place, the counties.
import { areaTable, areasInWords } from "./area-table.js";
import { segmented } from "./controls.js";
import { localDay } from "./days.js";
import { isInSeasonAtSites } from "./disease-picker.js";
import { html, setChildren } from "./dom.js";
import { capitalised } from "./numbers.js";
import { placeCard } from "./place-card.js";
import { placeIn, placeKeys } from "./place-link.js";
import { placeSearch } from "./place-search.js";
import { adjust, currentView } from "./route.js";
import { shadingOf } from "./surface-data.js";
import { surfaceKey } from "./surface-key.js";
import { surfaceLayer } from "./surface-layer.js";
import { readingParts, shadingInWords, whyUnshaded } from "./surface-words.js";

/** The table of sites or that of counties, and the choice between them where there are both. */
function tableChoice(overview, siteTable, alone) {
  const areas = overview.surface?.area_kinds.length ? areaTable(overview) : null;
  const options = areas && [
    ["", "Sites"],
    ["areas", capitalised(areasInWords(overview.surface))],
  ];
  const choice = areas && !alone && segmented("List", "list", options, (list) => adjust({ list }));
  const holder = html("div", {}, !alone && siteTable);
  return {
    elements: [choice?.element, holder],
    async show(shading, turn) {
      const byArea = areas && (alone || turn.view.list === "areas");
      if (choice) choice.show(byArea ? "areas" : "");
      if (byArea) await areas.show(shading, turn);
      const wanted = byArea ? areas.element : !alone && siteTable;
      if (turn.isCurrent() && holder.firstChild !== wanted) setChildren(holder, wanted);
    },
  };
}

export function groundView(overview, sites) {
  const { surface } = overview;
  const alone = Boolean(surface) && !sites.length;
  const [card, search] = [placeCard(overview), placeSearch(overview)];
  const key = surface && surfaceKey(overview);
  let layer, tables, shownPlace, tapped;

  function pick(place) {
    tapped = placeKeys(place).place;
    adjust(placeKeys(place));
  }

  async function showPlace(shading, turn) {
    const { view, isCurrent } = turn;
    const place = placeIn(view);
    const reading = await card.show(place, shading, turn);
    if (!isCurrent()) return;
    const moved = place && view.place !== shownPlace;
    const label = reading && html("p", {}, readingParts(reading));
    const followedLink = moved && view.place !== tapped;
    layer.mark(place, label, followedLink && !view.at);
    // A tap leaves the reader on the map, where the pin answers her.
    if (followedLink && shownPlace !== undefined) card.title.focus();
    [shownPlace, tapped] = [view.place ?? null, null];
  }

  return {
    /** There is a grid, and no public site. */
    alone,
    /** The grid chooses only where no site is in season. */
    usualDisease: overview.diseases.some(isInSeasonAtSites)
      ? undefined
      : overview.diseases.find((disease) => disease.key === surface?.most_urgent),
    has: (disease) => Boolean(surface?.diseases[disease]),
    /** Stands for a site, so that notes for every region are shown. */
    get everywhere() {
      if (!surface) return [];
      const today = overview.live ? localDay(Date.now(), surface.timezone) : surface.today;
      return [{ region: "", today }];
    },
    card: card.element,
    key: key?.element,
    lists(siteTable) {
      tables = tableChoice(overview, siteTable, alone);
      return [search.element, tables.elements];
    },
    /** Null where the sites have the heading. */
    subtitle(choice) {
      if (!alone) return null;
      const shading = shadingOf(overview, choice, currentView());
      return shading?.file ? shadingInWords(shading) : whyUnshaded(shading);
    },
    /** `turn` holds the map, the view, the choice, the sites' risks and `isCurrent`. */
    show(turn) {
      layer ??= surfaceLayer(turn.map.leaflet, overview, pick);
      const shading = shadingOf(overview, turn.choice, turn.view);
      key?.show(shading, alone);
      return Promise.all([
        layer.shade(shading?.file),
        showPlace(shading, turn),
        search.show(turn.view, turn.isCurrent),
        tables.show(shading, turn),
      ]);
    },
  };
}
