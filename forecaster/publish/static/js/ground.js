// All that the front page says of places that are not sites: the shading, a place, the counties.
import { areaTable, areasInWords } from "./area-table.js";
import { segmented } from "./controls.js";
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
function tableChoice(overview, spelling, siteTable, alone) {
  const areas = overview.surface?.area_kinds.length ? areaTable(overview, spelling) : null;
  const options = areas && [
    ["", "Sites"],
    ["areas", capitalised(areasInWords(overview.surface))],
  ];
  const choice = areas && !alone && segmented("List", "list", options, (list) => adjust({ list }));
  const listsAreas = (view) => Boolean(areas) && (alone || view.list === "areas");
  const holder = html("div", {}, !alone && siteTable);
  return {
    elements: [choice?.element, holder],
    listsAreas,
    async show(shading, turn) {
      const byArea = listsAreas(turn.view);
      if (choice) choice.show(byArea ? "areas" : "");
      if (byArea) await areas.show(shading, turn);
      const wanted = byArea ? areas.element : !alone && siteTable;
      if (turn.isCurrent() && holder.firstChild !== wanted) setChildren(holder, wanted);
    },
  };
}

export function groundView(overview, sites, spelling) {
  const { surface } = overview;
  const alone = Boolean(surface) && !sites.length;
  const [card, search] = [placeCard(overview), placeSearch(overview, spelling)];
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
      return surface ? [{ region: "", regions: [], today: surface.today }] : [];
    },
    card: card.element,
    key: key?.element,
    places: search.element,
    lists(siteTable) {
      tables = tableChoice(overview, spelling, siteTable, alone);
      return tables.elements;
    },
    listsAreas: (view) => tables.listsAreas(view),
    /** Null where the sites have the heading. */
    subtitle(choice) {
      if (!alone) return null;
      const shading = shadingOf(overview, choice, currentView());
      return shading?.file ? shadingInWords(shading) : whyUnshaded(shading);
    },
    /** `turn` holds the map, view, choice, sites' risks, `isRegion` and `isCurrent`. */
    show(turn) {
      layer ??= surfaceLayer(turn.map.leaflet, overview, pick);
      const shading = shadingOf(overview, turn.choice, turn.view);
      key?.show(shading, alone);
      return Promise.all([
        layer.shade(shading?.file),
        showPlace(shading, turn),
        search.show(turn),
        tables.show(shading, turn),
      ]);
    },
  };
}
