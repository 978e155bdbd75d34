// The shading on the map, the pin on the chosen place, and the ways to choose one.
import { html } from "./dom.js";

const PLACE_ZOOM = 8;

export function surfaceLayer(map, { surface }, onpick) {
  // Above street tiles and below the sites. Its style lets the borders and names show through.
  map.createPane("surface");
  const icon = L.divIcon({ className: "pin", iconSize: [18, 18] });
  const pin = L.marker([0, 0], { icon, interactive: false, keyboard: false });
  let [image, source] = [null, null];

  const cornersAt = (zoom) => surface.corners.map((corner) => map.project(corner, zoom));
  /** Cells keep their sharp edges when enlarged. Shrunk that way, they would flicker. */
  function sharpen() {
    const [southWest, northEast] = cornersAt(map.getZoom());
    map.getPane("surface").classList.toggle("sharp", northEast.x - southWest.x > surface.size[0]);
  }

  /** The centre of the image's pixel, so that the answer is always that of the colour tapped. */
  function pick(place) {
    const [southWest, northEast] = cornersAt(0);
    const pixel = (northEast.x - southWest.x) / surface.size[0];
    const corner = L.point(southWest.x, northEast.y);
    const within = map.project(place, 0).subtract(corner).divideBy(pixel).floor();
    const { lat, lng } = map.unproject(within.add([0.5, 0.5]).multiplyBy(pixel).add(corner), 0);
    onpick({ latitude: lat, longitude: L.Util.wrapNum(lng, [-180, 180], true) });
  }

  if (surface) {
    const element = map.getContainer();
    element.classList.add("shaded");
    element.ariaLabel =
      "Map of the risk. Arrow keys move it, and Enter gives the risk at its centre. " +
      "The search and the tables give the same.";
    element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target === element) pick(map.getCenter());
    });
    map.on("groundclick", ({ latlng }) => pick(latlng));
    map.on("zoomend", sharpen);
    sharpen();
  }

  return {
    /** The last image stays until the next has come, and never after that has failed. */
    async shade(file) {
      const wanted = file ? `surface/${file}${surface.image_ending}` : null;
      source = wanted;
      if (wanted && image?.getElement().getAttribute("src") === wanted) return;
      const picture = wanted && html("img", { src: wanted, alt: "" });
      const loaded = await picture?.decode().then(
        () => true,
        () => false,
      );
      if (wanted !== source) return;
      image?.remove();
      image = loaded ? L.imageOverlay(picture, surface.corners, { pane: "surface" }) : null;
      image?.addTo(map);
      if (wanted && !loaded) throw new Error("The shading did not load");
    },
    /** `label` goes above the pin. With `travel`, the map goes there. */
    mark(place, label, travel) {
      pin.unbindTooltip().remove();
      if (!place) return;
      const middle = map.getCenter().lng;
      const east = L.Util.wrapNum(place.longitude, [middle - 180, middle + 180], true);
      pin.setLatLng([place.latitude, east]).addTo(map);
      if (travel) {
        map.setView(pin.getLatLng(), Math.max(map.getZoom(), PLACE_ZOOM), { animate: false });
      }
      const above = { permanent: true, direction: "top", offset: [0, -9], opacity: 1 };
      if (label) pin.bindTooltip(label, above);
    },
  };
}
