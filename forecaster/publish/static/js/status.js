// When the results were made, whether they are stale, and whom they credit.
import { HOUR_MS, dayAndTime, fullDay } from "./days.js";
import { html, setChildren } from "./dom.js";
import { counted } from "./numbers.js";

const CHECK_EVERY_MS = 60_000;

function warnIfStale(overview) {
  const hours = (Date.now() - Date.parse(overview.as_of)) / HOUR_MS;
  const place = document.getElementById("stale");
  if (!overview.live || hours <= overview.map.stale_after_hours) return;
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

export function showStatus(overview) {
  const moment = Date.parse(overview.as_of);
  const zone = overview.live ? undefined : overview.sites.timezone[0];
  const zoneName = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "short" })
    .formatToParts(moment)
    .find((part) => part.type === "timeZoneName").value;
  const when = `${dayAndTime(moment, zone, fullDay)} ${zoneName}`;
  document.getElementById("updated").textContent = `${overview.live ? "Updated" : "As of"} ${when}`;

  const own = overview.simulated ? "simulated" : "station files supplied by the office";
  const sources = overview.credits.join("; ").replace(/\.$/, "") || own;
  document.getElementById("credits").textContent =
    `Weather: ${sources}. Outlines: Natural Earth and the US Census Bureau. Map drawn with Leaflet.`;

  warnIfStale(overview);
  setInterval(() => warnIfStale(overview), CHECK_EVERY_MS);
}
