// The map under the sites: outlines that need no network, and street tiles if the office has some.
import { loadOutlines } from "./data.js";
import { html } from "./dom.js";

const [LAND, ABROAD, WATER, BORDER] = ["#fbfaf5", "#f1f0e8", "#d7e5ec", "#a5ada3"];
const COUNTIES_FROM_ZOOM = 6;
const NAMES_FROM_ZOOM = 5;

function decoded({ scale, lines }) {
  return lines.map((line) => {
    const points = [];
    for (let n = 0, east = 0, north = 0; n < line.length; n += 2) {
      east += line[n];
      north += line[n + 1];
      points.push([north / scale, east / scale]);
    }
    return points;
  });
}

/** Shows a layer only from a zoom on. `build` is not called before it is needed. */
function fromZoom(map, zoom, build) {
  let built;
  const update = async () => {
    if (map.getZoom() >= zoom) built ??= build();
    const layer = await built;
    if (map.getZoom() >= zoom) layer?.addTo(map);
    else layer?.remove();
  };
  map.on("zoomend", update);
  update();
}

function addStreets(map, { tiles, tiles_credit: credit }) {
  const attribution = html("span", {}, credit).outerHTML;
  const streets = L.tileLayer(tiles, { attribution }).addTo(map);
  const onchange = (event) => (event.target.checked ? streets.addTo(map) : streets.remove());
  const box = html("input", { type: "checkbox", checked: "", onchange });
  const control = L.control({ position: "topright" });
  control.onAdd = () => html("label", { class: "map-switch" }, box, "Streets");
  L.DomEvent.disableClickPropagation(control.addTo(map).getContainer());
  L.control.attribution({ prefix: false }).addTo(map);
}

export async function addBasemap(map, settings) {
  map.createPane("outlines").style.zIndex = 100;
  map.createPane("names").style.zIndex = 150;
  if (settings.tiles) addStreets(map, settings);

  const renderer = L.canvas({ pane: "outlines", padding: 0.5 });
  const pen = { renderer, interactive: false, color: BORDER, weight: 1, fillOpacity: 1 };
  const areas = (layer, style) =>
    decoded(layer).forEach((ring) => L.polygon(ring, { ...pen, ...style }).addTo(map));
  const world = await loadOutlines("world");
  // The coarse United States only closes the gaps between its finer states and its neighbours.
  areas(world.us, { fillColor: ABROAD, stroke: false });
  areas(world.countries, { fillColor: ABROAD });
  L.polyline(decoded(world.provinces), { ...pen, weight: 0.7 }).addTo(map);
  areas(world.lakes, { fillColor: WATER, stroke: false });
  areas(world.states, { fillColor: LAND });

  fromZoom(map, NAMES_FROM_ZOOM, () => {
    const names = world.names.map(([name, east, north]) => {
      const icon = L.divIcon({
        className: "state-name",
        html: html("span", { "aria-hidden": "true" }, name),
      });
      return L.marker([north, east], { icon, pane: "names", interactive: false, keyboard: false });
    });
    return L.layerGroup(names);
  });
  fromZoom(map, COUNTIES_FROM_ZOOM, async () => {
    const { counties } = await loadOutlines("counties");
    return L.polyline(decoded(counties), { ...pen, weight: 0.6, opacity: 0.4 });
  });
}
