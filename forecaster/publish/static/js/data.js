// Loads the site's files. Data that come as scripts also load in a page opened from disk.

export const FROM_DISK = location.protocol === "file:";

const arrived = new Map();
const requested = new Map();
window.forecasterData = (path, content) => arrived.set(path, content);

function addScript(path, edition) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = `${path}?${edition}`;
    script.onload = script.onerror = () => {
      script.remove();
      if (arrived.has(path)) resolve(arrived.get(path));
      else reject(new Error(`${path} did not load`));
      arrived.delete(path);
    };
    document.head.append(script);
  });
}

/** A new `edition` gets past the browser's cache. A file that failed is asked for again. */
export function loadScript(path, edition) {
  const key = `${path}?${edition}`;
  if (!requested.has(key)) {
    requested.set(key, addScript(path, edition));
    requested.get(key).catch(() => requested.delete(key));
  }
  return requested.get(key);
}

export async function loadJson(path, edition) {
  if (FROM_DISK) return loadScript(path.replace(/\.json$/, ".js"), edition);
  const response = await fetch(path, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${path} did not load`);
  return response.json();
}

/** The outlines change only with the release, which this script's own address names. */
const RELEASE = new URL(document.currentScript.src).search.slice(1);

export function loadOutlines(name) {
  return loadScript(`assets/${name}.js`, RELEASE);
}
