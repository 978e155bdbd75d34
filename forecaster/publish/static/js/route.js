// The whole view is in the address after #, so every view has a link on any static host.

export function currentView() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** A link to the current view with some keys changed; an empty value removes its key. */
export function linkWith(changes) {
  const kept = Object.entries({ ...currentView(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(kept)}`;
}

/** Changes the address alone. */
export function remember(changes) {
  history.replaceState(history.state, "", linkWith(changes));
}

/** For what must outlast a reload, and has no place in a link. */
export function keepInHistory(changes) {
  history.replaceState({ ...history.state, ...changes }, "");
}

/** Changes the view within a page, which adds no step to the browser's Back button. */
export function adjust(changes) {
  remember(changes);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
