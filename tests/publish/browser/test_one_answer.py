"""Every site has one level, value, date and advice, wherever it is read.

Each reader gives what its text claims, by site and disease. The feed is the measure.
"""

import csv
import json
import re
from datetime import date
from itertools import pairwise

import pytest

from forecaster.settings.setup import load_setup
from tests.office import weather_table
from tests.service.test_web import client_of

pytestmark = pytest.mark.slow

LEVEL = r"(high|moderate|low|no[ _]data|off[ _]season)"
VALUE = r"([<>]?\d+(?:\.\d+)?%?)"
DAY = r"(\d+ [A-Z][a-z]{2})"
SPRAY_ADVICE = r"((?:Consider|Weigh|Only if|No data does|The level may|The weather does) [^.]*\.)"


def plain(text):
    return " ".join(text.split())


def first(pattern, text):
    found = re.search(pattern, plain(text))
    return found and found[1]


def level_in(text):
    return first(LEVEL, text.lower()).replace(" ", "_")


def day_of(iso):
    return f"{date.fromisoformat(iso):%-d %b}" if iso else None


def feed_claims(flat, about, explanation):
    def own(name):
        return flat.get(f"{about.key}_{name}") or None

    value = flat[f"{about.key}_{about.measure.key}"]
    in_season, last_day = own("level") != "off_season", own("last_spray_day")
    gives_deadline = in_season and last_day and not own("settled")
    is_open = gives_deadline and last_day >= flat["date"]
    by_level = {level.label: text for level, text in about.advice.by_level.items()}
    advice = by_level.get(own("level")) if value not in (None, "") else None
    if about.spray:
        advice = next((step["text"] for step in explanation["advice"]), None)
    return {
        "level": own("level"),
        "number": None if value in (None, "") else float(value),
        "scored_for": own("scored_for"),
        "outlook_for": day_of(own("scored_for")) if own("outlook") in (True, "true") else None,
        "opens": day_of(own("flowering")),
        "estimated": own("flowering_basis") not in (None, "none", "given"),
        "last_day": day_of(last_day) if is_open else None,
        "closed": bool(gives_deadline and not is_open),
        "settled": bool(own("settled")),
        "advice": own("settled") or advice,
    }


def map_claims(cells, about):
    risk = cells[0]
    claims = {
        "level": level_in(risk),
        "shown": first(rf"^(?:High|Moderate|Low) {VALUE}", risk),
        "outlook_for": first(f"outlook for {DAY}", risk),
        "settled": bool(
            first("(Sprayed|Past the stage)", " ".join(cells[: 3 if about.spray else 1]))
        ),
    }
    if about.spray:
        stage, spray = cells[1:3]
        claims["opens"], claims["estimated"] = first(DAY, stage), "About" in stage
        claims["last_day"] = first(f"to (?:about )?{DAY}", spray)
        claims["closed"] = "closed" in spray
    return claims


def page_claims(page):
    def text(selector):
        return " ".join(page.locator(f".verdict {selector}").all_inner_texts())

    whole = text("")
    return {
        "level": level_in(text("h2")),
        "shown": text(".figure strong") or None,
        "outlook_for": first(rf"Outlook for .*? on {DAY}", whole),
        "last_day": first(rf"The last day is (?:about )?\w+ {DAY}", whole),
        "closed": "The last day was" in whole,
        "advice": text(".advice") or None,
    } | ({"estimated": "(estimated)" in whole} if "The last day" in whole else {})


def download_claims(page, about):
    # Chromium drops a page's eleventh download within a second.
    page.wait_for_timeout(120)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download risk").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8").splitlines())
    (own,) = [row for row in rows if row["row"] == "own"]
    number = float(own[about.measure.key]) if own[about.measure.key] else None
    claims = {"level": own["level"], "number": number}
    if about.spray and number is not None:
        claims["scored_for"] = next(iter(own.values()))
        if "An outlook" not in own["note"]:
            claims["estimated"] = "A mean over" in own["note"]
    return claims


