// The chart's panels. Each has a title, a height, and `draw(x)`, where x places a moment.
import { DAY_MS, HOUR_MS, noonOf } from "./days.js";
import { svg, upright } from "./dom.js";
import { stretches } from "./hours.js";
import { HIGH, LOW, MODERATE, levelNamed, levelShape } from "./levels.js";
import { capitalised, converted, tickOf } from "./numbers.js";

const through = (points) => `M${points.map((point) => point.map((n) => n.toFixed(1))).join("L")}`;
const keyedStretches = (items, keyOf) => stretches(items, keyOf).filter(({ key }) => key);

function axis(x, y, values, label = String) {
  return values.map((value) => [
    svg("line", { class: "rule", x1: x.left, x2: x.right, y1: y(value), y2: y(value) }),
    svg("text", { class: "tick", x: x.left - 6, y: y(value) + 4 }, label(value)),
  ]);
}

function hourSpan(x, { items }, height, style) {
  const left = x(items[0].end - HOUR_MS);
  return svg("rect", { class: style, x: left, width: x(items.at(-1).end) - left, height });
}

/** Shades the hours that are not observed. An unknown value is hatched, never drawn as zero. */
function shading(x, hours, name, height) {
  return stretches(hours, (hour) => hour.kinds[name])
    .filter(({ key }) => key !== "observed")
    .map((stretch) => hourSpan(x, stretch, height, `shade ${stretch.key}`));
}

function linePanel(title, hours, name, valueOf, [bottom, top]) {
  const height = 72;
  const y = (value) => height * (1 - (value - bottom) / (top - bottom));
  const line = (x, { key, items, start }) => {
    const joined =
      (hours[start - 1]?.[name] ?? null) === null ? items : [hours[start - 1], ...items];
    const points = joined.map((hour) => [x(hour.end), y(valueOf(hour))]);
    return svg("path", { class: `trace ${name} ${key}`, d: `${through(points)}h0` });
  };
  const known = keyedStretches(hours, (hour) => hour[name] !== null && hour.kinds[name]);
  const ticks = known.length ? [bottom, (bottom + top) / 2, top] : [];
  return {
    title,
    height,
    draw: (x) => [shading(x, hours, name, height), axis(x, y, ticks), known.map((s) => line(x, s))],
  };
}

function rainPanel(hours, unit) {
  const height = 48;
  const step = unit.symbol === "mm" ? 5 : 0.2;
  const top =
    step * Math.max(1, Math.ceil(Math.max(...hours.map(({ rain }) => unit.of(rain ?? 0))) / step));
  const y = (value) => height * (1 - value / top);
  const bar = (x, { end, rain, kinds }) => {
    const tall = Math.max(1.5, height - y(unit.of(rain)));
    const width = Math.max(1.5, x(end) - x(end - HOUR_MS));
    return svg("rect", {
      class: `bar ${kinds.rain}`,
      x: x(end) - width,
      y: height - tall,
      width,
      height: tall,
    });
  };
  return {
    title: `Rain, ${unit.name} per hour`,
    height,
    draw: (x) => [
      shading(x, hours, "rain", height),
      axis(x, y, [0, top], (value) => String(Number(value.toFixed(1)))),
      hours.filter(({ rain }) => rain > 0).map((hour) => bar(x, hour)),
    ],
  };
}

function wetPanel(hours) {
  const height = 16;
  const spells = keyedStretches(hours, ({ wet, kinds }) => wet === 1 && kinds.wet);
  return {
    title: "Wet leaves",
    height,
    draw: (x) => [
      svg("rect", { class: "track", x: x.left, width: x.right - x.left, height }),
      shading(x, hours, "wet", height),
      spells.map((spell) => hourSpan(x, spell, height, `spell ${spell.key}`)),
    ],
  };
}

export function weatherPanels(hours, units) {
  const temp = (hour) => converted(hour.temp, units.temp);
  const temps = hours.map(temp).filter((value) => value !== null);
  const range = [
    10 * Math.floor(Math.min(...temps) / 10),
    10 * Math.floor(Math.max(...temps) / 10) + 10,
  ];
  const driest = Math.min(40, ...hours.map(({ humidity }) => humidity ?? 100));
  return [
    linePanel(`Temperature, ${units.temp.symbol}`, hours, "temp", temp, range),
    linePanel("Relative humidity, %", hours, "humidity", (h) => h.humidity, [
      20 * Math.floor(driest / 20),
      100,
    ]),
    rainPanel(hours, units.rain),
    wetPanel(hours),
  ];
}

