import orjson
import pytest

from forecaster.publish.encoding import to_json
from forecaster.publish.towns import still_near, towns_file, towns_near

FARGO, OMAHA, WAIKATO = (46.9, -96.8), (41.3, -95.9), (-37.8, 175.3)


def as_published(towns):
    return orjson.loads(to_json(towns))


@pytest.mark.parametrize("staying", [[], [OMAHA], [WAIKATO], [FARGO, OMAHA, WAIKATO]])
def test_towns_keep_no_trace_of_a_site_that_left(staying):
    before = as_published(towns_file(towns_near([FARGO, OMAHA, WAIKATO])))
    after = as_published(still_near(before, staying))
    assert after == as_published(towns_file(towns_near(staying)))
    assert ("Fargo" in after["name"]) == (FARGO in staying)
