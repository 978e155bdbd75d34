"""A disease of a new kind takes one file, warm_nights.py, and one entry in `KINDS`."""

import csv

import numpy as np
import pytest
from jsonschema import ValidationError

from forecaster.diseases.daily import Scores
from forecaster.models.levels import CutPoints
from tests.publish.test_feed import check_schemas, read, validator
from tests.publish.warm_nights import WarmNights

AS_OF = "2019-06-20"


def test_it_reaches_the_store_and_the_export(bean_office):
    bean_office.replay(AS_OF)
    stored = {
        r["site"]: (r["level"], r["value"]) for r in bean_office.risks() if r["disease"] == "rot"
    }
    assert stored == {"dead": ("no_data", None)} | dict.fromkeys(
        ("budding", "undated", "late"), ("high", 4)
    )
    rows = csv.DictReader(bean_office.command("export", "risk").out.splitlines())
    (row,) = (row for row in rows if row["site"] == "budding")
    assert (row["disease"], row["level"], row["last_spray_day"]) == ("rot", "high", "2019-06-26")


def test_it_reaches_the_feed_and_its_schemas(bean_office):
    feed, site = bean_office.replay(AS_OF), bean_office.data / "site"
    names = "rot_nights", "rot_interval_low", "rot_high_from", "rot_last_spray_day"
    assert [feed["budding"][name] for name in names] == [4, None, 4, "2019-06-26"]
    assert [feed["wheat"][name] for name in names] == [None] * 4
    check_schemas(site)

    detail = read(site, "sites/budding.json")
    course = detail["daily"]["rot"]
    assert (course["nights"][course["current"]], detail["infection"]) == (4, {})
    course["nights"][0] = -1
    with pytest.raises(ValidationError):
        validator(site, "site").validate(detail)


def test_mail_gives_its_own_words_and_deadline(bean_office):
    bean_office.replay(AS_OF)
    (mail,) = bean_office.mail()
    assert "Night rot" in mail["Subject"] and "last day to spray 26 June" in mail["Subject"]
    text = " ".join(mail.get_body("plain").get_content().split())
    assert "4 warm nights. Moderate starts at 2 and high at 4." in text
    assert "Last day to spray: Wednesday 26 June (6 days left)." in text
    assert "since budding began" in text and "flower" not in text


def test_mail_borrows_no_other_diseases_advice(bean_office, monkeypatch):
    monkeypatch.setattr("tests.publish.warm_nights.CUT_POINTS", CutPoints(2, 5))
    bean_office.replay(AS_OF)
    (mail,) = bean_office.mail()
    text = mail.get_body("plain").get_content()
    assert "Weigh a fungicide against the crop's value and the coming weather." in text
    assert "cultivar" not in text


def test_the_terminal_gives_it_a_column_and_a_count(bean_office):
    lines = [
        " ".join(line.split())
        for line in bean_office.command("run", "--as-of", AS_OF).out.splitlines()
    ]
    assert any(line.endswith("night rot Budding") for line in lines)
    assert {"budding high 4 18 Jun", "late high 4 30 May, past spraying"} < set(lines)
    assert "night rot: 3 high, 1 no_data" in lines


def test_last_seasons_planting_date_gives_it_no_spray_window(bean_office):
    bean_office.write_sites({"site": "budding", "crop": "bean", "planting": "2018-05-09"})
    site = bean_office.replay(AS_OF)["budding"]
    assert (site["rot_level"], site["rot_last_spray_day"]) == ("high", None)


def test_fields_that_share_a_station_are_scored_apart_unless_it_says_otherwise(
    bean_office, monkeypatch
):
    def by_planting_day(self, record, fields, first_date, days, now, interval):
        return Scores(np.array([[field.planting.day] * days for field in fields], float))

    monkeypatch.setattr(WarmNights, "score", by_planting_day)
    bean_office.write_sites(
        {"site": "budding", "crop": "bean", "planting": "2019-05-01"},
        {"site": "later", "crop": "bean", "planting": "2019-05-03"},
    )
    assert [site["rot_nights"] for site in bean_office.replay(AS_OF).values()] == [1, 3]
