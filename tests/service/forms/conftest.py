import pytest

from tests.office import OFFLINE
from tests.service.forms.desk import ANN, BOB, NOW, SERVICE, Desk


@pytest.fixture
def desk(office, time_machine):
    """Ann follows Cass, with its private field. Bob follows every public field."""
    time_machine.move_to(NOW)
    office.configure('subscribers = "people.csv"', OFFLINE + SERVICE)
    office.people = [{"email": ANN, "name": "=Ann <b>", "regions": "Cass"}, {"email": BOB}]
    office.write_table("people.csv", office.people)
    office.sites = [
        {"site": "Open", "name": "<i>Open", "crop": "wheat", "region": "Cass", "public": "yes"},
        {"site": "olson", "name": "Olson's", "crop": "maize", "region": "Cass", "public": "no"},
    ]
    office.write_sites(*office.sites)
    return Desk(office)
