// The grid's published files. Python has worded every value; a cell holds only a number into them.
import { loadScript } from "./data.js";
import { LEVELS } from "./levels.js";

// A point on the very edge between two cells goes to the one north or east of it, as in Python.
const PAST_THE_EDGE = 1e-7;

const surfaceFile = (name) => loadScript(`surface/${name}.js`);

/** The date and variant that are shaded under the reader's choices; null without the disease. */
export function shadingOf({ surface }, { disease, date, variant }, view) {
  const own = surface?.diseases[disease.key];
  if (!own) return null;
  const wanted = { ...own.variants[own.usual] };
  for (const [name, values] of Object.entries(own.choices)) {
    if (values.includes(view[name])) wanted[name] = view[name];
  }
  if (variant !== null) wanted[disease.what_if.own] = disease.what_if.variants[variant][0];
  const number = own.variants.findIndex((each) =>
    Object.entries(wanted).every(([name, value]) => each[name] === value),
  );
  const day = date ?? own.usual_day;
  const file = own.drawn.includes(day) ? `${disease.key}.${day}.${number}` : null;
  return { ...own, disease, day, wanted, number, file };
}

async function readingsOf({ disease }) {
  const { readings } = await surfaceFile(`${disease.key}.readings`);
  return (number, remark) => {
    const [code, text, value, caveats] = readings[number];
    return {
      level: LEVELS[code],
      text,
      value,
      caveats: text ? caveats.concat(remark.caveats) : [],
    };
  };
}

/** Gives the nth of `count` numbers, which are packed a byte at a time and deflated. */
async function unpacked(text, count) {
  const deflated = new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]);
  const stream = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  return (n) => {
    let number = 0;
    for (let at = n, worth = 1; at < bytes.length; at += count, worth *= 256) {
      number += bytes[at] * worth;
    }
    return number;
  };
}

/** The cell that holds a place, as its square and its position there; null where there is none. */
export async function cellAt(overview, { latitude, longitude }) {
  if (!overview.surface) return null;
  const { south, west, side, across, numbers } = overview.surface.squares;
  const eastOfCorner = (((longitude - west) % 360) + 360) % 360;
  const [row, column] = [latitude - south, eastOfCorner].map((way) => Math.floor(way / side));
  const square = row * across + column;
  if (column >= across || !numbers.includes(square)) return null;

  const { scale, north, east, reach, absent } = await surfaceFile(`cells.${square}`);
  const [y, x] = [latitude + PAST_THE_EDGE, west + eastOfCorner + PAST_THE_EDGE];
  const shrink = Math.cos((latitude * Math.PI) / 180);
  const away = (up, right) => Math.hypot(up / scale - y, (right / scale - x) * shrink);
  let [nearest, least] = [null, reach * 1.001];
  for (let n = 0, up = 0, right = 0; n < north.length; n += 1) {
    up += north[n];
    right += east[n];
    const distance = away(up, right);
    if (distance < least) [nearest, least] = [n, distance];
  }
  if (nearest === null || absent.some(([up, right]) => away(up, right) < least)) return null;
  return { square, position: nearest, count: north.length };
}

/** A cell's reading on each date, for the variant that is shaded, and what is said of the place. */
export async function cellCourse(shading, { square, position, count }) {
  const { disease, dates, variants, number, remarks } = shading;
  const [file, reading] = await Promise.all([
    surfaceFile(`${disease.key}.square.${square}`),
    readingsOf(shading),
  ]);
  const numberAt = await unpacked(file.readings, variants.length * dates.length * count);
  const remark = remarks[(await unpacked(file.remarks, count))(position)];
  const days = dates.map((day, column) => ({
    day,
    ...reading(numberAt((number * dates.length + column) * count + position), remark),
  }));
  return { days, notes: remark.notes };
}

/** Each county's most urgent reading, and the percentage of it at each level. */
export async function areaRows(shading) {
  const [{ areas }, layer, reading] = await Promise.all([
    surfaceFile("areas"),
    surfaceFile(shading.file),
    readingsOf(shading),
  ]);
  return areas.map(([, name, region, latitude, longitude, kind], n) => ({
    name,
    region,
    latitude,
    longitude,
    kind,
    rank: layer.rank[n],
    percents: layer.percents.map((ofLevel) => ofLevel[n]),
    ...reading(layer.reading[n], shading.remarks[layer.remark[n]]),
  }));
}
