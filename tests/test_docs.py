"""The README and the manual, followed as a reader would follow them."""

import io
import re
import shlex
import subprocess
import sys
import time
from datetime import UTC, date, datetime
from pathlib import Path
from unittest.mock import patch
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import requests
from markdown_it import MarkdownIt
from sklearn.metrics import roc_auc_score

from forecaster.crops import Resistance
from forecaster.diseases.kinds import load_disease
from forecaster.models.baseline import BASELINE_PREDICTOR, baseline_probability
from forecaster.models.fhb import load_model
from forecaster.models.pathogen import load_pathogen
from forecaster.settings.config import load_config
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.simulation import simulate
from forecaster.weather.wetness import WetnessRule
from tests.grid_office import GRID, SOUTH_AND_NORTH
from tests.mail_server import mail_server
from tests.mock_feeds import MockFeeds, MockStation
from tests.office import weather_table
from tests.training.trial_tables import local_table, saved, window_table

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
MANUAL = sorted([*DOCS.glob("*.md"), *DOCS.glob("validation/*.md")])
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
TUTORIAL, HEAD_BLIGHT = DOCS / "tutorial.md", DOCS / "validation" / "head-blight.md"
AIRPORTS = [
    MockStation("FAR", 46.92, -96.81, "ND_ASOS"),
    MockStation("MOT", 48.25, -101.27, "ND_ASOS"),
    MockStation("OMA", 41.31, -95.90, "NE_ASOS"),
    MockStation("LAN", 42.78, -84.59, "MI_ASOS"),
]
# The file that each CSV example stands for, by the start of its header.
TABLES = {
    "email,": "subscribers.csv",
    "region,": "notes.csv",
    "site,date,": "scouting.csv",
    "site,latitude,": "mine.csv",
    "site,name,": "sites.csv",
    "Variety,": "varieties.csv",
    "group,": "emergence.csv",
}
PLACEHOLDERS = {"FILE": "weather.csv", "TZ": "America/Chicago"}
# tests/training/events/test_documented_examples.py runs these, and checks their results.
PYTHON_RUN_ELSEWHERE = {"fit-events.md", "flowering.md"}


def tokens(page):
    for token in MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8")):
        yield token
        yield from token.children or ()


def blocks(page, language):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info == language]


def commands(page):
    """The arguments of each. A command that a sentence merely names is asked for its help."""
    found = []
    for token in tokens(page):
        if token.type in ("fence", "code_block", "code_inline"):
            for words in commands_in(token.content):
                named = token.type == "code_inline" and len(words) == 1
                found.append([*words, "--help"] if named else words)
    return found


def commands_in(text):
    pattern = r"(?:^ *|\$ |/bin/|exec forecaster )forecaster (.+)"
    lines = re.findall(pattern, text.replace("\\\n", " "), re.M)
    return [shlex.split(line, comments=True) for line in lines]


def pages_with(find):
    pages = list(filter(find, PAGES))
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def links(page):
    found = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    return [link for link in found if link and "://" not in link]


