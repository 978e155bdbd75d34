// How the surface's layers and readings are put in words.
import { weekDay } from "./days.js";
import { html } from "./dom.js";
import { badge, caveatLine } from "./levels.js";
import { capitalised } from "./numbers.js";
import { withVariant } from "./sites.js";

/** The measure, the crop and the date, and the variant where there is a choice. */
export function shadingInWords({ disease, day, wanted, choices }) {
  const { measure, crop, what_if } = disease;
  const grown = [...Object.keys(choices).map((name) => wanted[name]), crop].join(" ");
  const name = capitalised(measure.name);
  if (!what_if) return `${name} in ${grown} on ${weekDay(day)}.`;
  const variant = what_if.variants.findIndex(([code]) => code === wanted[what_if.own]);
  const event = what_if.event.replace(crop, grown);
  return `${name} if ${event} on ${weekDay(day)}, ${withVariant({ disease, variant })}.`;
}

export function readingParts({ level, text, caveats }) {
  return [badge(level), text && [" ", html("span", { class: "value" }, text)], caveatLine(caveats)];
}
