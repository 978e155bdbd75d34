// A site's risk in a few words, the same in the table, on the map and among the nearest sites.
import { shortDay } from "./days.js";
import { html } from "./dom.js";
import { badge, caveatLine } from "./levels.js";
import { riskValue } from "./numbers.js";

/** What was reported, and when. */
export function settledInWords({ by_spray, day }) {
  return by_spray ? ["Sprayed", `on ${shortDay(day)}`] : ["Past the stage", `seen ${shortDay(day)}`];
}

export function riskParts(disease, risk) {
  const { level, value, caveats, outlookFor, settled } = risk;
  const [what, when] = settled ? settledInWords(settled) : [];
  return [
    badge(level),
    value !== null && [" ", html("span", { class: "value" }, riskValue(disease, risk))],
    caveatLine(caveats.filter((caveat) => caveat !== what?.toLowerCase())),
    outlookFor && html("small", {}, `outlook for ${shortDay(outlookFor)}`),
    settled && html("small", { class: "settled" }, `${what}${settled.by_spray ? "" : ","} ${when}`),
  ];
}
