// Specialists' notes, which go when they expire even if no run has removed them.
import { shortDay } from "./days.js";
import { html } from "./dom.js";

export function notesFor(overview, sites) {
  const applies = (note, site) =>
    site.today <= note.expires &&
    (!note.region || note.region.toLowerCase() === site.region.toLowerCase());
  return overview.notes.filter((note) => sites.some((site) => applies(note, site)));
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
