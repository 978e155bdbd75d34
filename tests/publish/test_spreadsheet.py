import pytest
from openpyxl import Workbook

from forecaster.publish.spreadsheet import safe_cell


@pytest.mark.parametrize("text", ["=1+1", "+1", "-A1", "@SUM(A1)", " =1", "\t1", "\r1", "\uff1d1"])
def test_what_could_be_a_formula_gets_an_apostrophe(text):
    assert safe_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "Fargo", "a=b", "São João", "two\nlines", "007"])
def test_other_text_is_left_alone(text):
    assert safe_cell(text) == text


def test_a_workbook_takes_the_cell_as_text_even_with_control_characters():
    cell = Workbook().active.cell(1, 1, safe_cell("\x01=1+1\x0b"))
    assert (cell.data_type, cell.value) == ("s", "' =1+1 ")
