"""One field from boot to milk, night by night, on Fargo's real weather of 2019."""

import re
from datetime import date, timedelta

import pytest

pytestmark = pytest.mark.slow

BOOT, HEADING = date(2019, 6, 24), date(2019, 6, 28)
FIRST_NIGHT, LAST_NIGHT = date(2019, 6, 18), date(2019, 7, 12)


def season(office, reference_data, last_report):
    """Each night's properties and new mail. A report is typed in on the evening of its day."""
    weather = reference_data / "weather" / "isd_lite" / "727530-14914-*.gz"
    field = {"site": "north", "latitude": 46.92, "longitude": -96.81, "station": f"file:{weather}"}
    crop = {"crop": "HRS", "resistance": "VS", "previous_crop": "corn", "planting": "2019-05-10"}
    office.write_sites(field | crop)
    office.write_table("people.csv", [{"email": "agent@example.org"}])
    office.configure('subscribers = "people.csv"\nscouting = "scouting.csv"')
    reports = [
        {"date": date(2019, 5, 20), "sprayed": "no"},
        {"date": BOOT, "stage": "boot"},
        {"date": HEADING, "stage": "Feekes 10.3"},
        last_report,
    ]
    nights, mail = {}, {}
    for number in range((LAST_NIGHT - FIRST_NIGHT).days + 1):
        night = FIRST_NIGHT + timedelta(number)
        rows = [{"site": "north"} | report for report in reports if report["date"] < night]
        office.write_table("scouting.csv", rows)
        nights[night] = office.replay(f"{night}T08:00Z")["north"]
        for message in office.mail()[len(mail) :]:
            mail[night] = " ".join(message.get_body("plain").get_content().split())
    return nights, mail


def spread(properties):
    earliest, latest = (properties[f"fhb_flowering_{end}"] for end in ("earliest", "latest"))
    return (date.fromisoformat(latest) - date.fromisoformat(earliest)).days


@pytest.mark.parametrize(
    "last_report",
    [{"date": date(2019, 7, 1), "sprayed": "yes"}, {"date": date(2019, 7, 6), "stage": "milk"}],
    ids=["sprayed", "milk"],
)
def test_a_narrowing_estimate_one_reminder_one_deadline_and_then_nothing(
    office, reference_data, last_report
):
    nights, mail = season(office, reference_data, last_report)

    after = timedelta(1)
    spreads = [spread(nights[night]) for night in (BOOT, BOOT + after, HEADING + after)]
    assert spreads == sorted(set(spreads), reverse=True)

    (reminded,) = (night for night, text in mail.items() if "applicator" in text)
    flowering = date.fromisoformat(nights[reminded]["fhb_flowering"])
    assert 2 <= (flowering - reminded).days <= 5
    deadlines = re.findall(r"Last day to spray: \D+(\d+ \w+)", " ".join(mail.values()))
    assert len(set(deadlines)) == 1

    assert max(mail) <= last_report["date"]
    assert nights[last_report["date"] + after]["fhb_level"] == "high"
