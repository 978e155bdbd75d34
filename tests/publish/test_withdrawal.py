from forecaster.publish.encoding import read_script
from forecaster.publish.withdrawal import withdraw
from tests.office import weather_table


def test_a_note_stays_while_a_site_that_stays_has_its_region_among_others(office):
    office.write_weather(weather_table(days=90))
    office.write_sites({"site": "a", "region": "ND; Cass"}, {"site": "b", "region": "ND; Ward"})
    note = {"author": "Desk", "date": "2019-06-09", "text": "Scout"}
    office.write_table("notes.csv", [note | {"region": name} for name in ("ND", "Cass", "Ward")])
    office.configure("notes = 'notes.csv'")
    office.replay("2019-06-10")
    withdraw(office.data / "site", {"b"})
    notes = read_script(office.data / "site" / "overview.js")["notes"]
    assert {note["region"] for note in notes} == {"ND", "Cass"}
