import pytest
from pydantic import ValidationError

from forecaster.settings.map import MapSettings


def test_tiles_need_their_placeholders():
    with pytest.raises(ValidationError, match=r"tiles needs \{z\}"):
        MapSettings(tiles="https://example.org/tiles", tiles_credit="Example")


def test_tiles_need_a_credit():
    with pytest.raises(ValidationError, match="tiles needs tiles_credit"):
        MapSettings(tiles="https://example.org/{z}/{x}/{y}.png")
