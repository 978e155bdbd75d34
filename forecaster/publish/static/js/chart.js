// Risk and weather on one time axis, with a cursor that the pointer or the arrow keys move.
import {
  DAY_MS,
  HOUR_MS,
  addDays,
  dayAndTime,
  localDay,
  noonOf,
  shortDay,
  zoneName,
} from "./days.js";
import { html, setChildren, svg, upright } from "./dom.js";
import { capitalised, measured, riskValue } from "./numbers.js";
import { historyPanel, riskPanel, weatherPanels } from "./panels.js";
import { haveInterval } from "./reading.js";

const MARGIN = { left: 40, right: 6, top: 20, title: 30, bottom: 22 };
const NARROW = { width: 560, days: 12 };
const DATE_LABEL_PX = 52;
const KEY_STEPS = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowDown: -24,
  ArrowUp: 24,
  Home: -Infinity,
  End: Infinity,
};

function hatching() {
  const tile = {
    id: "hatch",
    width: 6,
    height: 6,
    patternUnits: "userSpaceOnUse",
    patternTransform: "rotate(45)",
  };
  return svg(
    "defs",
    {},
    svg("pattern", tile, svg("rect", { width: 1.5, height: 6, fill: "#b4bab5" })),
  );
}

function dateAxis(x, first, last, zone, bottom) {
  const every = Math.ceil(DATE_LABEL_PX / (x(DAY_MS) - x(0)));
  const marks = [];
  for (
    let n = 0, day = localDay(first, zone);
    day <= localDay(last, zone);
    n++, day = addDays(day, 1)
  ) {
    const [noon, midnight] = [x(noonOf(day, zone)), x(noonOf(day, zone) - DAY_MS / 2)];
    if (midnight >= x.left) marks.push(upright("rule", midnight, bottom, bottom + 5));
    if (n % every || noon < x.left || noon > x.right - 14) continue;
    marks.push(
      [bottom + 18, 12].map((y) => svg("text", { class: "date", x: noon, y }, shortDay(day))),
    );
  }
  return marks;
}

function drawing(width, { disease, days, reading, history, hours, units, zone, now }) {
  const marked = reading.value === null ? now : noonOf(reading.day, zone) - DAY_MS;
  const narrowStart = Math.min(now - NARROW.days * DAY_MS, marked);
  const shown = width < NARROW.width ? hours.filter(({ end }) => end > narrowStart) : hours;
  const first = shown[0].end - HOUR_MS;
  const last = Math.max(
    shown.at(-1).end,
    ...days.slice(-1).map(({ day }) => noonOf(day, zone) + DAY_MS / 2),
  );
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const x = Object.assign((moment) => left + ((moment - first) / (last - first)) * (right - left), {
    left,
    right,
  });

  const panels = [
    days.length > 0 && riskPanel(disease, days, reading, zone),
    history.day.length > 1 && historyPanel(history, zone),
    ...weatherPanels(shown, units),
  ].filter(Boolean);
  let bottom = MARGIN.top - 10;
  const groups = panels.map(({ title, height, draw }) => {
    const top = bottom + MARGIN.title;
    bottom = top + height;
    const present = upright("now", x(now), 0, height);
    const name = svg("text", { class: "title", x: width < NARROW.width ? 0 : left, y: -8 }, title);
    return svg("g", { transform: `translate(0 ${top})` }, draw(x), present, name);
  });
  const cursor = svg("line", { class: "cursor", y1: MARGIN.top, y2: bottom, visibility: "hidden" });
  const size = { width, height: bottom + MARGIN.bottom, "aria-hidden": "true" };
  return {
    x,
    shown,
    cursor,
    picture: svg("svg", size, hatching(), dateAxis(x, first, last, zone, bottom), groups, cursor),
  };
}

function hourInWords(hour, { disease, days, units, zone }) {
  const risk = days.find(({ day }) => day === localDay(hour.end, zone));
  const weather = Object.entries({
    temp: hour.temp === null ? "temperature unknown" : measured(hour.temp, units.temp),
    humidity: hour.humidity === null ? "humidity unknown" : `${Math.round(hour.humidity)}% humidity`,
    rain: `rain ${measured(hour.rain, units.rain)}`,
    wet: `leaves ${["dry", "wet"][hour.wet] ?? "unknown"}`,
  });
  const origins = new Set(Object.values(hour.origins).filter((origin) => origin !== "missing"));
  const marked = ([name, text]) =>
    origins.size > 1 && hour[name] !== null ? `${text} (${hour.origins[name]})` : text;
  const shared = origins.size === 1 ? ` (${[...origins][0]})` : "";
  const said = origins.size ? `${weather.map(marked).join(", ")}${shared}` : "no weather";
  const subject = disease.dated_by ? `${capitalised(disease.dated_by)} that day` : disease.heading;
  const value = risk && risk.value !== null ? `, ${riskValue(disease, risk)}` : "";
  return `${dayAndTime(hour.end, zone)} ${zoneName(hour.end, zone)}: ${said}.${risk ? ` ${subject}: ${risk.level.word.toLowerCase()}${value}.` : ""}`;
}

function chartKey(interval) {
  const names = {
    observed: "Observed",
    filled: "Filled in",
    forecast: "Forecast",
    missing: "Missing",
    ...(interval && { band: interval }),
    present: "When this was worked out",
  };
  const item = ([kind, name]) => html("li", {}, html("span", { class: `swatch ${kind}` }), name);
  return Object.entries(names).map(item);
}

export function timeChart(interval) {
  const key = html("ul", { class: "key" });
  const clock = html("p", { class: "remark" });
  const readout = html("p", { class: "readout", "aria-hidden": "true" });
  const plot = html("div", {
    class: "plot",
    tabindex: 0,
    role: "slider",
    "aria-label": "Hour shown in the chart",
  });
  let content, drawn, position;

  function point(wanted) {
    const { shown, x, cursor } = drawn;
    position = Math.max(0, Math.min(shown.length - 1, wanted));
    readout.textContent = hourInWords(shown[position], content);
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(shown[position].end));
    const values = { min: 0, max: shown.length - 1, now: position, text: readout.textContent };
    for (const [name, value] of Object.entries(values))
      plot.setAttribute(`aria-value${name}`, value);
  }

  function move(wanted) {
    point(wanted);
    drawn.cursor.removeAttribute("visibility");
  }

  function draw() {
    if (!plot.clientWidth) return;
    drawn = drawing(plot.clientWidth, content);
    setChildren(plot, drawn.picture);
    point(drawn.shown.findLastIndex(({ end }) => end <= content.now));
  }

  function follow(event) {
    const left = event.clientX - plot.getBoundingClientRect().left;
    move(drawn.shown.findLastIndex(({ end }) => drawn.x(end - HOUR_MS / 2) <= left));
  }

  plot.addEventListener("pointermove", follow);
  plot.addEventListener("pointerdown", follow);
  plot.addEventListener("keydown", (event) => {
    if (!(event.key in KEY_STEPS) || event.altKey) return;
    event.preventDefault();
    move(position + KEY_STEPS[event.key]);
  });
  addEventListener(
    "resize",
    () => drawn && plot.clientWidth !== drawn.x.right + MARGIN.right && draw(),
  );

  return {
    element: html("div", { class: "chart" }, key, clock, plot, readout),
    /** The element must be in the page, since its width is measured. */
    show(newContent) {
      content = newContent;
      setChildren(key, chartKey(haveInterval(content.days) && interval));
      const { now, zone } = content;
      clock.textContent = `Time zone: ${zoneName(now, zone, "longGeneric")}`;
      draw();
    },
  };
}