def mail_claims(message, names, abouts):
    """From each card: a heading, then its indented lines."""
    text = message.get_body("plain").get_content()
    for heading, body in re.findall(r"(?m)^([A-Z]{2}.*)\n((?:  .*\n)+)", text.replace("\r", "")):
        site = names[first(r": ([^:(]*?)(?: \(.*\))?, [^,]+$", heading)]
        about = next(about for about in abouts if heading.endswith(about.name))
        claims = {
            "level": level_in(heading),
            "shown": first(f"Risk: \\D*?{VALUE}", body),
            "outlook_for": first(rf"Outlook for .*? on {DAY}", body),
            "closed": "too late to spray" in body,
        }
        if last_day := first(rf"Last day to spray: (?:about )?\w+ {DAY}", body):
            claims |= {"last_day": last_day, "estimated": "to spray: about" in body}
        if about.spray:
            claims["advice"] = first(SPRAY_ADVICE, body)
        elif claims["shown"]:
            claims["advice"] = next(t for t in about.advice.by_level.values() if t in body)
        yield (site, about.key), claims


def command_claims(out, abouts):
    by_name = {about.name: about for about in abouts}
    for heading, rows in re.findall(r"(?m)^( \w.*)\n ─+ *\n((?: \S.*\n)+)", out):
        titles = {found.start(): found[0] for found in re.finditer(r"\S+( \S+)*", heading)}
        for row in rows.splitlines():
            cells = [row[start:stop].strip() for start, stop in pairwise([*titles, None])]
            for n, title in enumerate(titles.values()):
                if (about := by_name.get(title)) and cells[n]:
                    claims = {
                        "level": level_in(cells[n]),
                        "shown": first(rf"^\w+ {VALUE}", cells[n]),
                    }
                    if about.spray:
                        claims |= command_dates(*cells[n : n + 2])
                    yield (cells[0].split()[0], about.key), claims


def command_dates(risk, window):
    risk, window = (re.sub(r"\b0", "", cell) for cell in (risk, window))
    return {
        "outlook_for": first(f"outlook for {DAY}", risk),
        "opens": first(DAY, window),
        "estimated": "about" in window,
    }


def agrees(name, claimed, truth, about):
    if name != "shown":
        return claimed == truth[name]
    if claimed is None or truth["number"] is None:
        return claimed is truth["number"]
    figure = claimed.strip("<>%")
    amount = truth["number"] * (100 if about.measure.percent else 1)
    step = 10 ** -len(figure.partition(".")[2])
    return abs(float(figure) - amount) <= (1 if claimed[0] in "<>" else 0.5001) * step


def read_everywhere(office, visit, day):
    """The feed's claims, and those of every other place, by its name."""
    outcome = office.command("run", "--as-of", day)
    assert outcome.code == 0, outcome.err
    site, web, feed = office.data / "site", client_of(office), office.feed()
    abouts = [disease.about for disease in load_setup(office.config).diseases]
    files = {id_: json.loads((site / flat["detail"]).read_bytes()) for id_, flat in feed.items()}
    pairs = [(id_, a) for id_ in feed for a in abouts if a.key in files[id_]["explanations"]]

    def of_properties(flats):
        by_site = {flat["site"]: flat for flat in flats}
        return {
            (id_, about.key): feed_claims(
                by_site[id_], about, files[id_]["explanations"][about.key]
            )
            for id_, about in pairs
        }

    table = (site / "risk.csv").read_text("utf-8-sig").splitlines()
    features = web.get("/api/v1/risk?bbox=-180,-90,180,90").json()["features"]
    names = {flat["name"]: id_ for id_, flat in feed.items()}
    said = {
        "risk.csv": of_properties(csv.DictReader(table)),
        "API, list": of_properties(feature["properties"] for feature in features),
        "API, site": of_properties(
            web.get(f"/api/v1/sites/{n}").json()["properties"] for n in feed
        ),
        "command": dict(command_claims(outcome.out, abouts)),
        "mail": dict(pair for mail in office.mail() for pair in mail_claims(mail, names, abouts)),
        **{place: {} for place in ("map", "page", "download")},
    }
    truth, visitor = of_properties(feed.values()), visit(site)
    for about in abouts:
        page = visitor.open(f"#disease={about.key}")
        for row in page.locator("tbody tr").all():
            key = names[row.get_by_role("link").inner_text()], about.key
            said["map"][key] = map_claims(row.locator("td").all_inner_texts(), about)
    for id_, about in pairs:
        page.evaluate("hash => location.hash = hash", f"site={id_}&disease={about.key}")
        page.get_by_role("heading", name=feed[id_]["name"], exact=True).wait_for()
        page.locator(".verdict .eyebrow", has_text=about.name).wait_for()
        said["page"][id_, about.key] = page_claims(page)
        if truth[id_, about.key]["level"] != "off_season":
            said["download"][id_, about.key] = download_claims(page, about)
    return truth, said, {about.key: about for about in abouts}


