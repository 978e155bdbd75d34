// The towns, counties or coordinates that a search could mean. The list loads at the first search.
import { loadScript } from "./data.js";
import { html, setChildren } from "./dom.js";
import { counted } from "./numbers.js";
import { inDegrees, placeLink, realPlace } from "./place-link.js";
import { searchable } from "./sites.js";

const MOST_PLACES_OFFERED = 6;
const FEWEST_LETTERS = 2;
const DEGREES = String.raw`([+-]?\d+(?:\.\d*)?)\s*°?\s*`;
const COORDINATES = new RegExp(`^\\(?${DEGREES}([ns]?)[\\s,;/]+${DEGREES}([ew]?)\\)?$`, "i");

function typedPoint(query) {
  const found = COORDINATES.exec(query.trim().replaceAll("−", "-"));
  const signed = (number, side) => (/[sw]/i.test(side) ? -Math.abs(number) : Number(number));
  return found && realPlace(signed(found[1], found[2]), signed(found[3], found[4]));
}

function gazetteerOf(file) {
  const [shortForms, plain] = [file.short_forms, file.plain_letters].map(
    (table) => new Map(Object.entries(table)),
  );
  const wordsOf = (text) =>
    searchable(text)
      .replace(/[^ -~]/gu, (letter) => plain.get(letter) ?? letter)
      .replace(/\p{Lm}/gu, "")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  /** As it is written and in short, so that "sain" and "st cl" both find Saint Cloud. */
  const spellings = (words) => [
    words.join(""),
    words.map((word) => shortForms.get(word) ?? word).join(""),
  ];
  const regions = file.regions.map(([names, countries]) => {
    const [own, wider] = [names, countries].map((all) => all.map((n) => wordsOf(n).join("")));
    const keys = ["", ...own].flatMap((key) => wider.map((country) => key + country));
    return { name: names[0] || countries[0], keys };
  });
  const places = file.name.map((name, n) => ({
    keys: spellings(wordsOf(name)),
    region: regions[file.region[n]],
    label: `${name}, ${regions[file.region[n]].name}`,
    county: n >= file.counties_from,
    latitude: file.latitude[n],
    longitude: file.longitude[n],
  }));

  /** Whole names come first, then those that begin so. The list's own order is by size. */
  return (query) => {
    const words = wordsOf(query);
    const readings = words.map((_, n) => ({
      names: spellings(words.slice(0, n + 1)),
      where: words.slice(n + 1).join(""),
    }));
    const fitting = (fits) =>
      places.filter(({ keys, region }) =>
        readings.some(
          ({ names, where }) =>
            keys.some((key) => names.some((name) => fits(key, name))) &&
            region.keys.some((key) => key.startsWith(where)),
        ),
      );
    const whole = fitting((key, name) => key === name || key === `${name}county`);
    return [...new Set([...whole, ...fitting((key, name) => key.startsWith(name))])];
  };
}

export function placeSearch(overview) {
  const element = html("div", { class: "places-found", "aria-live": "polite" });
  let search, shownFor;

  async function placesFor(query) {
    const point = typedPoint(query);
    if (point) return [point];
    if (query.trim().length < FEWEST_LETTERS) return [];
    search ??= gazetteerOf(await loadScript("assets/towns.js", overview.run));
    return search(query.slice(0, 100));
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
    async show(view, isCurrent) {
      const places = await placesFor(view.q ?? "");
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
