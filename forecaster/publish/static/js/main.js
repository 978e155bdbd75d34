// Shows the page that the address asks for.
import { FROM_DISK, loadScript } from "./data.js";
import { diseasePage } from "./disease-page.js";
import { html, prosePage, setChildren } from "./dom.js";
import { levelsPage } from "./levels-page.js";
import { mapPage } from "./map-page.js";
import { currentView } from "./route.js";
import { sitePage } from "./site-page.js";
import { advanceDays, sitesOf } from "./sites.js";
import { CHECK_EVERY_MS, showStatus } from "./status.js";

const mainElement = document.querySelector("main");

function messagePage(title, ...text) {
  return prosePage(title, html("p", {}, text));
}

function failurePage(error) {
  const reload = html("button", { type: "button", onclick: () => location.reload() }, "Reload");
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
  let [shownKey, shownPage, turn] = [null, null, 0];
  // Where the reader left the front page, to bring her back there.
  let left = null;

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
    const link =
      back && [...mainElement.querySelectorAll("tbody a")].find((a) => a.hash === left.link);
    if (turn > 1) (link || heading).focus({ preventScroll: true });
    scrollTo(0, back ? left.scroll : 0);
  }

  return async () => {
    const [view, mine] = [currentView(), ++turn];
    const isCurrent = () => mine === turn;
    const key = JSON.stringify([view.page, view.site, view.page && view.disease]);
    const changed = key !== shownKey;
    mainElement.ariaBusy = "true";
    try {
      if (changed) {
        if (shownPage === front) left = { scroll: scrollY, link: location.hash };
        const page = await pageFor(view);
        if (!isCurrent()) return;
        [shownKey, shownPage] = [key, page];
        setChildren(mainElement, page.element);
      }
      await shownPage.show(view, isCurrent);
    } catch (error) {
      if (!isCurrent()) return;
      console.error(error);
      [shownKey, shownPage] = [null, failurePage(error)];
      setChildren(mainElement, shownPage.element);
    }
    if (!isCurrent()) return;
    settle(view, changed);
    mainElement.ariaBusy = "false";
  };
}

// The minute in the address keeps a cache from serving last night's results.
loadScript("overview.js", Math.floor(Date.now() / 60_000)).then(
  (overview) => {
    showStatus(overview);
    const sites = sitesOf(overview);
    advanceDays(overview, sites);
    const navigate = router(overview, sites);
    setInterval(() => advanceDays(overview, sites) && navigate(), CHECK_EVERY_MS);
    addEventListener("hashchange", navigate);
    navigate();
  },
  (error) => setChildren(mainElement, failurePage(error).element),
);
