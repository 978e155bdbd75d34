// Place names and their spellings, for the search and the table. They load at the first search.
import { loadScript } from "./data.js";
import { searchable } from "./sites.js";

const LONGEST_QUERY = 100;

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
    return { name: names[0] || countries[0], own, keys };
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
  function search(query, among = places) {
    const words = wordsOf(query.slice(0, LONGEST_QUERY));
    const readings = words.map((_, n) => ({
      names: spellings(words.slice(0, n + 1)),
      where: words.slice(n + 1).join(""),
    }));
    const fitting = (fits) =>
      among.filter(({ keys, region }) =>
        readings.some(
          ({ names, where }) =>
            keys.some((key) => names.some((name) => fits(key, name))) &&
            region.keys.some((key) => key.startsWith(where)),
        ),
      );
    const whole = fitting((key, name) => key === name || key === `${name}county`);
    return [...new Set([...whole, ...fitting((key, name) => key.startsWith(name))])];
  }

  /** Those of some rows, each with a name and a region, that are so named or in that region. */
  function matching(query, rows) {
    const byName = new Map(regions.map((region) => [region.name, region]));
    const named = rows.map((row) => ({
      row,
      keys: spellings(wordsOf(row.name.replace(" (part)", ""))),
      region: byName.get(row.region) ?? { own: [], keys: [""] },
    }));
    const key = wordsOf(query).join("");
    const inRegion = named.filter(({ region }) => region.own.includes(key));
    return new Set([...inRegion, ...search(query, named)].map(({ row }) => row));
  }

  return { search, matching };
}

let loadedGazetteer;

export async function gazetteer(overview) {
  loadedGazetteer ??= gazetteerOf(await loadScript("assets/towns.js", overview.run));
  return loadedGazetteer;
}
