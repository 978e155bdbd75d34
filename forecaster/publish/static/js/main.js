// Shows the page that the address asks for.
import { FROM_DISK, OtherRun } from "./data.js";
import { diseasePage } from "./disease-page.js";
import { html, prosePage, setChildren } from "./dom.js";
import { levelsPage } from "./levels-page.js";
import { mapPage } from "./map-page.js";
import { latestOverview, reloadButton, takeUpNewerResults } from "./newer-results.js";
import { currentView, keepInHistory } from "./route.js";
import { sitePage } from "./site-page.js";
import { advanceDays, sitesOf } from "./sites.js";
import { CHECK_EVERY_MS, showStatus, warnIfStale } from "./status.js";

const mainElement = document.querySelector("main");

const retryDelay = (failures) => Math.min(2_000 * 2 ** failures, CHECK_EVERY_MS);

function messagePage(title, ...text) {
  return prosePage(title, html("p", {}, text));
}

function failurePage(error) {
  const reload = reloadButton();
  if (error instanceof OtherRun) {
    const text = "This page will open by itself when all of their files have arrived. ";
    return messagePage("New results are on their way", text, reload);
  }
  if (FROM_DISK && currentView().site) {
    const command = html("code", {}, "forecaster serve");
    return messagePage(
      "This page needs a web server",
      "With this many sites, their pages do not open straight from disk. Run ",
      command,
      " and open the address that it prints.",
    );
  }
  return messagePage("The results could not be shown", `${error.message}. `, reload);
}

function router(overview, sites) {
  const front = mapPage(overview, sites);
  let [shownKey, shownPage, shownDays, turn] = [null, null, null, 0];
  const daysOf = () => sites.find(({ id }) => id === currentView().site)?.today;
  // Where the reader left the front page, to bring her back there.
  let left = null;
  let [retry, failures] = [null, 0];

  function pageFor(view) {
    if (view.page === "levels") return levelsPage(overview);
    const disease = overview.diseases.find(({ key }) => key === view.disease);
    if (view.page === "disease") return disease ? diseasePage(disease) : levelsPage(overview);
    if (!view.site) return front;
    const site = sites.find(({ id }) => id === view.site);
    const toMap = html("a", { href: "#" }, "See all sites.");
    return site
      ? sitePage(overview, site)
      : messagePage("No such site", "It may have been renamed or removed. ", toMap);
  }

  function settle(view, first) {
    const heading = mainElement.querySelector("h1");
    document.title = `${heading.textContent} · ${overview.title}`;
    document.getElementById("to-map").ariaCurrent = shownPage === front ? "page" : null;
    document.getElementById("to-levels").ariaCurrent = view.page === "levels" ? "page" : null;
    if (!first) return;
    const back = shownPage === front && left;
    const isLeftBy = (a) => new URLSearchParams(a.hash.slice(1)).get("site") === left.site;
    const link = back && [...mainElement.querySelectorAll("tbody a")].find(isLeftBy);
    if (turn > 1) (link || heading).focus({ preventScroll: true });
    scrollTo(0, back ? left.scroll : (history.state?.scroll ?? 0));
    keepInHistory({ scroll: undefined });
  }

  async function navigate() {
    clearTimeout(retry);
    const [view, mine] = [currentView(), ++turn];
    const isCurrent = () => mine === turn;
    const key = JSON.stringify([view.page, view.site, view.page && view.disease]);
    const changed = key !== shownKey;
    // A site's page is made anew each day. The front page follows the days by itself.
    const outdated = shownPage !== front && shownDays !== daysOf();
    mainElement.ariaBusy = "true";
    try {
      if (changed || outdated) {
        if (shownPage === front) left = { scroll: scrollY, site: view.site };
        const page = await pageFor(view);
        if (!isCurrent()) return;
        [shownKey, shownPage, shownDays] = [key, page, daysOf()];
        setChildren(mainElement, page.element);
      }
      await shownPage.show(view, isCurrent);
      failures = 0;
    } catch (error) {
      if (!isCurrent() || (await takeUpNewerResults(overview, true)) || !isCurrent()) return;
      if (error instanceof OtherRun) retry = setTimeout(navigate, retryDelay(failures++));
      else console.error(error);
      [shownKey, shownPage] = [null, failurePage(error)];
      setChildren(mainElement, shownPage.element);
    }
    if (!isCurrent()) return;
    settle(view, changed);
    mainElement.ariaBusy = "false";
  }
  return navigate;
}

function start(overview) {
  const sites = sitesOf(overview);
  advanceDays(overview, sites);
  showStatus(overview, sites);
  const navigate = router(overview, sites);

  function catchUp() {
    if (document.hidden) return;
    if (advanceDays(overview, sites)) navigate();
    warnIfStale(overview, sites);
    takeUpNewerResults(overview);
  }
  setInterval(catchUp, CHECK_EVERY_MS);
  // Timers stand still while a phone or a laptop sleeps.
  document.addEventListener("visibilitychange", catchUp);
  addEventListener("online", catchUp);
  addEventListener("hashchange", () => {
    advanceDays(overview, sites);
    navigate();
  });
  navigate();
}

latestOverview().then(
  (overview) => overview && start(overview),
  (error) => setChildren(mainElement, failurePage(error).element),
);
