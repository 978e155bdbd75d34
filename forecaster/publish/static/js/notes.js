// Specialists' notes, which go when they expire even if no run has removed them.
import { shortDay } from "./days.js";
import { html } from "./dom.js";

export function notesFor(overview, sites) {
  const applies = (note, site) =>
    site.today <= note.expires &&
    (!note.region || note.region.toLowerCase() === site.region.toLowerCase());
  // A note for several regions is shown once.
  const merged = new Map();
  for (const note of overview.notes.filter((each) => sites.some((site) => applies(each, site)))) {
    const key = JSON.stringify({ ...note, region: Boolean(note.region) });
    const region = [merged.get(key)?.region, note.region].filter(Boolean).join(", ");
    merged.set(key, { ...note, region });
  }
  return [...merged.values()];
}

export function noteCard(note) {
  return html(
    "figure",
    { class: "note" },
    html("p", { class: "eyebrow" }, `Specialist’s note${note.region && ` · ${note.region}`}`),
    html("blockquote", {}, note.text),
    html(
      "figcaption",
      {},
      html("strong", {}, note.author),
      `, ${shortDay(note.date)}. Holds until ${shortDay(note.expires)}.`,
    ),
  );
}
