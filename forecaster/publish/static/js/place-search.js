// The towns, counties or coordinates that a search could mean.
import { html, setChildren } from "./dom.js";
import { gazetteer } from "./gazetteer.js";
import { counted } from "./numbers.js";
import { inDegrees, placeLink, realPlace } from "./place-link.js";

const MOST_PLACES_OFFERED = 6;
const FEWEST_LETTERS = 2;
const DEGREES = String.raw`([+-]?\d+(?:\.\d*)?)\s*°?\s*`;
const COORDINATES = new RegExp(`^\\(?${DEGREES}([ns]?)[\\s,;/]+${DEGREES}([ew]?)\\)?$`, "i");

function typedPoint(query) {
  const found = COORDINATES.exec(query.trim().replaceAll("−", "-"));
  const signed = (number, side) => (/[sw]/i.test(side) ? -Math.abs(number) : Number(number));
  return found && realPlace(signed(found[1], found[2]), signed(found[3], found[4]));
}

export function placeSearch(overview, spelling) {
  const element = html("div", { class: "places-found", "aria-live": "polite" });
  let shownFor;

  async function placesFor(query, isRegion) {
    const point = typedPoint(query);
    if (point) return [point];
    const typed = query.trim();
    const isState = spelling.isCode(isRegion ? typed.toUpperCase() : typed);
    if (typed.length < FEWEST_LETTERS || isState) return [];
    return (await gazetteer(spelling)).search(query);
  }

  function offer(place) {
    const label = place.county ? `Middle of ${place.label}` : place.label;
    const link = html(
      "a",
      { href: placeLink({ ...place, label }) },
      place.label ?? inDegrees(place),
    );
    return html("li", {}, link);
  }

  return {
    element,
    async show({ view, isRegion, isCurrent }) {
      const places = await placesFor(view.q ?? "", isRegion);
      // A list that is put in again is read out again.
      const key = JSON.stringify(view);
      if (!isCurrent() || key === shownFor) return;
      shownFor = key;
      const more = places.length - MOST_PLACES_OFFERED;
      setChildren(
        element,
        places.length > 0 && [
          html("p", { class: "eyebrow" }, overview.surface ? "Risk at" : "Sites nearest to"),
          html("ul", {}, places.slice(0, MOST_PLACES_OFFERED).map(offer)),
          more > 0 &&
            html("small", {}, `Type more, or add the state, for ${counted(more, "other")}.`),
        ],
      );
    },
  };
}
