// Which sites or counties a search means. Case, accents and punctuation count for nothing.

export const LONGEST_QUERY = 100;
// Fewer letters than this must begin a word: "ar" is also in "Fargo".
const FEWEST_WITHIN_A_WORD = 3;

/** `tables` are the overview's `spelling`. */
export function spellingOf(tables) {
  const [shortForms, plain] = [tables.short_forms, tables.plain_letters].map(
    (table) => new Map(Object.entries(table)),
  );
  const wordsOf = (text) =>
    text
      .normalize("NFKD")
      .toLowerCase()
      .replace(/[^ -~]/gu, (letter) => plain.get(letter) ?? letter)
      .replace(/[\p{M}\p{Lm}]/gu, "")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const inShort = (word) => shortForms.get(word) ?? word;
  const keyOf = (text) => wordsOf(text).map(inShort).join("");
  const codes = new Set(tables.states.map(([code]) => code));

  /** The code and name of the state that a region is, or ends with, as "Cass County, ND" does. */
  function stateNamesOf(region) {
    const words = wordsOf(region);
    const code = words.length === 1 ? words[0].toUpperCase() : region.match(/\b[A-Z]+(?=\W*$)/)?.[0];
    const spaced = ` ${words.join(" ")}`;
    const coded = tables.states.filter((state) => state[0] === code);
    // West Virginia also ends with Virginia.
    const named = tables.states
      .filter(([, name]) => spaced.endsWith(` ${name.toLowerCase()}`))
      .sort((a, b) => b[1].length - a[1].length);
    return (coded.length ? coded : named.slice(0, 1)).flat();
  }

  return { wordsOf, inShort, keyOf, stateNamesOf, isCode: (text) => codes.has(text) };
}

/** Each word of the query as a pattern, for text whose every word follows a space. */
function termPatterns({ wordsOf, inShort, isCode }, query) {
  const codes = new Set(query.split(/[\s,.;]+/).filter(isCode).flatMap(wordsOf));
  return wordsOf(query).map((word) => {
    if (codes.has(word)) return new RegExp(` ${word} `);
    // It may run over several words, since people write both La Moure and LaMoure.
    const ways = [` ${[...word].join(" ?")}`, ` ${inShort(word)} `];
    if (word.length >= FEWEST_WITHIN_A_WORD || /[^a-z]/.test(word)) ways.push(word);
    return new RegExp(ways.join("|"), "u");
  });
}

/**
 * `describe(item)` gives its `regions`, and the other `texts` to look in.
 * A region's name, or its state's code or name, finds that region alone.
 */
export function searchOver(spelling, items, describe) {
  const { wordsOf, inShort, keyOf, stateNamesOf } = spelling;
  const regionNames = new Map();
  let entries;

  function namesOf(region) {
    if (!regionNames.has(region)) {
      const names = [region, ...stateNamesOf(region)];
      regionNames.set(region, { keys: names.map(keyOf), words: names.flatMap(wordsOf) });
    }
    return regionNames.get(region);
  }

  function entryOf(item) {
    const { regions, texts } = describe(item);
    const names = regions.map(namesOf);
    const words = [...wordsOf(texts.join(" ")), ...names.flatMap((each) => each.words)];
    const short = words.filter((word) => inShort(word) !== word).map(inShort);
    return { item, names, text: ` ${[...words, ...short].join(" ")} ` };
  }

  /** Gives what was `found`, and whether the query names a region. */
  return (query) => {
    const key = keyOf(query);
    if (!key) return { found: items, isRegion: false };
    entries ??= items.map(entryOf);
    const inRegion = entries.filter(({ names }) => names.some(({ keys }) => keys.includes(key)));
    const patterns = termPatterns(spelling, query.slice(0, LONGEST_QUERY));
    const fitting = inRegion.length
      ? inRegion
      : entries.filter(({ text }) => patterns.every((pattern) => pattern.test(text)));
    return { found: fitting.map(({ item }) => item), isRegion: inRegion.length > 0 };
  };
}
