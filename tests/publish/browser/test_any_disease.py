"""The page shows what Python says of a disease, and knows none itself."""

import re
from importlib.resources import files

import pytest

from forecaster.diseases.about import Measure
from forecaster.diseases.risk import DECIMALS
from forecaster.models.levels import CutPoints

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_new_kind_of_disease_is_on_every_page(visit, bean_office, screen):
    bean_office.replay("2019-06-20")
    visitor = visit(bean_office.data / "site", screen)
    page = visitor.open()
    main = page.locator("main")

    def check_page():
        visitor.check_page()
        assert not re.search("undefined|null|NaN", main.inner_html())

    expect(page.locator("h1")).to_have_text("Night rot")
    expect(main).to_contain_text("Warm nights of the last 5 days in bean, from 0 to 5.")
    expect(page.locator("tbody a")).to_have_text(["budding", "undated", "late", "dead"])
    windows = [re.compile("^6 days left"), "stage unknown", "closed", "stage unknown"]
    expect(page.locator("tbody td:last-child")).to_have_text(windows)
    expect(page.locator("#sort-budding")).to_have_text("Budding")
    expect(page.get_by_role("combobox")).to_have_count(0)
    check_page()

    page.get_by_role("link", name="budding").click()
    expect(page.locator(".figure")).to_have_text("4 warm nights, of 5")
    expect(page.locator(".facts")).to_contain_text("The last day is Wed 26 Jun.")
    page.get_by_text("Nights by day").click()
    expect(main).not_to_contain_text(re.compile("interval|flower|infection"))
    check_page()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download risk").click()
    assert "2019-06-20,high,4,,,false" in download.value.path().read_text()

    expect(visitor.open("#site=undated").locator(".facts")).to_contain_text("It opens at budding")
    expect(visitor.open("#site=dead").locator(".verdict h2")).to_have_text("No data")
    check_page()

    card = visitor.open("#page=levels").locator(".card", has_text="Night rot of bean")
    expect(card.locator("td")).to_have_text(["4 or more", "2 to 4", "under 2"])
    expect(card).to_contain_text("From the start of budding until 8 days after it.")
    expect(card).to_contain_text("Not tested against disease in the field.")
    advice = (
        page.locator(".card", has_text="leaf blight")
        .get_by_role("listitem")
        .filter(has_text="Moderate.")
    )
    expect(advice).to_contain_text("Scout the field for symptoms now.")
    check_page()


def test_the_map_opens_on_the_disease_of_the_most_urgent_result(visit, bean_office):
    """One field of wheat that can be sprayed comes before three of beans that cannot."""
    beans = {"crop": "bean", "planting": "2019-04-20"}
    wheat = {"site": "wheat", "crop": "wheat", "resistance": "VS", "corn_residue": "yes"}
    bean_office.write_sites(wheat, *({"site": name, **beans} for name in ("budding", "b", "c")))
    feed = bean_office.replay("2019-06-20")
    assert feed["wheat"]["fhb_level"] == feed["b"]["rot_level"] == "high"
    page = visit(bean_office.data / "site").open()
    expect(page.locator("h1")).to_have_text("Fusarium head blight")


@pytest.mark.parametrize(
    ("measure", "cuts"),
    [
        (Measure("chance", "{}", 1, percent=True, digits=0), CutPoints(0.14, 0.2851)),
        (Measure("chance", "{}", 1, percent=True), CutPoints(0.2, 0.333)),
        (Measure("chance", "{}", 1, percent=True, digits=0), CutPoints(0.004, 0.998)),
        (Measure("index", "{}", 3), CutPoints(1, 2.5)),
        (Measure("score", "{}", 5, digits=0), CutPoints(2, 3.3)),
    ],
)
def test_the_page_writes_every_value_as_mail_does(chromium, measure, cuts):
    values = [n / 10**DECIMALS for n in range(measure.top * 10**DECIMALS + 1)]
    source = (files("forecaster.publish") / "static/js/numbers.js").read_text("utf-8")
    script = f"""([disease, values, moderate, high]) => {{
        {source.replace("export ", "")}
        const level = (value) => ({{ code: 2 + (value >= moderate) + (value >= high) }});
        return values.map((value) => riskValue(disease, {{ value, level: level(value) }})).join();
    }}"""
    ranges = list(map(list, measure.finer_ranges(cuts, DECIMALS)))
    disease = {"measure": vars(measure), "scales": [{"finer": ranges}]}
    with chromium.new_page() as page:
        shown = page.evaluate(script, [disease, values, cuts.moderate, cuts.high])
    assert shown.split(",") == [measure.shown(value, cuts) for value in values]
