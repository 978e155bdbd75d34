// Under the map: what the shading shows, its colours, and the choices that it alone has.
import { segmented } from "./controls.js";
import { dayAndTime } from "./days.js";
import { html, setChildren } from "./dom.js";
import { HIGH, LOW, MODERATE, NO_DATA } from "./levels.js";
import { capitalised } from "./numbers.js";
import { adjust } from "./route.js";
import { shadingInWords, whyUnshaded } from "./surface-words.js";

/** Styles are set through the DOM, since the page's policy forbids the attribute. */
export function paintLevel(element, { colours, stripe }, level) {
  const colour = colours[level.key] ?? "transparent";
  element.style.background =
    level === NO_DATA
      ? `repeating-linear-gradient(135deg, ${stripe} 0 1.5px, ${colour} 0 4.5px)`
      : colour;
  return element;
}

function swatches(surface) {
  const swatch = () => html("span", { class: "swatch" });
  const items = [HIGH, MODERATE, LOW, NO_DATA].map((level) =>
    html("li", {}, paintLevel(swatch(), surface, level), level.word),
  );
  const blank = html("li", {}, swatch(), "Not scored");
  return html("ul", { "aria-label": "The colours of the shading" }, items, blank);
}

/** Each lasts as long as the page, so it keeps the keyboard's focus. */
function shadingChoices(surface) {
  return Object.entries(surface.diseases).flatMap(([key, { choices }]) =>
    Object.entries(choices).map(([name, values]) => {
      const options = values.map((value) => [value, capitalised(value)]);
      const label = capitalised(name.replaceAll("_", " "));
      const control = segmented(label, `${key}-${name}`, options, (to) => adjust({ [name]: to }));
      return { key, name, ...control };
    }),
  );
}

function shadingCaption(shading, said) {
  if (!shading?.file) return `No shading. ${whyUnshaded(shading)}`;
  return [
    !said && [html("strong", {}, "Shading. "), shadingInWords(shading), " "],
    shading.warning && html("strong", {}, `${capitalised(shading.warning)}. `),
    shading.note && html("strong", {}, `${shading.note} `),
    "Tap any place for its risk.",
  ];
}

export function surfaceKey({ surface, as_of, simulated }) {
  const caption = html("p");
  const choices = shadingChoices(surface);
  const scored = dayAndTime(Date.parse(surface.as_of), surface.timezone);
  const warning = `The shading is out of date: it was last scored on ${scored}.`;
  return {
    element: html(
      "div",
      { class: "surface-key" },
      surface.as_of !== as_of && html("p", { class: "banner stale" }, warning),
      simulated && html("p", { class: "simulated" }, "Simulated weather"),
      html("div", {}, swatches(surface), caption),
      choices.map(({ element }) => element),
    ),
    /** `said` is whether the page's heading already says what is shaded. */
    show(shading, said) {
      setChildren(caption, shadingCaption(shading, said));
      for (const { key, name, element, show } of choices) {
        element.hidden = key !== shading?.disease.key;
        show(shading?.wanted[name]);
      }
    },
  };
}
