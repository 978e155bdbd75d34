import gzip
import math
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from forecaster.errors import InputError
from forecaster.tables import (
    LATITUDE,
    LONGITUDE,
    YES_OR_NO,
    Choice,
    Column,
    Date,
    Number,
    Text,
    content,
    parse_column_options,
    read_header,
    read_table,
    sheet,
)

COLUMNS = [
    Column("site", Text(), required=True),
    Column("latitude", LATITUDE, required=True, aliases=("lat",)),
    Column("resistance", Choice({"MR": "MR", "moderately resistant": "MR", "S": "S"})),
    Column("corn_residue", YES_OR_NO),
    Column("flowering", Date()),
]
CLEAN = """site,latitude,resistance,corn_residue,flowering
007,46.925,MR,yes,2027-06-28
São João,-28.5,S,no,2027-06-04
"""
EXPECTED = {
    "site": ["007", "São João"],
    "latitude": [46.925, -28.5],
    "resistance": ["MR", "S"],
    "corn_residue": [True, False],
    "flowering": [date(2027, 6, 28), date(2027, 6, 4)],
}
TYPED = """Fields, spring 2027

 SITE ; Lat ;Resistance;Corn residue (y/n);Flowering;;
007 ;46,925;Moderately Resistant;Y;28/06/2027;;
;;;;;;
# still to visit: the north farm
São João;28,5 S; s ;FALSE;04/06/2027
"""


@pytest.fixture
def read(tmp_path):
    def read(text, columns=COLUMNS, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, columns, **options)

    return read


@pytest.fixture
def cells(read):
    def cells(kind, *texts, delimiter=","):
        lines = "".join(f'a{delimiter}"{text}"\n' for text in texts)
        return read(f"id{delimiter}x\n{lines}", [Column("id", Text()), Column("x", kind)])

    return cells


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        gzip.compress(CLEAN.encode(), mtime=0),
        TYPED,
    ],
    ids=["clean", "bom", "windows", "unicode-text", "old-mac", "sep", "gzip", "typed"],
)
def test_a_table_reads_the_same_however_it_was_saved(read, saved):
    table = read(saved)
    assert (table.values, table.problems) == (EXPECTED, [])


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    assert read(TYPED).rows == [4, 7]
    assert read('site,lat\n"two\nlines",1\nb,2\n').rows == [2, 3]


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    fields = book.create_sheet("Fields")
    fields.append(["Our fields"])
    fields.append([])
    fields.append(list(EXPECTED))
    fields.append([7, 46.925, "MR", True, datetime.fromisoformat("2027-06-28")])
    fields.append(["São João", -28.5, "S", "no", 46542])
    fields["A4"].number_format = "000"
    book.save(tmp_path / "sites.xlsx")
    table = read_table(tmp_path / "sites.xlsx", COLUMNS)
    assert (table.values, table.rows, table.problems) == (EXPECTED, [4, 5], [])


def test_every_problem_is_told_at_once_with_its_row(read):
    table = read("site,lat,resistance,flowring\na,91,R,\n,1,S,\nc,1,S,,spill\n")
    with pytest.raises(InputError) as error:
        table.raise_problems()
    assert [problem.split("table.csv, ")[1].split(";")[0] for problem in error.value.problems] == [
        "row 1: the column 'flowring' is not known",
        "row 2: latitude '91' must be from -90 to 90 degrees",
        "row 2: resistance 'R' must be one of MR, S",
        "row 3: site is empty",
        "row 4: has more cells than the header",
    ]


@pytest.mark.parametrize("name", ["flowring", "folwering", "Flowering date", "corn residu"])
def test_a_misspelt_column_is_a_problem_even_where_others_are_ignored(read, name):
    (problem,) = read(f"site,lat,{name}\na,1,\n", others="ignore").problems
    assert f"{name!r} is not known; is it" in problem


def test_other_columns_are_refused_unless_ignored_or_marked(read):
    assert "'owner' is not known" in read("site,lat,owner\na,1,x\n").problems[0]
    assert "column 3 has values but no name" in read("site,lat,\na,1,x\n").problems[0]
    assert read("site,lat,owner\na,1,x\n", others="ignore").problems == []
    assert read("site,lat,# owner\na,1,x\n").problems == []


def test_codes_that_differ_by_one_character_are_not_misspellings(read):
    columns = [Column(name, Number()) for name in ("T.A.1", "RH.A.1", "RH.A.2", "S")]
    table = read("P.A.1,RH.A.1,RH.A.3,S\n1,2,3,4\n", columns, others="ignore")
    assert (table.problems, table["T.A.1"], table["RH.A.1"]) == ([], [None], [2])


def test_a_unit_in_a_name_is_accepted_only_if_it_is_the_wanted_one(read):
    columns = [Column("temp", Number(units=("C",)))]
    assert read("Temp (°C)\n20\n21 °C\n", columns)["temp"] == [20, 21]
    assert "is it temp?" in read("Temp (°F)\n68\n", columns, others="ignore").problems[0]


def test_two_columns_for_one_are_a_problem(read):
    assert "both give latitude" in read("site,lat,Latitude\na,1,2\n").problems[0]


def test_a_column_can_be_read_from_another_name(read):
    rename = parse_column_options(["site = Field no."])
    table = read("Field no.,site,lat\n12,old,1\n", rename=rename)
    assert (table["site"], table.problems) == (["12"], [])
    assert "no column 'Field no.'" in read(CLEAN, rename=rename).problems[0]
    with pytest.raises(InputError, match="no column 'sight'"):
        read(CLEAN, rename={"sight": "site"})
    with pytest.raises(InputError, match="NAME=VALUE"):
        parse_column_options(["site"])


