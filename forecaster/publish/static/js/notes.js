// Specialists' notes, which go when they expire even if no run has removed them.
import { shortDay } from "./days.js";
import { html } from "./dom.js";

const BRIEF = { letters: 300, lines: 4 };

export function notesFor(overview, sites) {
  const applies = (note, site) =>
    site.today <= note.expires &&
    (!note.region ||
      [site.region, ...site.regions].some((own) => own.toLowerCase() === note.region.toLowerCase()));
  // A note for several regions is shown once.
  const merged = new Map();
  for (const note of overview.notes.filter((each) => sites.some((site) => applies(each, site)))) {
    const key = JSON.stringify({ ...note, region: Boolean(note.region) });
    const region = [merged.get(key)?.region, note.region].filter(Boolean).join(", ");
    merged.set(key, { ...note, region });
  }
  return [...merged.values()];
}

/** A long note shows its first lines until the reader asks for the rest. */
export function briefNoteCard(note) {
  const figure = noteCard(note);
  if (note.text.length <= BRIEF.letters && note.text.split("\n").length <= BRIEF.lines) return figure;
  const fold = (folded) => {
    figure.classList.toggle("folded", folded);
    button.setAttribute("aria-expanded", !folded);
    button.textContent = folded ? "Read the whole note" : "Show less";
  };
  const onclick = () => fold(!figure.classList.contains("folded"));
  const button = html("button", { type: "button", onclick });
  figure.querySelector("blockquote").after(button);
  fold(true);
  return figure;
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