def check_agreement(truth, said, abouts):
    assert [
        (place, key, name, claimed, truth[key].get(name, truth[key]["number"]))
        for place, found in said.items()
        for key, claims in found.items()
        for name, claimed in claims.items()
        if not agrees(name, claimed, truth[key], abouts[key[1]])
    ] == []
    for key in truth:
        figures = {found[key]["shown"] for found in said.values() if "shown" in found.get(key, ())}
        assert len(figures) == 1, key
    in_season = {key for key, claims in truth.items() if claims["level"] != "off_season"}
    assert set(said["map"]) == set(said["page"]) == set(truth)
    assert set(said["download"]) == in_season <= set(said["command"])
    assert said["mail"]
    assert not [key for key in said["mail"] if truth[key]["settled"]]


@pytest.mark.parametrize("day", ["2019-06-07", "2019-07-10"])
def test_every_site_of_a_replay_on_real_weather_has_one_answer(office, visit, reference_data, day):
    office.config = reference_data.parent / "examples" / "replay-2019" / "forecaster.toml"
    if not office.config.is_file():
        pytest.skip("the example replay is not beside this checkout")
    check_agreement(*read_everywhere(office, visit, day))


def test_every_kind_of_field_has_one_answer(office, visit):
    office.write_weather(weather_table(dampness=4, days=95))
    office.write_weather(weather_table(days=20), "dead.csv")
    office.write_weather(weather_table(dampness=-6, days=95), "dry.csv")
    wheat, maize = {"crop": "wheat", "wheat_type": "spring"}, {"crop": "maize"}
    fields = {
        "given": wheat | {"flowering": "2019-06-18"},
        "coming": wheat | {"flowering": "2019-06-23"},
        "closed": wheat | {"flowering": "2019-06-08"},
        "estimated": wheat,
        "undated": wheat,
        "sprayed": wheat | {"flowering": "2019-06-18"},
        "past": wheat | {"flowering": "2019-06-14"},
        "dark": wheat | {"flowering": "2019-06-18", "station": "file:dead.csv"},
        "dry": wheat | {"flowering": "2019-06-18", "station": "file:dry.csv"},
        "barley": {"crop": "barley", "flowering": "2019-06-17"},
        "potato": {"crop": "potato", "emergence": "2019-05-10"},
        "maize": maize | {"planting": "2019-04-10"},
        "treated": maize | {"planting": "2019-04-10"},
    }
    office.write_sites(*({"site": id_, **field} for id_, field in fields.items()))
    reports = [
        {"site": "estimated", "date": "2019-06-17", "heads": 50, "flowering": 25},
        {"site": "past", "date": "2019-06-20", "stage": "milk"},
        *({"site": id_, "date": "2019-06-19", "sprayed": "yes"} for id_ in ("sprayed", "treated")),
        *({"site": id_, "date": "2019-06-18", "stage": "V12"} for id_ in ("maize", "treated")),
    ]
    office.write_table("scouting.csv", reports)
    people = [{"email": f"{id_}@example.org", "sites": id_, "level": "low"} for id_ in fields]
    office.write_table("people.csv", people)
    office.configure("scouting = 'scouting.csv'\nsubscribers = 'people.csv'")

    truth, said, abouts = read_everywhere(office, visit, "2019-06-20")
    check_agreement(truth, said, abouts)
    kinds = {"given": "last_day", "closed": "closed", "estimated": "estimated"}
    kinds |= {"undated": "outlook_for", "sprayed": "settled", "past": "settled"}
    assert all(truth[id_, "fhb"][claim] for id_, claim in kinds.items())
    assert (truth["dark", "fhb"]["level"], truth["treated", "nlb"]["settled"]) == ("no_data", True)
    assert {(id_, "fhb") for id_ in ("given", "estimated", "dark", "barley")} <= set(said["mail"])
    assert ("maize", "nlb") in said["mail"]
    advice = {
        "given": "Consider a fungicide, if none has been applied since flowering began.",
        "closed": "It is too late to spray for head blight.",
        "sprayed": "Sprayed on 19 June, so there is no more spray advice.",
        "dark": "No data does not mean low risk: go by your own weather.",
        "dry": "The weather does not call for a spray at present.",
    }
    assert {id_: said["page"][id_, "fhb"]["advice"] for id_ in advice} == advice
