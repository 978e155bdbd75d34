// A long list, shown a part at a time. One that the reader comes back to is as long as she left it.
import { html } from "./dom.js";
import { wholeNumber } from "./numbers.js";
import { keepInHistory } from "./route.js";

const ROWS_AT_A_TIME = 50;
const listLengths = new Map(history.state?.lengths);

/** Rows go into `holder`. Each has a link, which takes the focus when more are asked for. */
export function pagedRows(holder) {
  const more = html("button", { type: "button", class: "more", onclick: extend });
  let list;

  function fillTo(length) {
    const rows = list.items.slice(holder.children.length, length).map(list.rowOf);
    for (const row of rows) holder.append(row);
    const left = list.items.length - holder.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${wholeNumber(left)} left)`;
    return rows;
  }

  function extend() {
    const [first] = fillTo(holder.children.length + ROWS_AT_A_TIME);
    first.querySelector("a").focus();
    if (!list.name) return;
    listLengths.set(list.name, holder.children.length);
    keepInHistory({ lengths: [...listLengths] });
  }

  return {
    more,
    /** `name` tells this list from others. Without one its length is not kept. */
    show(items, rowOf, name) {
      list = { items, rowOf, name };
      holder.replaceChildren();
      fillTo(listLengths.get(name) ?? ROWS_AT_A_TIME);
    },
  };
}