const markAt = (x, level, left, top) => {
  const size = Math.min(0.75, (x(DAY_MS) - x(0)) / 20);
  return levelShape(level, `translate(${left} ${top}) scale(${size})`);
};

export function riskPanel(disease, days, reading, zone) {
  const height = 130;
  const { measure, dated_by, before_first_day } = disease;
  const reach = (d) => [d.high ?? 0, d.value ?? 0, d.scale?.cut_points.high ?? 0];
  const highest = Math.max(...[...days, reading].flatMap(reach));
  const step = 10 ** Math.ceil(Math.log10(measure.top / 3)) / 5;
  const most = measure.capped ? measure.top : Infinity;
  const top = Math.min(most, step * Math.max(1, Math.ceil((highest * 1.05) / step)));
  const middle = Number((top / 2).toFixed(measure.digits + 2 * measure.percent));
  const y = (value) => height * (1 - value / top);

  const draw = (x) => {
    const at = ({ day }) => x(noonOf(day, zone));
    const half = (x(DAY_MS) - x(0)) / 2;
    const shown = days.filter((day) => at(day) >= x.left && at(day) <= x.right);
    const box = (items, from, to, style) => {
      const [left, right] = [
        Math.max(x.left, at(items[0]) - half),
        Math.min(x.right, at(items.at(-1)) + half),
      ];
      return svg("rect", {
        x: left,
        width: right - left,
        y: y(to),
        height: y(from) - y(to),
        ...style,
      });
    };
    const zones = stretches(shown, (day) => day.value !== null && day.scale).map(
      ({ key: scale, items }) => {
        if (!scale) return box(items, 0, top, { class: "shade missing" });
        const edges = [0, scale.cut_points.moderate, scale.cut_points.high, top];
        return [LOW, MODERATE, HIGH].map(({ fill }, n) =>
          box(items, edges[n], edges[n + 1], { fill, opacity: 0.13 }),
        );
      },
    );
    const curves = keyedStretches(shown, (day) => day.value !== null).map(({ items }) => {
      const edge = (name) => items.map((day) => [at(day), y(day[name] ?? day.value)]);
      const points = edge("value");
      const links = items.slice(1).map(({ forecast }, n) =>
        svg("path", {
          class: `trace risk ${forecast ? "forecast" : ""}`,
          d: through(points.slice(n, n + 2)),
        }),
      );
      return [
        svg("path", {
          class: "interval",
          d: through([...edge("low"), ...edge("high").reverse()]),
        }),
        links,
      ];
    });
    const ends = [reading.low, reading.high].map((end) => y(end ?? reading.value));
    const chosen = reading.value !== null &&
      at(reading) >= x.left && [
        upright("whisker", at(reading), ...ends),
        svg("circle", { class: "chosen", cx: at(reading), cy: y(reading.value), r: 10 }),
        levelShape(reading.level, `translate(${at(reading)} ${y(reading.value)}) scale(0.75)`),
      ];
    const start = shown.length ? at(shown[0]) - half : x.left;
    const unscored =
      before_first_day &&
      start - x.left > 260 &&
      svg("text", { class: "tick", x: start - 10, y: height / 4 + 4 }, before_first_day);
    return [
      unscored,
      zones,
      axis(x, y, [0, middle, top], (value) => tickOf(disease, value)),
      curves,
      shown.map((day) =>
        markAt(x, day.level, at(day), day.value === null ? height / 2 : y(day.value)),
      ),
      chosen,
    ];
  };
  const title = `${capitalised(measure.name)}${dated_by ? `, by ${dated_by} date` : ""}`;
  return { title, height, draw };
}

export function historyPanel(history, zone) {
  const height = 16;
  const draw = (x) =>
    history.day.map((day, n) => {
      const left = Math.min(x(noonOf(day, zone)), x.right);
      return left >= x.left && markAt(x, levelNamed(history.level[n]), left, height / 2);
    });
  return { title: "This site’s level on each day", height, draw };
}