def anchors(page):
    found = list(tokens(page))
    headings = [found[i + 1].content for i, t in enumerate(found) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def save_table(table):
    (name,) = [name for start, name in TABLES.items() if table.startswith(start)]
    Path(name).write_text(table)


def write_inputs(page):
    """Made-up files, under the names that the manual uses."""
    for table in (table for each in PAGES if each != TUTORIAL for table in blocks(each, "csv")):
        save_table(table)

    weather = weather_table(dampness=2)
    weather["wet"] = (weather.temp_c - weather.dew_point_c < 1.5).astype(int)
    weather.to_csv("weather.csv", date_format="%Y-%m-%dT%H:%MZ")
    logged = weather.tz_convert("America/Chicago").rename(columns={"temp_c": "AirTC_Avg"})
    logged.to_csv("logger.dat", date_format="%Y-%m-%d %H:%M")

    hours, temp = (grid.ravel() for grid in np.meshgrid([4, 6, 8, 12], range(10, 36, 5)))
    germ = np.random.default_rng(0).binomial(100, load_pathogen().curve.fraction(hours, temp))
    saved(pd.DataFrame({"lwd": hours, "temp": temp, "germ": germ}), "levy.csv")
    spores = {"Tm": temp, "i_period": hours, "germ_conidia": germ, "non_germ_conidia": 100 - germ}
    saved(pd.DataFrame(spores), "podosphaera.csv")

    # The paper's recipe takes minutes on a table as wide as the public one.
    trials = window_table() if page.name == "shah2014.md" else local_table(years=5, per_year=20)
    saved(trials, "trials.csv")
    saved(trials[["id"]].assign(train=trials.index % 3 > 0), "split.csv")


def add_simulated_grid():
    config = Path("forecaster.toml")
    config.write_text(f"{config.read_text()}\n{GRID}")
    store = GridWeather.of(Path("var"), load_config(config).grid)
    store.create(cells := Cells.of(SOUTH_AND_NORTH))
    store.write(simulate(cells.latitude, cells.longitude, date(2024, 5, 1), 50, seed=0))


def on_loopback(inbox):
    return f'host = "127.0.0.1"\nport = {inbox.port}\nsecurity = "none"'


class Reader:
    """Types commands in a folder whose every config has `tables`, which name the mock services."""

    def __init__(self, cli, tables):
        self.cli, self.tables = cli, tables
        self.served = None
        """The feed, as `serve` last gave it."""

    def type(self, *words):
        if "|" in words:
            pipe = words.index("|")
            printed = io.TextIOWrapper(io.BytesIO(self.type(*words[:pipe]).encode()))
            with patch("sys.stdin", printed):
                return self.type(*words[pipe + 2 :])
        words = [PLACEHOLDERS.get(word, word).lstrip("/") for word in words]
        if "--help" not in words and (words[0] == "serve" or "--serve" in words):
            return self._serve(words)
        outcome = self.cli(*words)
        assert outcome.code == 0, f"forecaster {shlex.join(words)}\n{outcome.err}"
        if words[0] == "init" and "--help" not in words:
            with Path(*words[1:], "forecaster.toml").open("a") as config:
                config.write(self.tables)
        return outcome.out

    def _serve(self, words):
        # Another process is beyond the tests' guard against real services. The demo uses none.
        configs = [path for path in Path().rglob("forecaster.toml") if "demo" not in path.parts]
        assert all(self.tables in path.read_text() for path in configs)
        command = [sys.executable, "-P", "-m", "forecaster", *words, "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                line = next((line for line in process.stderr if "The map is at" in line), "")
                assert line, f"forecaster {shlex.join(words)} did not start"
                url, deadline = line.split()[-1], time.monotonic() + 120
                while not requests.get(f"{url}health", timeout=30).ok:
                    assert time.monotonic() < deadline, "the service made no good run"
                    time.sleep(0.2)
                assert requests.get(url, timeout=30).ok
                self.served = requests.get(f"{url}risk.geojson", timeout=30).json()
            finally:
                process.terminate()
            assert process.wait(30) == 0

    def set_up_office(self):
        """What every page but the tutorial takes for granted."""
        self.type("init")
        with Path("sites.csv").open("a") as sites:
            sites.write("crookston,Crookston,MN,47.77,-96.61\n")
        config = Path("forecaster.toml")
        config.write_text(re.sub("# (?=notes|scouting)", "", config.read_text()))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pages_with(lambda page: commands(page) and page != TUTORIAL)
def test_every_command_works(page, cli):
    typed = commands(page)
    with MockFeeds(datetime.now(UTC), AIRPORTS) as feeds, mail_server() as inbox:
        mail = f'[mail]\n{on_loopback(inbox)}\nsender = "risk@example.org"\n'
        reader = Reader(cli, feeds.config() + mail)
        reader.set_up_office()
        write_inputs(page)
        if any(words[:2] == ["export", "grid"] for words in typed):
            add_simulated_grid()
        reader.type("run")
        for year in {words[1] for words in typed if words[0] == "verify"} - {"--help"}:
            reader.type("backfill", "--from", f"{year}-06-10", "--to", f"{year}-06-10")
        for words in typed:
            reader.type(*words)


@pytest.mark.slow
def test_the_tutorial_leads_to_a_live_map_and_a_delivered_alert(cli, monkeypatch):
    today = datetime.now(ZoneInfo("America/Chicago")).date()
    printed = ""
    with MockFeeds(datetime.now(UTC), AIRPORTS) as feeds, mail_server() as inbox:
        reader = Reader(cli, feeds.config())
        for step in (token for token in tokens(TUTORIAL) if token.type == "fence"):
            if step.info == "csv":
                save_table(re.sub(r"\d{4}-\d\d-\d\d", str(today), step.content))
            elif step.info == "toml":
                assert not inbox.accepted
                assert len(list(Path("var/mail").glob("*.eml"))) == 1
                with Path("forecaster.toml").open("a") as config:
                    config.write(re.sub("host = .*", on_loopback(inbox), step.content))
            elif step.info == "sh":
                printed += "".join(reader.type(*words) or "" for words in commands_in(step.content))
                if folder := re.search("^cd (.+)", step.content, re.M):
                    monkeypatch.chdir(folder[1])

    assert [site["id"] for site in reader.served["features"]] == ["home", "river", "north"]
    assert "Alerts sent: 1" in printed
    assert inbox.recipients == ["you@example.org"] * 2
    alert = inbox.accepted[1].get_body("plain").get_content()
    assert "Home quarter (ND), Fusarium head blight" in alert
    assert "% chance of an epidemic" in alert


def test_commands_are_found_however_a_page_shows_them():
    page = Path("page.md")
    page.write_text(
        "Use `forecaster train`, or `forecaster init a`.\n\n    /opt/bin/forecaster b # why\n\n"
        "1. Then:\n\n   ```\n   $ forecaster c \\\n     'd e'\n   x exec forecaster forecaster f\n"
        "   ```\n"
    )
    assert commands(page) == [["train", "--help"], ["init", "a"], ["b"], ["c", "d e"], ["f"]]


@pages_with(lambda page: blocks(page, "toml"))
def test_every_toml_example_is_valid(page):
    file = Path("example.toml")
    for example in blocks(page, "toml"):
        is_pathogen = example.startswith("format =")
        file.write_text(example if is_pathogen else f'sites = "sites.csv"\n{example}', "utf-8")
        load_disease(file, WetnessRule()) if is_pathogen else load_config(file)


@pytest.mark.slow
@pages_with(lambda page: blocks(page, "python") and page.name not in PYTHON_RUN_ELSEWHERE)
def test_every_python_example_runs(page):
    write_inputs(page)
    for example in blocks(page, "python"):
        exec(example, {})


@pages_with(Path.is_file)
def test_every_link_and_script_exists(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    for script in re.findall(r"python (?:-m )?(\w+[./][\w./]*\w)", page.read_text("utf-8")):
        assert (ROOT / f"{script.removesuffix('.py').replace('.', '/')}.py").is_file(), script


def test_the_index_leads_to_every_page():
    index = DOCS / "index.md"
    assert set(MANUAL) - {DOCS / link for link in links(index)} == {index}


def test_every_page_that_the_code_names_exists():
    folders = ("forecaster", "benchmarks", "config", "deploy")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.*")]
    texts = [path.read_text("utf-8") for path in files if path.suffix in (".py", ".toml", ".yaml")]
    named = {ROOT / name for text in texts for name in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named
    assert named <= set(MANUAL)


def test_the_head_blight_figures_are_for_the_shipped_model():
    stated = f"version `{load_model().version}`"
    assert stated in HEAD_BLIGHT.read_text("utf-8"), "measure the new model, and say so there"


def test_the_later_years_give_the_stated_figures(reference_data, cli):
    trials = pd.read_csv(reference_data / "fhb" / "trials.csv").query("2013 <= year <= 2015")
    if trials.empty:
        pytest.skip("this copy of the public table ends in 2012")
    section = HEAD_BLIGHT.read_text("utf-8").partition("## Later years")[2].partition("\n## ")[0]
    assert f" {len(trials)} more rows" in section
    for row in rows_of_skill(trials, cli):
        assert row in section


def rows_of_skill(trials, cli):
    """The AUCs, and the epidemics after each level, as rows of the manual's tables."""
    saved(trials, "later.csv")
    day_0, day_7 = (
        pd.read_csv(io.StringIO(cli("score", "later.csv", "--horizon", days).out))
        for days in (0, 7)
    )
    epidemic = trials.S.to_numpy() >= 10
    ranks = np.array([Resistance(name).rank for name in trials.resist])
    baseline = baseline_probability(trials[BASELINE_PREDICTOR].to_numpy(), ranks)
    aucs = [roc_auc_score(epidemic, p) for p in (baseline, day_0.probability, day_7.probability)]
    followed = [epidemic[day_7.level == level] for level in ("low", "moderate", "high")]
    return [
        "| AUC | {:.3f} | {:.3f} | {:.3f} |".format(*aucs),
        " | ".join(f"{each.sum()} of {len(each)}" for each in followed),
    ]