def test_a_required_column_may_allow_empty_cells(read):
    columns = [Column("a", Text()), Column("end", Number(allow_infinite=True), True, (), True)]
    table = read("a,end\nx,\ny,Inf\nz,NA\n", columns)
    assert (table["end"], table.problems) == ([None, math.inf, None], [])
    assert "end is missing" in read("a\nx\n", columns).problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "2027/6/15",
        "15.06.2027",
        "6/15/27",
        "15-Jun-27",
        "June 15th, 2027",
        "Tue 15 June 2027",
        "20270615",
        "46553",
        "2027-06-15 00:00:00",
        "15 de junho de 2027",
    ],
)
def test_dates_may_be_spelt_in_many_ways(cells, text):
    assert cells(Date(), text)["x"] == [date(2027, 6, 15)]


def test_other_dates_settle_whether_the_day_comes_first(cells):
    assert cells(Date(), "03/04/2027", "25/04/2027")["x"][0] == date(2027, 4, 3)
    assert cells(Date(), "03/04/2027", "04/25/2027")["x"][0] == date(2027, 3, 4)


@pytest.mark.parametrize("others", [[], ["2027-04-25"], ["25/04/2027", "04/25/2027"]])
def test_a_date_that_nothing_settles_is_named_with_its_mend(cells, others):
    (problem,) = cells(Date(), "03/04/2027", *others).problems
    assert "4 March 2027 or 3 April 2027; write it as 2027-03-04 or 2027-04-03." in problem


@pytest.mark.parametrize("text", ["15 June", "2027-02-30", "0227-06-15", "soon", "2027"])
def test_what_is_no_whole_date_is_a_problem(cells, text):
    assert "is not a date" in cells(Date(), text).problems[0]


def test_a_mark_before_three_digits_is_settled_by_the_range_or_the_other_numbers(cells):
    assert cells(Number(0, 100), "1,234")["x"] == [1.234]
    assert cells(Number(whole=True), "1,234")["x"] == [1234]
    assert cells(Number(), "1,234", "2,5")["x"] == [1.234, 2.5]
    assert cells(Number(), "1,234", "2.5")["x"] == [1234, 2.5]
    assert cells(Number(), "1.234")["x"] == [1.234]
    assert "may be 1.234 or 1234" in cells(Number(), "1,234").problems[0]
    assert "may be 1.234 or 1234" in cells(Number(), "1.234", delimiter=";").problems[0]


@pytest.mark.parametrize("text", ["-96.81", "\u221296,81", "96.81 W", "W96.81°", "96°48'36''W"])
def test_longitudes_may_be_typed_in_many_ways(cells, text):
    assert cells(LONGITUDE, text)["x"] == [pytest.approx(-96.81)]


@pytest.mark.parametrize("text", ["46.9 N", "-96.8 E", "96 75 W"])
def test_a_longitude_that_contradicts_itself_is_a_problem(cells, text):
    assert len(cells(LONGITUDE, text).problems) == 1


def test_an_open_quote_does_not_swallow_the_rows_below(read):
    with pytest.raises(InputError, match="row 2: a quotation mark"):
        read('site,lat\n"a,1\nb,2\n')


def test_the_header_can_be_read_alone(tmp_path):
    (tmp_path / "t.csv").write_text("Trials\n\nid;T.A.1;S\n1;2,5;3\n")
    assert read_header(tmp_path / "t.csv") == ["id", "T.A.1", "S"]


def test_files_past_a_limit_are_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr(content, "MAX_MEGABYTES", 1)
    monkeypatch.setattr(sheet, "MAX_ROWS", 1000)
    large = b"site,lat\n" + b"a,1\n" * 300_000
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", large)
    for packed in (large, gzip.compress(large), (tmp_path / "t.zip").read_bytes()):
        with pytest.raises(InputError, match="limit of 1 MB"):
            read(packed)
    with pytest.raises(InputError, match="limit of 1,000 rows"):
        read(large[:10_000])


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "damaged or cut off"),
        (b"PK\x03\x04 and no more", "damaged or cut off"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as .xlsx"),
    ],
    ids=["empty", "gzip", "zip", "xls"],
)
def test_a_file_that_cannot_be_read_says_why(read, saved, cause):
    with pytest.raises(InputError, match=cause):
        read(saved)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["½", "°F", "O\u2019Brien", "€", "Ñandú"])
def test_a_tiny_file_is_decoded_rightly(read, text, encoding):
    assert read(f"lat,site\n1,{text}".encode(encoding))["site"] == [text]


def test_a_very_long_cell_is_quoted_briefly(cells):
    (problem,) = cells(Number(), "9" * 100_000 + "x").problems
    assert problem.endswith("99...' is not a number")


def test_percentages_are_not_taken_for_counts(tmp_path):
    (tmp_path / "t.csv").write_text("heads,flowering (%)\n50,40\n")
    columns = [Column(name, Number(0, whole=True)) for name in ("heads", "flowering")]
    (problem,) = read_table(tmp_path / "t.csv", columns).problems
    assert "'flowering (%)' must hold counts" in problem


def test_a_pasted_no_break_space_is_a_space(tmp_path):
    (tmp_path / "t.csv").write_text("site,lat\nRed\u00a0River,46\n", encoding="utf-8")
    assert read_table(tmp_path / "t.csv", COLUMNS)["site"] == ["Red River"]
