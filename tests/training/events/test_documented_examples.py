import re
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs"


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def test_the_events_example_runs_on_the_file_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("emergence.csv").write_text(block("fit-events.md", "csv"))
    exec(block("fit-events.md", "python"), names := {})
    assert names["fit"].probability_earlier("primed", "water") > 0.99
    assert Path("emergence.png").exists()


def test_the_flowering_example_dates_flowering_near_its_second_visit(capsys):
    exec(block("flowering.md", "python"), {})
    assert re.fullmatch(r"(2026-06-2[3-6]\s){3}", capsys.readouterr().out)
