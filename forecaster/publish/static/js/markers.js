// The sites on the map, stamped onto canvas tiles so that many thousands pan smoothly.
import { LEVELS } from "./levels.js";

const TILE = 512;
const SPRITE = 24;
const LABEL = {
  most: 300,
  leastShare: 0.85,
  font: "12px system-ui, sans-serif",
  height: 16,
  letters: 24,
};

function sprite(level, scale) {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = Math.ceil(SPRITE * scale);
  const pen = canvas.getContext("2d");
  const path = new Path2D(level.path);
  pen.setTransform(scale, 0, 0, scale, canvas.width / 2, canvas.height / 2);
  Object.assign(pen, {
    lineJoin: "round",
    strokeStyle: "#fff",
    lineWidth: 4,
    fillStyle: level.fill,
  });
  pen.stroke(path);
  pen.fill(path);
  Object.assign(pen, { strokeStyle: level.edge, lineWidth: 1.3 });
  pen.stroke(path);
  return canvas;
}

/** Marks shrink where the median one has many neighbours. */
function markScale(marks, zoom) {
  const cells = new Map();
  const cellOf = ({ x, y }) =>
    Math.floor((x * 2 ** zoom) / 64) * 2 ** 24 + Math.floor((y * 2 ** zoom) / 64);
  for (const mark of marks) cells.set(cellOf(mark), (cells.get(cellOf(mark)) ?? 0) + 1);
  const crowds = Uint32Array.from(marks, (mark) => cells.get(cellOf(mark))).sort();
  return Math.max(0.35, Math.min(1.1, 2.6 / Math.sqrt(crowds[crowds.length >> 1] ?? 1)));
}

/** Names beside the marks, for the highest levels first; none unless nearly all of them fit. */
function placeLabels(marks, zoom) {
  if (marks.length > LABEL.most) return [];
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), {
    font: LABEL.font,
  });
  const boxAt = (left, y, width) =>
    L.bounds([left, y - LABEL.height / 2], [left + width, y + LABEL.height / 2]);
  const taken = marks.map(({ x, y }) => boxAt(x * 2 ** zoom - 8, y * 2 ** zoom, 16));
  const labels = marks.toReversed().flatMap(({ x, y, risk }) => {
    const letters = [...risk.site.name];
    const text = letters.slice(0, LABEL.letters).join("") + (letters[LABEL.letters] ? "…" : "");
    const { width } = pen.measureText(text);
    const box = [12, -12 - width]
      .map((shift) => boxAt(x * 2 ** zoom + shift, y * 2 ** zoom, width))
      .find((candidate) => !taken.some((other) => other.overlaps(candidate)));
    if (!box) return [];
    taken.push(box);
    return [{ text, x: box.min.x, y: y * 2 ** zoom }];
  });
  return labels.length >= LABEL.leastShare * marks.length ? labels : [];
}

export const SiteMarkers = L.GridLayer.extend({
  options: { tileSize: TILE, pane: "overlayPane", updateWhenZooming: false },

  initialize() {
    this.marks = [];
    this.looks = new Map();
    this.canvases = new Map();
    this.on("tileunload", ({ tile }) => this.canvases.delete(tile));
  },

  /** Higher levels are drawn last, so that nothing hides them. */
  show(risks) {
    this.marks = risks
      .map((risk) => {
        const place = L.latLng(risk.site.latitude, risk.site.longitude);
        const { x, y } = L.CRS.EPSG3857.latLngToPoint(place, 0);
        return { risk, x, y };
      })
      .sort((a, b) => a.risk.level.code - b.risk.level.code);
    this.looks.clear();
    this.canvases.forEach((coords, canvas) => this.paint(canvas, coords));
  },

  /** The risks within some pixels of a place, the nearest first. */
  near(place, pixels) {
    const at = L.CRS.EPSG3857.latLngToPoint(place, 0);
    const distance = ({ x, y }) => Math.hypot(x - at.x, y - at.y);
    const reach = pixels / 2 ** this._map.getZoom();
    const found = this.marks.filter((mark) => distance(mark) <= reach).reverse();
    return found.sort((a, b) => distance(a) - distance(b)).map(({ risk }) => risk);
  },

  createTile(coords) {
    const canvas = document.createElement("canvas");
    this.canvases.set(canvas, coords);
    this.paint(canvas, coords);
    return canvas;
  },

  lookAt(zoom, density) {
    if (!this.looks.has(zoom)) {
      const scale = markScale(this.marks, zoom) * density;
      const sprites = LEVELS.map((level) => sprite(level, scale));
      this.looks.set(zoom, { sprites, labels: placeLabels(this.marks, zoom) });
    }
    return this.looks.get(zoom);
  },

  paint(canvas, { x: column, y: row, z: zoom }) {
    const density = Math.min(2, Math.ceil(devicePixelRatio));
    const { sprites, labels } = this.lookAt(zoom, density);
    const size = (canvas.width = canvas.height = TILE * density);
    const pen = canvas.getContext("2d");
    const [stretch, side] = [2 ** zoom * density, sprites[0].width];
    for (const { risk, x, y } of this.marks) {
      const left = Math.round(x * stretch - side / 2) - column * size;
      const top = Math.round(y * stretch - side / 2) - row * size;
      if (left > -side && left < size && top > -side && top < size) {
        pen.drawImage(sprites[risk.level.code], left, top);
      }
    }
    pen.setTransform(density, 0, 0, density, -column * size, -row * size);
    Object.assign(pen, {
      font: LABEL.font,
      textBaseline: "middle",
      lineJoin: "round",
      lineWidth: 3,
    });
    Object.assign(pen, { strokeStyle: "#fbfaf5", fillStyle: "#2b3833" });
    for (const { text, x, y } of labels) {
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  },
});
