// The map itself: where it looks, and what pointing at a site does.
import { addBasemap } from "./basemap.js";
import { html } from "./dom.js";
import { SiteMarkers } from "./markers.js";
import { counted } from "./numbers.js";
import { pagedRows } from "./paged-rows.js";
import { riskParts } from "./risk-words.js";
import { linkWith, remember } from "./route.js";

const REACH_PX = matchMedia("(pointer: coarse)").matches ? 20 : 12;
const MOST_IN_POPUP = 5;
const WHOLE_US = [
  [25, -124],
  [49, -67],
];

function boundsOf(sites, corners = []) {
  const points = [...sites.map((s) => [s.latitude, s.longitude]), ...corners];
  return points.length ? L.latLngBounds(points) : WHOLE_US;
}

/** `element` must be in the page already, since Leaflet measures it. */
export function riskMap(element, overview, sites) {
  const map = L.map(element, {
    attributionControl: false,
    minZoom: 1,
    maxZoom: overview.map.tiles ? 17 : 12,
    maxBounds: [
      [-80, -220],
      [86, 220],
    ],
    trackResize: false,
    zoomSnap: sites.length ? 1 : 0.25,
  });
  const markers = new SiteMarkers();
  const tip = L.tooltip({ direction: "top", offset: [0, -10], opacity: 1 });
  let disease;
  let moving = false;

  // Only the reader's own moves go into the link.
  const quietly = (move) => {
    moving = true;
    move();
    moving = false;
  };
  const fit = (shown, corners) =>
    quietly(() =>
      map.fitBounds(boundsOf(shown, corners), { padding: [16, 16], maxZoom: 8, animate: false }),
    );
  const line = (risk, name = html("strong", {}, risk.site.name)) =>
    html("p", { class: "pointed" }, name, riskParts(disease, risk));
  const linkTo = ({ site }) => linkWith({ site: site.id, disease: disease.key });

  /** Sites that no zoom would part are all listed, the most urgent first. */
  function choiceAmong(risks) {
    const linked = (risk) => line(risk, html("a", { href: linkTo(risk) }, risk.site.name));
    const atClosest = ({ site }) => map.project([site.latitude, site.longitude], map.getMaxZoom());
    const spread = L.bounds(risks.map(atClosest)).getSize();
    const more = risks.length - MOST_IN_POPUP;
    if (more > 0 && Math.max(spread.x, spread.y) > 2 * REACH_PX) {
      const rest = html("p", {}, `Zoom in for ${counted(more, "more site")}.`);
      return html("div", {}, risks.slice(0, MOST_IN_POPUP).map(linked), rest);
    }
    const lines = html("div");
    const paged = pagedRows(lines);
    paged.show(risks.toSorted((a, b) => a.rank - b.rank), linked);
    return html("div", {}, lines, paged.more);
  }

  map.on("moveend", () => {
    if (moving || !element.isConnected) return;
    const { lat, lng } = map.getCenter();
    remember({ at: `${lat.toFixed(4)}_${lng.toFixed(4)}_${map.getZoom()}` });
  });
  map.on("mousemove", ({ latlng }) => {
    const [risk] = markers.near(latlng, REACH_PX);
    element.classList.toggle("on-site", Boolean(risk));
    if (risk)
      tip.setLatLng([risk.site.latitude, risk.site.longitude]).setContent(line(risk)).addTo(map);
    else tip.remove();
  });
  map.on("mouseout click zoomstart", () => tip.remove());
  map.on("click", ({ latlng }) => {
    const risks = markers.near(latlng, REACH_PX);
    if (!risks.length) map.fire("groundclick", { latlng });
    if (risks.length === 1) location.hash = linkTo(risks[0]);
    if (risks.length < 2) return;
    const maxHeight = Math.round(0.6 * map.getSize().y);
    map.openPopup(choiceAmong(risks), latlng, { closeButton: false, maxHeight, minWidth: 200 });
  });
  new ResizeObserver(() => element.isConnected && quietly(() => map.invalidateSize())).observe(
    element,
  );

  fit(sites, overview.surface?.corners);
  markers.addTo(map);
  return {
    ready: addBasemap(map, overview.map),
    leaflet: map,
    fit,
    /** Whether `at` named a place. */
    lookAt(at = "") {
      const [north, east, zoom] = at.split("_").map(Number);
      const valid = [north, east, zoom].every(Number.isFinite);
      if (valid) quietly(() => map.setView([north, east], zoom, { animate: false }));
      return valid;
    },
    show(risks, shownDisease) {
      disease = shownDisease;
      map.closePopup();
      markers.show(risks);
    },
  };
}
