// When the results were made, whether they are stale, and whom they credit.
import { HOUR_MS, dayAndTime, fullDay, weekDay, zoneName } from "./days.js";
import { html, setChildren } from "./dom.js";
import { counted } from "./numbers.js";

export const CHECK_EVERY_MS = 60_000;

/** From midnight until the run, or while a run is late. */
function noteEarlierDay({ surface }, sites) {
  const places = surface ? [...sites, { scoredOn: surface.scored_on, today: surface.today }] : sites;
  const behind = places.length > 0 && places.every(({ scoredOn, today }) => scoredOn < today);
  const note = document.getElementById("earlier-day");
  note.hidden = !behind;
  if (!behind) return;
  const headline = html("strong", {}, `These levels are from ${weekDay(places[0].scoredOn)}.`);
  setChildren(note, headline, " Today’s are not out yet; this page will show them when they are.");
}

export function warnIfStale(overview, sites) {
  const hours = (Date.now() - Date.parse(overview.as_of)) / HOUR_MS;
  const place = document.getElementById("stale");
  if (!overview.live) return;
  if (hours <= overview.map.stale_after_hours) return noteEarlierDay(overview, sites);
  document.getElementById("earlier-day").hidden = true;
  const age =
    hours < 48 ? counted(Math.floor(hours), "hour") : counted(Math.floor(hours / 24), "day");
  const warning = html(
    "p",
    { class: "banner stale" },
    html("strong", {}, `Out of date: these results are ${age} old.`),
    " The risk may have changed. Reload the page, and do not rely on it while this warning stays.",
  );
  // An alert that is put in again is read out again.
  if (warning.textContent !== place.textContent) setChildren(place, warning);
}

/** Some licences ask for a link to the source that a credit names. */
function withLinks(credits) {
  const parts = credits.split(/\b((?:[\w-]+\.)+(?:com|org|gov|edu))\b/);
  return parts.map((part, n) => (n % 2 ? html("a", { href: `https://${part}/` }, part) : part));
}

export function showStatus(overview, sites) {
  const moment = Date.parse(overview.as_of);
  const ownZone = overview.sites.timezone[0] ?? overview.surface?.timezone;
  const zone = overview.live ? undefined : ownZone;
  const when = `${dayAndTime(moment, zone, fullDay)} ${zoneName(moment, zone)}`;
  document.getElementById("updated").textContent = `${overview.live ? "Updated" : "As of"} ${when}`;

  const usual = overview.simulated ? "The weather is simulated" : "Weather from the office’s files";
  const credits = overview.credits.map((credit) => credit.replace(/\.$/, ""));
  setChildren(
    document.getElementById("credits"),
    withLinks(credits.join(". ") || usual),
    ". Outlines from Natural Earth and the US Census Bureau. ",
    withLinks("Place names from GeoNames.org, CC BY 4.0. Map drawn with Leaflet."),
  );

  warnIfStale(overview, sites);
}
