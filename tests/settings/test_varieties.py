import pytest

from forecaster.errors import InputError
from forecaster.settings.last_valid import LastValid
from forecaster.settings.setup import load_setup
from forecaster.settings.sites import COLUMNS, sites_in
from forecaster.settings.stated import stated_field
from forecaster.tables import read_table

GUIDE = """\
Variety,Origin,Crop year,Class,Leaf rust,Scab index (%),Scab rating³,Type
SY Valda,Syngenta,2026,HRS,R,12.5,MR-MS,awned
Bacup [4],MN,2026,Hard Red Spring,S,4,R,
WB9590,WestBred,2026,HRSW,MR,31,S-VS,
Everest,KSU,2026,HRW,S,9,MR,
Divide,NDSU,2026,Durum,R,20,MS,
Newcomer,,2026,SRW,R,,-,
Twice,,2025,HRS,R,,MR,
Twice,,2026,HRS,R,,S,
Tradition,,2026,6-row barley,,,S,
Tradition,,2026,SWW,,,MR,
Scored,,2026,HRS,,,4,
"""


@pytest.fixture
def load(office):
    def load(*rows, guide=GUIDE):
        office.configure('varieties = "guide.csv"' if guide else "")
        (office.folder / "guide.csv").write_text(guide or "", encoding="utf-8")
        office.write_sites(*({"site": f"s{n}"} | row for n, row in enumerate(rows)))
        return load_setup(office.config)

    return load


def traits(field):
    return field.crop, field.wheat_type, field.resistance


def test_a_variety_fills_what_its_row_leaves_empty(load):
    setup = load(
        {"variety": "sy-valda", "crop": "wheat"},
        {"variety": "BACUP"},
        {"variety": "WB 9590", "crop": "wheat"},
        {"variety": "Everest", "resistance": "S", "wheat_type": "spring"},
        {"variety": "Divide", "crop": "wheat"},
        {"variety": "Tradition", "crop": "barley"},
        {"variety": "Tradition", "crop": "wheat"},
        {"variety": "P0157", "crop": "corn"},
    )
    assert [traits(site) for site in setup.sites] == [
        ("wheat", "spring", "MS"),
        (None, "spring", "MR"),
        ("wheat", "spring", "VS"),
        (None, "spring", "S"),
        ("durum", None, "MS"),
        ("barley", None, "S"),
        ("wheat", "winter", "MR"),
        ("maize", None, None),
    ]
    assert [site.variety for site in setup.sites[:2]] == ["SY Valda", "Bacup"]
    assert setup.sites[-1].variety == "P0157"
    assert not setup.faults
    assert not any("variety:" in text for text in setup.warnings)


@pytest.mark.parametrize(
    ("variety", "resistance", "said", "is_fault"),
    [
        ("Valda", None, "is not in guide.csv (did you mean SY Valda?)", True),
        ("WB9580", None, "did you mean WB9590?", True),
        ("Twice", "S", "is both S and MR in guide.csv, row 8, 9", True),
        ("Tradition", "S", "is both barley and wheat", True),
        ("Scored", None, "is 1 the most resistant or the most susceptible", True),
        ("Newcomer", None, "is not rated in guide.csv, row 7", False),
    ],
)
def test_a_variety_in_doubt_is_named_once_with_its_rows(load, variety, resistance, said, is_fault):
    setup = load({"variety": variety}, {"variety": variety})
    (text,) = setup.faults if is_fault else setup.warnings
    assert said in text
    assert "sites.csv, row 2, 3" in text
    assert (setup.sites[0].variety, setup.sites[0].resistance) == (variety, resistance)


def test_without_a_table_only_a_row_with_no_class_is_warned_of(load):
    setup = load({"variety": "Glenn"}, {"variety": "Faller", "resistance": "MS"}, guide=None)
    (warning,) = setup.warnings
    assert "row 2: variety: 'Glenn' has no rating" in warning


