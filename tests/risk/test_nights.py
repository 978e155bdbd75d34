"""A backfill shares work among fields and nights. Each result must be that of one field, alone."""

import random
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from forecaster.crops import Resistance, ScoutingVisit, Spraying, StageReport, WheatType
from forecaster.interface.catalogue import describe_diseases, find_disease
from forecaster.interface.preparing import for_the_models
from forecaster.models.levels import Level
from forecaster.models.stages import parse_stage
from forecaster.risk.assess import assess, first_day_needed
from forecaster.risk.nights import WeatherNeeds, assess_nights
from forecaster.risk.site import Site
from forecaster.weather.simulation import simulate
from forecaster.weather.station import Station, StationWeather

DISEASES = [find_disease(about["key"], None) for about in describe_diseases(None)]
STATIONS = tuple(Station(f"file:{n}", f"Station {n}", 44.0, -96.0) for n in range(3))
STAGES = {
    "wheat": ["tillering", "boot", "F10.5.1", "milk", "harvested"],
    "maize": ["V4", "V10", "R1", "R5"],
    "soybean": ["V2", "R1", "R6"],
    "potato": ["emerged", "harvested"],
}
PLACES = [(44.1, -96.1), (42.9, -96.1), (44.1, -116.0), (29.5, -96.0), (20, -100), (-34, -60)]


def day(number):
    return date(2024, 1, 1) + timedelta(number)


def season_weather():
    """One station is sound, one has gaps, and one is silent for 20 days in June."""
    record = simulate(np.array([44.0, 41, 46]), np.array([-96.0, -92, -99]), day(-300), 670, seed=1)
    present = np.ones(record.origin.shape, bool)
    for start, hours in ((415, 30), (450, 6), (462, 90), (500, 40)):
        present[1, 24 * start : 24 * start + hours] = False
    present[2, 24 * 465 : 24 * 485] = False
    return StationWeather(STATIONS, for_the_models(record.keep(present), False), {})


def relatives(chance, crop):
    """A field, and others that differ from it in one way, which a shared result would miss."""

    def some(first, last):
        return day(chance.randint(first, last))

    def stages():
        named = sorted(chance.sample(list(enumerate(STAGES.get(crop, []))), 2 * (crop in STAGES)))
        return tuple(
            StageReport(some(140 + 15 * n, 150 + 15 * n), parse_stage(name, (crop,)))
            for n, name in named
        )

    choices = {
        "wheat_type": lambda: chance.choice(list(WheatType)),
        "resistance": lambda: chance.choice(list(Resistance)),
        "corn_residue": lambda: True,
        "flowering": lambda: chance.choice([some(145, 180), some(-120, -60)]),
        "planting": lambda: chance.choice([some(100, 140), some(100, 140), some(-110, -80)]),
        "emergence": lambda: some(130, 160),
        "irrigated": lambda: True,
        "stages": stages,
        "sprays": lambda: (Spraying(some(150, 200)),),
        "scouting": lambda: (ScoutingVisit(some(150, 170), 100, chance.choice([0, 40])),),
        "zone": lambda: ZoneInfo(chance.choice(["America/Denver", "Pacific/Auckland"])),
    }
    own = {name: make() for name, make in choices.items() if chance.random() < 0.25}
    place = {"latitude": 44.1, "longitude": -96.1, "zone": ZoneInfo("America/Chicago")}
    first = Site(id="", name="", crop=crop, **place | own)
    return [
        first,
        *(replace(first, **{name: make()}) for name, make in choices.items()),
        *(replace(first, latitude=north, longitude=east) for north, east in PLACES),
    ]


def comparable(risk):
    """Sums over different spans differ in their last digits, which a sentence may round."""
    return risk._asdict() | {
        "about": risk.disease,
        "drivers": [(round(d.effect, 6), d.sentence(False)[:30]) for d in risk.drivers],
        "reason": risk.reason[:20] if risk.level >= Level.NO_DATA else risk.reason,
    }


def check(seed, crops, first, last, hour, samples):
    chance, weather = random.Random(seed), season_weather()
    fields = [field for crop in crops for field in relatives(chance, crop)]
    sites = {station: [] for station in STATIONS}
    for number, field in enumerate(fields * 2):
        sites[chance.choice(STATIONS)].append(replace(field, id=str(number)))
    nights = [datetime.combine(day(n), time(hour), UTC) for n in range(first, last)]
    found = [own for own in assess_nights(DISEASES, weather, sites, nights) if own.risks]
    needs, levels = WeatherNeeds(DISEASES, nights), set()

    for own in chance.choices(found, k=samples):
        number, each = chance.randrange(len(nights)), len(own.risks) // len(nights)
        now, risks = nights[number], own.risks[number * each :][:each]
        assert needs.first_day(own.site) <= first_day_needed(own.site, DISEASES, now)
        known = weather.select([STATIONS.index(own.station)]).since(day(-250)).through(now)
        [alone] = assess(DISEASES, known, {own.station: [own.site]}, now)
        assert own.days[number * each] == alone.summary.today
        for risk, expected in zip(risks, alone.summary.risks, strict=True):
            assert comparable(risk) == comparable(expected), (own.station, own.site, now)
            levels.add(risk.level)
    assert levels == set(Level)


def test_a_few_nights_of_wheat_and_maize_are_as_each_field_alone():
    check(0, ["wheat", None], 160, 185, hour=8, samples=100)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "hour"), [(1, 8), (2, 22), (3, 3), (4, 17)])
def test_a_season_of_every_crop_is_as_each_field_alone(seed, hour):
    crops = ["wheat", "wheat", "wheat", "barley", None, "maize", "soybean", "potato", "sugar beet"]
    check(seed, crops, 80, 260, hour, samples=1000)


def test_of_two_nights_on_one_local_date_the_later_stands():
    """01:00 in Chicago is midnight in Phoenix until the clocks change, and then 23:00."""
    site = Site(
        id="a", name="", crop="wheat", latitude=33, longitude=-112, zone=ZoneInfo("America/Phoenix")
    )
    nights = [datetime(2024, 3, n, 1, tzinfo=ZoneInfo("America/Chicago")) for n in (9, 10, 11, 12)]
    nights = [night.astimezone(UTC) for night in nights]
    [own] = assess_nights(DISEASES, season_weather().select([0]), {STATIONS[0]: [site]}, nights)
    assert own.days == [date(2024, 3, n) for n in (9, 10, 11)]
    assert len(own.risks) == 3
