import pytest

from forecaster.errors import InputError
from forecaster.places.gazetteer import places_within
from forecaster.places.lookup import AmbiguousPlace, find_place
from forecaster.places.place import Box

MINNESOTA = Box(-97.3, 43.5, -89.5, 49.4)


@pytest.mark.parametrize(
    ("text", "label", "latitude", "longitude"),
    [
        ("Casselton, ND", "Casselton, ND", 46.90, -97.21),
        ("casselton north dakota", "Casselton, ND", 46.90, -97.21),
        ("  CASSELTON , N.D., U.S.A. ", "Casselton, ND", 46.90, -97.21),
        ("Casselton", "Casselton, ND", 46.90, -97.21),
        ("Cass County, ND", "Cass County, ND", 46.93, -97.25),
        ("cass co nd", "Cass County, ND", 46.93, -97.25),
        ("Cass, ND", "Cass County, ND", 46.93, -97.25),
        ("St. Cloud MN", "Saint Cloud, MN", 45.56, -94.16),
        ("La Moure, ND", "LaMoure, ND", 46.36, -98.29),
        ("Fort Collins CO", "Fort Collins, CO", 40.59, -105.08),
        ("West Fargo", "West Fargo, ND", 46.87, -96.90),
        ("New York, NY", "New York City, NY", 40.71, -74.01),
        ("Ontario, CA", "Ontario, CA", 34.06, -117.65),
        ("Carman, Manitoba", "Carman, MB, Canada", 49.50, -98.00),
        ("Carlow, Ireland", "Carlow, Leinster, Ireland", 52.84, -6.93),
        ("Harpenden, UK", "Harpenden, England, United Kingdom", 51.82, -0.36),
        ("chapeco brazil", "Chapecó, Santa Catarina, Brazil", -27.10, -52.62),
        ("Lodz, Poland", "Łódź, Łódź Voivodeship, Poland", 51.77, 19.47),
    ],
)
def test_a_name_is_found_as_people_write_it(text, label, latitude, longitude):
    place = find_place(text)
    assert place.label == label
    assert (place.latitude, place.longitude) == pytest.approx((latitude, longitude), abs=0.03)
    assert find_place(place.label) == place


@pytest.mark.parametrize(
    "text",
    ["46.92,-96.81", " 46.92 -96.81", "(46.92, \u221296.81)", "46.92°N, 96.81°W", "46.92n96.81w"],
)
def test_coordinates_are_read_in_their_usual_forms(text):
    place = find_place(text)
    assert (place.latitude, place.longitude, place.label) == (46.92, -96.81, "46.92, -96.81")


def test_a_shared_name_lists_its_places_with_the_largest_first():
    with pytest.raises(AmbiguousPlace) as raised:
        find_place("St. Cloud")
    assert [place.region for place in raised.value.candidates][:2] == ["MN", "FL"]
    assert "Saint Cloud, MN (45.561,-94.162)" in str(raised.value)
    assert "France" in str(raised.value)


def test_the_region_that_is_served_settles_a_shared_name_but_overrules_no_state():
    def served(place):
        return MINNESOTA.holds(place.latitude, place.longitude)

    assert find_place("St. Cloud", served).region == "MN"
    assert find_place("St. Cloud, FL", served).region == "FL"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Caselton, ND", r"Did you mean Casselton, ND\?"),
        ("Casselton, MN", r"Did you mean Casselton, ND\?"),
        ("-96.81,46.92", "latitude is from -90 to 90"),
        ("46.92,263.19", "longitude is from -180 to 180"),
        ("46.92 N, -96.81 W", "not both"),
        ("46,92 -96,81", "No town or county"),
        ("inf,inf", "No town or county"),
        ("4692", "No town or county"),
        ("", "No town or county"),
        (",|.*", "No town or county"),
        ("Fargo " * 50, "at most 200 characters"),
    ],
)
def test_what_names_no_place_gets_a_clear_error(text, said):
    with pytest.raises(InputError, match=said):
        find_place(text)


def test_a_box_holds_its_towns_and_counties_also_across_the_date_line():
    names = {place.name for place in places_within(Box(-97.4, 46.8, -97.1, 47.0))}
    assert names == {"Casselton", "Cass County"}
    countries = {place.country for place in places_within(Box(177, -22, 186, -16))}
    assert countries == {"Fiji", "Tonga"}
