"""The office, its weather, and what can be seen of it from outside."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pandas as pd

from tests.mock_feeds import MockFeeds, MockStation, seeded_weather

NIGHTS = 366
OPERATOR = "admin@example.org"
KEYS = f'subscribers = "people.csv"\noperator = "{OPERATOR}"\nsite_url = "https://example.org/"'
TABLES = '[weather]\nforecast = "nws"\n[service]\ntimezone = "America/Chicago"\n'
LOGGER = 43.5, -93.2
SITES = [
    dict(zip(("site", "latitude", "longitude", "station", "crop", "flowering"), row, strict=True))
    for row in (
        ("fargo", 46.9, -96.8, "iem:FAR", "wheat", "2024-06-25"),
        ("casselton", 46.9, -97.0, "iem:FAR", "maize", ""),
        ("omaha", 41.3, -95.9, "", "", "2024-05-28"),
        ("salina", 38.8, -97.6, "open-meteo", "", "2024-05-06"),
        ("farm", *LOGGER, "file:logger.csv", "", "2024-07-15"),
        # Its season fills the northern winter with alerts.
        ("waikato", -37.9, 175.3, "", "", "2024-11-20"),
    )
]
# More fields at two of those places, flowering in turn, so that many nights have mail.
SITES += [
    SITES[place]
    | {"site": f"field{day}", "crop": "wheat", "flowering": f"2024-{day[:2]}-{day[2:]}"}
    for place, days in ((0, "0418 0502 0516 0612 0708 0805"), (5, "1008 1022 1105 1206 1222"))
    for day in days.split()
]
PEOPLE = [
    {"email": "ann@example.org", "level": "low"},
    {"email": "bob@example.org", "level": "moderate"},
    {"email": "cy@example.org", "level": "high"},
    {"email": "di@example.org", "level": "moderate", "regions": "fargo;farm;waikato"},
    {"email": "ed@example.org", "level": "moderate", "regions": "omaha;salina;casselton;waikato"},
]
LEVELS = "low", "moderate", "high"


def run_time(night):
    local = datetime.combine(date(2024, 1, 1) + timedelta(night), time(3))
    return local.replace(tzinfo=ZoneInfo("America/Chicago")).astimezone(ZoneInfo("UTC"))


def mock_feeds(seed):
    stations = [
        MockStation("FAR", 46.92, -96.81, "ND_ASOS"),
        MockStation("OMA", 41.31, -95.9, "NE_ASOS"),
        MockStation("NZHN", -37.87, 175.33, "NF__ASOS"),
    ]
    return MockFeeds(run_time(0), stations, seed)


def set_up(office, feeds, tables=""):
    office.configure(KEYS, TABLES + feeds.config(quota=True) + tables)
    office.write_sites(*SITES)
    office.write_table("people.csv", PEOPLE)


def write_logger(office, feeds):
    """It keeps a week, but for the first night's long record."""
    days = 7 if feeds.now > run_time(0) else 120
    record = seeded_weather(*LOGGER, feeds.now.date() - timedelta(days), days + 1, feeds.seed)
    table = pd.DataFrame(
        {name: getattr(record, name)[0] for name in ("temp_c", "dew_point_c", "rain_mm")},
        index=pd.DatetimeIndex(record.hour_ends, name="time", tz="UTC"),
    )
    office.write_weather(table[table.index <= feeds.now].round(2), "logger.csv")


class Alert(NamedTuple):
    night: int
    person: str
    site: str
    disease: str
    level: str
    news: str
    books: bool
    """It says to book an applicator."""


def text_of(message):
    return message.get_body(["plain"]).get_content().replace("\r\n", "\n")


def alerts_in(message, night):
    """As its reader sees them."""
    cards = re.findall(
        r"^([A-Z][A-Z ]+[A-Z])\b.*\n  (.*)\n((?:  .*\n)*?)  (https://.*)", text_of(message), re.M
    )
    assert cards, text_of(message)
    to = str(message["To"])
    return [
        Alert(night, to, *_site_and_disease(link), level.lower(), news, "Book an app" in rest)
        for level, news, rest, link in cards
    ]


def _site_and_disease(link):
    return re.search(r"site=(\w+)", link)[1], re.search(r"disease=(\w+)", link)[1]


def levels_in(feed):
    return {
        (feature["id"], disease): feature["properties"][f"{disease}_level"]
        for feature in feed["features"]
        for disease in (described["key"] for described in feed["diseases"])
        if feature["properties"].get(f"{disease}_level")
    }
