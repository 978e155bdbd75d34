import pytest

from forecaster.errors import InputError
from forecaster.training.infection.experiment import Experiment, read_experiment

GOOD = "4,10,1\n4,20,30\n4,30,9\n8,10,5\n8,20,70\n8,30,21\n"


def read(tmp_path, text, **rename):
    (tmp_path / "e.csv").write_text(text)
    return read_experiment(tmp_path / "e.csv", rename)


def test_totals_are_100_or_n_or_the_sum_of_both_counts(tmp_path):
    assert read(tmp_path, "lwd,temp,germ\n" + GOOD).n.tolist() == [100] * 6
    rows = GOOD.replace("\n", ",80\n")
    assert read(tmp_path, "lwd,temp,germ,n\n" + rows).n.tolist() == [80] * 6
    summed = read(tmp_path, "h,temp,germ,dead\n" + rows, lwd="h", not_germ="dead")
    assert summed.n.tolist() == [81, 110, 89, 85, 150, 101]


def test_percentages_are_rounded_to_spores(tmp_path):
    data = read(tmp_path, "lwd (h),temp (°C),germ (%)\n" + GOOD.replace("70", "69.8"))
    assert data.germ.tolist() == [1, 30, 9, 5, 70, 21]


def test_every_bad_row_is_named(tmp_path):
    with pytest.raises(InputError) as error:
        read(tmp_path, "lwd,temp,germ\n4,10,101\n4,68,3\n0,20,2\nx,20,2\n" + GOOD)
    problems = sorted(problem.split("e.csv, ")[1] for problem in error.value.problems)
    causes = ["row 2: germ 101 is above", "row 3: temp 68", "row 4: germ is 2 at", "row 5: lwd"]
    assert [p[: len(c)] for p, c in zip(problems, causes, strict=True)] == causes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lwd,temp,germ\n", "no counts"),
        ("lwd,temp\n4,10\n", "germ is missing"),
        ("lwd,temp,germ\n4,10,0\n4,20,0\n8,30,0\n", "every count is zero"),
        ("lwd,temp,germ\n4,20,10\n6,20,30\n8,20,60\n", "only one temperature"),
        ("lwd,temp,germ\n8,10,10\n8,20,60\n8,30,20\n", "only one wetness duration"),
        ("lwd,temp,germ\n4,10,0.1\n8,20,0.6\n8,30,0.2\n", "seems to hold fractions"),
        ("lwd,temp,germ,n\n4,10,1,50\n8,20,6,\n8,30,2,50\n", "row 3: n is empty"),
        ("lwd,temp,germ,n\n4,10,1,50\n8,20,60,50\n8,30,2,50\n", "row 3: germ 60 is above"),
        ("lwd,temp,germ,n\n4,10,1,50\n8,20,40%,50\n8,30,2,50\n", "row 3: germ"),
    ],
)
def test_counts_that_cannot_be_fitted_get_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_arrays_are_checked_like_files():
    with pytest.raises(InputError, match="row 2: germ nan"):
        Experiment.from_arrays([4, 8, 8], [10, 20, 30], [1, float("nan"), 3])


def test_a_percentage_beside_a_total_is_not_a_count_of_it(tmp_path):
    with pytest.raises(InputError, match="must hold counts, not percentages"):
        read(tmp_path, "lwd,temp,% germ,n\n" + GOOD.replace("\n", ",200\n"))


def test_a_missing_column_comes_with_its_mend(tmp_path):
    with pytest.raises(InputError, match="--column lwd=NAME"):
        read(tmp_path, "dew,temp,germ\n" + GOOD)
