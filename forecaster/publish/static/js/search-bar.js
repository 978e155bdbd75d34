// The search box, and the list of regions that fills it in.
import { html, setChildren } from "./dom.js";
import { adjust } from "./route.js";

const TYPING_PAUSE_MS = 150;

export function searchBar({ keyOf, stateNamesOf }) {
  let timer, offered;
  const input = html("input", {
    type: "search",
    "aria-label": "Search by site, region, variety, town or county",
    placeholder: "Site or place",
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(() => input.isConnected && searchFor(input.value), TYPING_PAUSE_MS);
    },
  });
  const list = html("select", { "aria-label": "Region", onchange: () => searchFor(list.value) });
  const byKey = new Map();

  function searchFor(q) {
    clearTimeout(timer);
    input.value = q;
    adjust({ q, at: "" });
  }

  function offer(regions) {
    byKey.clear();
    for (const region of regions) byKey.set(keyOf(region), byKey.get(keyOf(region)) ?? region);
    byKey.delete("");
    const names = [...byKey.values()].sort(new Intl.Collator(undefined, { numeric: true }).compare);
    setChildren(
      list,
      html("option", { value: "" }, "All regions"),
      names.map((value) => html("option", { value }, value)),
    );
    list.hidden = names.length < 2;
    offered = regions;
  }

  return {
    element: html("div", { class: "search-bar" }, list, input),
    show(query, regions) {
      if (regions !== offered) offer(regions);
      if (document.activeElement !== input) input.value = query;
      const state = stateNamesOf(query).map(keyOf);
      const keys = state.includes(keyOf(query)) ? [keyOf(query), ...state] : [keyOf(query)];
      list.value = keys.map((key) => byKey.get(key)).find(Boolean) ?? "";
    },
  };
}
