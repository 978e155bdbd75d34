// The overview's columns as a list of sites, and their risk under the reader's choices.
import { loadScript } from "./data.js";
import { addDays, daysBetween, localDay } from "./days.js";
import { LEVELS, LOW, OFF_SEASON } from "./levels.js";

export function sitesOf(overview) {
  const columns = overview.sites;
  return columns.id.map((id, row) => {
    const [name, region] = [columns.name[row] ?? id, columns.region[row]];
    const regions = region.split(";").map((part) => part.trim()).filter(Boolean);
    return {
      row,
      id,
      name,
      region,
      regions,
      variety: columns.variety[row],
      stem: columns.stem[row] ?? id,
      latitude: columns.latitude[row],
      longitude: columns.longitude[row],
      scoredOn: columns.date[row],
      today: columns.date[row],
    };
  });
}

/** On a live site the days keep running out, even if the service has stopped. True if one did. */
export function advanceDays(overview, sites) {
  if (!overview.live) return false;
  const { surface } = overview;
  const onGrid = surface && localDay(Date.now(), surface.timezone);
  const gridBehind = surface?.today < onGrid;
  if (gridBehind) surface.today = onGrid;
  const zones = overview.sites.timezone;
  const todays = new Map([...new Set(zones)].map((zone) => [zone, localDay(Date.now(), zone)]));
  const behind = sites.filter(({ row, today }) => today < todays.get(zones[row]));
  for (const site of behind) site.today = todays.get(zones[site.row]);
  return gridBehind || behind.length > 0;
}

/** The disease, date and variant that a view asks for, as far as they exist. */
export function choiceOf(diseases, view, usualDisease) {
  const disease = diseases.find(({ key }) => key === view.disease) ?? usualDisease;
  if (!disease.dates.includes(view.date)) return { disease, date: null, variant: null };
  const { variants, noun } = disease.what_if;
  const variant = variants.findIndex(([code]) => code === view[noun]);
  return { disease, date: view.date, variant: variant < 0 ? null : variant };
}

/** As in "with a susceptible variety". */
export function withVariant({ disease: { what_if }, variant }, own) {
  return `with ${variant === null ? own : `a ${what_if.variants[variant][1]}`} ${what_if.noun}`;
}

export function scaleOf(disease, horizon = null, kind = null) {
  return disease.scales.find((scale) => scale.horizon === horizon && (!kind || scale.case === kind));
}

export function windowFrom({ spray }, opens) {
  return spray && { opens, deadline: addDays(opens, spray.days) };
}

/** The disease of the most urgent result at some sites. */
export function mostUrgentDisease(overview, diseases, sites) {
  const rankAt = (site, disease) => ownRisk(overview, disease, site)?.rank ?? Infinity;
  const rank = (disease) => sites.reduce((best, s) => Math.min(best, rankAt(s, disease)), Infinity);
  return diseases.reduce((best, next) => (rank(next) < rank(best) ? next : best));
}

/** Null for a site without the crop. */
export function ownRisk(overview, disease, site) {
  const columns = overview.risks[disease.key];
  const at = (name) => columns[name]?.[site.row] ?? null;
  if (at("level") === null) return null;
  const window = at("window");
  const closedSince = window && site.scoredOn <= window.deadline && window.deadline < site.today;
  return {
    site,
    level: LEVELS[at("level")],
    value: at("value"),
    scale: scaleOf(disease, at("horizon"), at("case")),
    rank: closedSince ? overview.late_ranks[at("level")] : at("rank"),
    caveats: at("caveats"),
    placeCaveats: at("place_caveats"),
    outlookFor: at("outlook_for"),
    window,
    settled: at("settled"),
    variant: at("variant"),
    position: at("position"),
  };
}

/** For another date or variant than a site's own, where it is scored. */
export function whatIfCaveats(overview, { disease, date }, { position, placeCaveats }) {
  const shortfall = disease.shortfalls[position][disease.dates.indexOf(date)];
  return [...overview.shortfall_caveats[shortfall], ...placeCaveats];
}

export async function risksUnder(overview, sites, choice) {
  const { disease, date } = choice;
  const own = sites.map((site) => ownRisk(overview, disease, site)).filter(Boolean);
  if (!date) return own;
  const layer = await loadScript(`map/${disease.key}-${date}.js`);
  const window = windowFrom(disease, date);
  return own.map((risk) => {
    const [{ site, position, settled }, variant] = [risk, choice.variant ?? risk.variant];
    const level = position === null ? OFF_SEASON : LEVELS[layer.level[variant][position]];
    const value = level.code < LOW.code ? null : layer.value[variant][position];
    const caveats = value === null ? [] : whatIfCaveats(overview, choice, risk);
    const scale = scaleOf(disease, layer.horizon[position]);
    const rank = overview.late_ranks[level.code];
    return { site, level, value, scale, rank, caveats, window, settled };
  });
}

export function daysToSpray({ site, level, window, settled }) {
  if (settled || !window || level === OFF_SEASON) return null;
  return daysBetween(site.today, window.deadline);
}
