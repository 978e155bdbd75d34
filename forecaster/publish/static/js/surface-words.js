// How the surface's layers and readings are put in words.
import { weekDay } from "./days.js";
import { html } from "./dom.js";
import { badge, caveatLine } from "./levels.js";
import { capitalised } from "./numbers.js";
import { withVariant } from "./sites.js";

/** The measure, the crop and the date, and the variant where there is a choice. */
export function shadingInWords({ disease, day, wanted, choices, case: kind }) {
  const { measure, crop, what_if } = disease;
  const kinds = Object.keys(choices).map((name) => wanted[name]);
  const grown = [kind, ...kinds, crop].filter(Boolean).join(" ");
  const name = capitalised(measure.name);
  if (!what_if) return `${name} in ${grown} on ${weekDay(day)}.`;
  const variant = what_if.variants.findIndex(([code]) => code === wanted[what_if.own]);
  const event = what_if.event.replace(crop, grown);
  return `${name} if ${event} on ${weekDay(day)}, ${withVariant({ disease, variant })}.`;
}

export function whyUnshaded(shading) {
  return shading && !shading.dates.includes(shading.day)
    ? "The grid is not scored for this date."
    : "For a field with no dates of its own, this disease is out of season or region across the map.";
}

export function readingParts({ level, text, caveats }) {
  return [badge(level), text && [" ", html("span", { class: "value" }, text)], caveatLine(caveats)];
}
