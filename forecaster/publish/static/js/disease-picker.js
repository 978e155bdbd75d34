// Choosing a disease: a row of buttons for a few, and for many a list by crop.
import { html } from "./dom.js";
import { HIGH, MODERATE, OFF_SEASON } from "./levels.js";
import { capitalised, wholeNumber } from "./numbers.js";

export const MOST_BUTTONS = 4;

/** Pairs of a crop and its diseases, in the order given. */
export function byCrop(diseases) {
  const crops = [...new Set(diseases.map(({ crop }) => crop))];
  return crops.map((crop) => [crop, diseases.filter((disease) => disease.crop === crop)]);
}

export function isInSeason(disease) {
  return disease.shaded || isInSeasonAtSites(disease);
}

export function isInSeasonAtSites(disease) {
  return disease.level_counts.some((count, code) => count > 0 && code !== OFF_SEASON.code);
}

function withWorstCount({ name, level_counts, mailed }) {
  const worst = mailed && [HIGH, MODERATE].find(({ code }) => level_counts[code] > 0);
  const count = worst ? ` · ${wholeNumber(level_counts[worst.code])} ${worst.key}` : "";
  return `${capitalised(name)}${count}`;
}

/** Those in season come first, under their crops. */
export function diseaseList(id, diseases, onchange) {
  const group = (label, own, nameOf) =>
    own.length > 0 &&
    html(
      "optgroup",
      { label },
      own.map((disease) => html("option", { value: disease.key }, nameOf(disease))),
    );
  const select = html(
    "select",
    { id, onchange: () => onchange(select.value) },
    byCrop(diseases.filter(isInSeason)).map(([crop, own]) =>
      group(capitalised(crop), own, withWorstCount),
    ),
    group(
      "Off season",
      diseases.filter((disease) => !isInSeason(disease)),
      ({ name, crop }) => `${capitalised(name)} of ${crop}`,
    ),
  );
  const label = html("label", { for: id }, "Disease");
  return {
    element: html("div", { class: "field disease" }, label, select),
    show: (key) => (select.value = key),
  };
}
