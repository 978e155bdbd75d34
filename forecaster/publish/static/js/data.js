// Loads the site's files. Data that come as scripts also load in a page opened from disk.

export const FROM_DISK = location.protocol === "file:";

/** A file is not of the run that the page shows, so the two must not be shown together. */
export class OtherRun extends Error {}

const arrived = new Map();
const requested = new Map();
window.forecasterData = (path, content) => arrived.set(document.currentScript, content);
let shownRun;

/** The number alone would do, but that a new data folder counts from 1 again. */
export function runOf({ run, as_of }) {
  return `${run}-${Date.parse(as_of) / 1000}`;
}

function addScript(path, edition) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = `${path}?${edition}`;
    script.onload = script.onerror = () => {
      script.remove();
      if (arrived.has(script)) resolve(arrived.get(script));
      else reject(new Error(`${path} did not load`));
      arrived.delete(script);
    };
    document.head.append(script);
  });
}

async function fetchJson(path, edition) {
  const response = await fetch(`${path}?${edition}`, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${path} did not load`);
  return response.json();
}

/** A file that failed is asked for again. */
function once(path, load) {
  if (!requested.has(path)) {
    requested.set(path, load());
    requested.get(path).catch(() => requested.delete(path));
  }
  return requested.get(path);
}

/** At an address that no cache has seen. */
export function loadAfresh(path, load = addScript) {
  return load(path, Math.random().toString(36).slice(2));
}

/** Every file that is loaded later must be of its run. `wanted` is its edition, where known. */
export async function loadOverview(wanted, editionOf) {
  let overview = wanted && (await addScript("overview.js", wanted));
  if (!overview || editionOf(overview) !== wanted) overview = await loadAfresh("overview.js");
  shownRun = runOf(overview);
  return overview;
}

/** A cache may have taken an older file for this run's while the files were being copied. */
function loadOfRun(path, load) {
  const fits = (content) => !("run" in content) || runOf(content) === shownRun;
  return once(path, async () => {
    let content = await load(path, shownRun);
    if (!fits(content)) content = await loadAfresh(path, load);
    if (!fits(content)) throw new OtherRun(path);
    return content;
  });
}

export function loadScript(path) {
  return loadOfRun(path, addScript);
}

export function loadJson(path) {
  return FROM_DISK ? loadScript(path.replace(/\.json$/, ".js")) : loadOfRun(path, fetchJson);
}

/** The outlines change only with the release, which this script's own address names. */
export const RELEASE = new URL(document.currentScript.src).search.slice(1);

export function loadOutlines(name) {
  return once(name, () => addScript(`assets/${name}.js`, RELEASE));
}
