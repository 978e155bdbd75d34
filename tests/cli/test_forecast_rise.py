"""A low risk that is forecast to be high says so in the terminal."""

import pytest
from rich.console import Console

from forecaster.cli.summary import _tables
from forecaster.models.levels import Level
from forecaster.publish.place import edition_for, place_lines
from tests.publish.alerts.nights import DISEASES, Nights, blight


@pytest.mark.parametrize(("later", "rises"), [(Level.HIGH, True), (Level.MODERATE, False)])
def test_a_run_and_a_place_both_give_the_day(capsys, later, rises):
    setup, run, results = Nights(None).prepare(4, blight(".", ahead=(Level.LOW, later)))
    Console(width=200).print(*_tables([DISEASES[1].about], results))
    assert ("high on 06 Jun" in capsys.readouterr().out) == rises
    text = " ".join(place_lines(edition_for(setup, run.kind, run.as_of), results[0], ()))
    assert ("forecast to rise to high on Thursday 6 June" in " ".join(text.split())) == rises
