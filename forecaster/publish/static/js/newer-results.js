// Keeps an open page on the latest run, or says that it is not.
import { RELEASE, loadAfresh, loadOverview, runOf } from "./data.js";
import { html, setChildren } from "./dom.js";
import { keepInHistory } from "./route.js";

/** A site that is withdrawn changes the files without a run. */
const editionOf = (file) => [runOf(file), Date.parse(file.updated), file.withdrawn ?? 0].join("-");

/** Null while the server cannot be reached. The age of the results then speaks for itself. */
function publishedNow() {
  return loadAfresh("current.js").catch(() => null);
}

/** False if that was tried before: some cache then holds on to the older files. */
function reloadFor(edition) {
  if (history.state?.reloadedFor === edition) return false;
  keepInHistory({ reloadedFor: edition, scroll: scrollY });
  location.reload();
  return true;
}

export function reloadButton() {
  return html("button", { type: "button", onclick: () => location.reload() }, "Reload");
}

function announce(style, headline, ...rest) {
  const place = document.getElementById("news");
  const banner = headline && html("p", { class: style }, html("strong", {}, headline), rest);
  // A notice that is put in again is read out again.
  if (place.textContent !== (banner?.textContent ?? "")) setChildren(place, banner);
}

function warnOfNewer() {
  const text = " They have not all reached this browser yet, so what is below is older. ";
  announce("banner stale", "There are newer results.", text, reloadButton());
}

/** Null if the page itself came out of a cache, and is being loaded again. */
export async function latestOverview() {
  const current = await publishedNow();
  if (current && current.release !== RELEASE && reloadFor(current.release)) return null;
  const overview = await loadOverview(current && editionOf(current), editionOf);
  if (current && current.run > overview.run) warnOfNewer();
  else if (history.state?.scroll >= 0 && history.state.reloadedFor === editionOf(overview)) {
    announce("banner", "New results have come in,", " and this page now shows them.");
  }
  return overview;
}

/** True if the page is being loaded again. `suspect` is set when a file failed or did not fit. */
export async function takeUpNewerResults(overview, suspect = false) {
  const current = await publishedNow();
  const same = !current || editionOf(current) === editionOf(overview);
  if (same && !suspect) return false;
  const latest = await loadAfresh("overview.js").catch(() => overview);
  const changed = editionOf(latest) !== editionOf(overview);
  if (changed && reloadFor(editionOf(latest))) return true;
  if (changed || current?.run > overview.run) warnOfNewer();
  return false;
}
