// Place names and their spellings, for the search. They load at the first search.
import { loadScript } from "./data.js";
import { LONGEST_QUERY } from "./search.js";

function gazetteerOf(file, { wordsOf, inShort }) {
  /** As it is written and in short, so that "sain" and "st cl" both find Saint Cloud. */
  const spellings = (words) => [words.join(""), words.map(inShort).join("")];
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
  function search(query) {
    const words = wordsOf(query.slice(0, LONGEST_QUERY));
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
  }

  return { search };
}

let loadedGazetteer;

export async function gazetteer(spelling) {
  loadedGazetteer ??= gazetteerOf(await loadScript("assets/towns.js"), spelling);
  return loadedGazetteer;
}
