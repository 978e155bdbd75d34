// A place in the page's address.
import { linkWith } from "./route.js";

const PLACE_DECIMALS = 4;
const LONGEST_PLACE_NAME = 80;

export function placeKeys({ latitude, longitude, label = "" }) {
  const degrees = [latitude, longitude].map((each) => Number(each.toFixed(PLACE_DECIMALS)));
  return { place: degrees.join("_"), name: label };
}

/** Without `at`, the map goes to the place. */
export function placeLink(place) {
  return linkWith({ ...placeKeys(place), q: "", at: "" });
}

export function realPlace(latitude, longitude) {
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 ? { latitude, longitude } : null;
}

/** Null where the view names none. */
export function placeIn({ place = "", name = "" }) {
  const [latitude, longitude] = place.split("_").map(parseFloat);
  const point = realPlace(latitude, longitude);
  return point && { ...point, label: name.slice(0, LONGEST_PLACE_NAME) };
}

export function inDegrees({ latitude, longitude }) {
  return [latitude, longitude].map((each) => each.toFixed(PLACE_DECIMALS)).join(", ");
}