@pytest.mark.parametrize(
    ("guide", "said"),
    [
        ("Variety,FHB (1-9),Rating\nGlenn,3,MR", "is 1 the most resistant"),
        ("Variety,Leaf rust\nGlenn,MR", "no column is headed resistance, FHB or scab"),
        ("Variety,FHB 2025,FHB 2026\nGlenn,MR,S", "both rate head blight"),
    ],
)
def test_a_table_that_is_unclear_gets_a_question(load, guide, said):
    with pytest.raises(InputError, match=said):
        load({"variety": "Glenn"}, guide=guide)


def test_a_column_of_classes_answers_the_question(load):
    setup = load({"variety": "Glenn"}, guide="Cultivar,FHB (1-9),Resistance\nGlenn,3,MR")
    assert setup.sites[0].resistance == "MR"


def test_the_table_is_kept_with_the_last_valid_settings(load, office):
    config = load({"variety": "Everest"}).config
    kept = LastValid(office.config, office.folder)
    kept.keep(config, read_at=float("inf"))
    (office.folder / "guide.csv").unlink()
    assert kept.setup().sites[0].resistance == "MR"


def test_a_stated_variety_is_looked_up_or_refused(load):
    table = load({}).config.varieties
    assert traits(stated_field({"variety": "everest"}, "wheat", varieties=table)) == (
        ("wheat", "winter", "MR")
    )
    with pytest.raises(InputError, match=r"did you mean Everest\?\); give its resistance"):
        stated_field({"variety": "Everst"}, "wheat", varieties=table)
    with pytest.raises(InputError, match="no config names a `varieties` table"):
        stated_field({"variety": "Everest"}, "wheat")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"crop": "HRS"}, ("wheat", "spring", None)),
        ({"crop": "Soft Red Winter Wheat", "resistance": "R"}, ("wheat", "winter", "MR")),
        ({"crop": "Barley (winter)", "resistance": "MS-MR"}, ("barley", "winter", "MS")),
        ({"crop": "spring barley", "resistance": "MRMS"}, ("barley", "spring", "MS")),
        ({"wheat_type": "durum", "resistance": "MS/S"}, ("durum", None, "S")),
        ({"crop": "wheat", "wheat_type": "Durum"}, ("durum", None, None)),
        ({"wheat_type": "hrw", "resistance": "S to VS"}, ("wheat", "winter", "VS")),
    ],
)
def test_the_words_of_real_sheets_are_read(cells, expected):
    assert traits(stated_field(cells, "wheat")) == expected


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"resistance": "3"}, "is 1 the most resistant"),
        ({"wheat_type": "SW"}, "must be one of winter, spring"),
        ({"crop": "HRS", "wheat_type": "HRW"}, "spring wheat, but wheat_type is winter"),
        ({"crop": "barley", "wheat_type": "durum"}, "barley, but wheat_type is durum"),
        ({"previous_crop": "cron"}, "may be a slip for corn"),
        ({"previous_crop": "soybeans/miaze"}, "may be a slip for corn"),
        ({"previous_crop": "silage"}, "give its corn_residue"),
    ],
)
def test_words_that_could_mean_two_things_get_a_question(cells, said):
    with pytest.raises(InputError, match=said):
        stated_field(cells, "wheat")


def test_the_previous_crop_gives_the_residue_unless_the_row_does(load):
    before = ["Corn", "corn silage", "Maíz", "soy/corn", "Soybeans", "dry beans", "HRS", "no corn"]
    rows = [{"previous_crop": crop} for crop in (*before, "quinoa", "n/a")]
    setup = load(*rows, {"previous_crop": "corn", "corn_residue": "no"})
    assert [s.corn_residue for s in setup.sites] == [True] * 4 + [False] * 4 + [None, None, False]
    assert setup.sites[0].previous_crop == "Corn"
    (warning,) = setup.warnings
    assert "'quinoa' is not a crop that is known" in warning


def test_a_table_of_trials_may_name_a_variety_that_has_no_rating(tmp_path, caplog):
    path = tmp_path / "trials.csv"
    path.write_text("site,lat,lon,variety,wheat_type,previous_crop\na,41,-88,Glenn,HRS,corn\n")
    table = read_table(path, COLUMNS)
    (site,) = sites_in(table, {"wheat"})
    assert (table.problems, site.wheat_type, site.corn_residue) == ([], "spring", True)
    assert "row 2: variety: 'Glenn' has no rating" in caplog.text
