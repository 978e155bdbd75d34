import json
import subprocess
import sys
from functools import partial

import pytest

from forecaster.nightly import backfill, pipeline
from forecaster.risk.nights import assess_nights
from tests.office import weather_table

NIGHT = "2019-06-20T08:00Z"


@pytest.fixture
def crowded(office):
    """Seven sites on one station, and two on each of two others."""
    for number in range(3):
        office.write_weather(weather_table(dampness=2 * number, seed=number), f"{number}.csv")
    office.write_sites(
        *(
            {"site": f"s{n}", "station": f"file:{station}.csv", "public": "yes" if n else "no"}
            | ({"flowering": f"2019-06-{10 + n}"} if n % 3 else {"planting": f"2019-04-{10 + n}"})
            | {"wheat_type": "spring"}
            for n, station in enumerate([0] * 7 + [1, 1, 2, 2])
        )
    )
    return office


def everything(office):
    assert office.command("backfill", "--from", "2019-06-17", "--to", "2019-06-18").code == 0
    feed, site = office.replay(NIGHT), office.data / "site"
    pages = [json.loads((site / each["detail"]).read_bytes()) for each in feed.values()]
    for page in pages:
        hours = json.loads((site / page["weather"]).read_bytes())
        page |= {"weather": hours | {"run": None}, "run": None}
    return feed, office.risks(), pages


def test_a_batch_is_bounded_by_its_sites_and_the_results_are_the_same(crowded, monkeypatch):
    together, sizes = everything(crowded), []

    def counting(assess, diseases, weather, sites, *others, **options):
        sizes.append(sorted(map(len, sites.values())))
        return assess(diseases, weather, sites, *others, **options)

    monkeypatch.setattr("forecaster.nightly.plan.BATCH_SITES", 3)
    monkeypatch.setattr(pipeline, "assess", partial(counting, pipeline.assess))
    monkeypatch.setattr(backfill, "assess_nights", partial(counting, backfill.assess_nights))
    assert everything(crowded) == together
    assert sizes[-4:] == [[3], [3], [1, 2], [2]]
    assert max(map(sum, sizes)) == 3


def test_a_backfill_takes_fewer_sites_at_once_when_each_has_more_diseases(crowded, monkeypatch):
    def batches():
        sizes = []

        def counting(diseases, weather, sites, nights):
            sizes.append(sum(map(len, sites.values())))
            return assess_nights(diseases, weather, sites, nights)

        monkeypatch.setattr(backfill, "assess_nights", counting)
        assert crowded.command("backfill", "--from", "2019-06-17", "--to", "2019-06-18").code == 0
        assert sum(sizes) == 11
        return len(sizes)

    monkeypatch.setattr(backfill, "RISKS_AT_ONCE", 11 * 2 * 2)  # Sites, nights, diseases.
    assert batches() > 1
    crowded.configure('diseases = ["fhb", "nlb"]')
    assert batches() == 1


# Scoring takes all the memory that the process may have, in small pieces, and keeps it.
GREEDY = """
import resource
from forecaster.cli.main import main
from forecaster.nightly import backfill, pipeline

def take_everything(*_, kept=[], **__):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 20_000_000, resource.RLIM_INFINITY))
    while True:
        kept.append(bytearray(2000))

pipeline.assess = backfill.assess_nights = take_everything
main()
"""


def without_memory(office, *arguments):
    command = [sys.executable, "-c", GREEDY, *arguments]
    command += ["--config", office.config, "--data-dir", office.data]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert "not enough memory" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
class TestOutOfMemory:
    @pytest.mark.slow
    def test_the_run_fails_and_the_operator_is_told_once(self, crowded):
        crowded.configure('operator = "admin@example.org"')
        for _ in range(2):
            without_memory(crowded, "run")
        assert sum("not enough memory" in m.get_content() for m in crowded.mail()) == 1
        (last,) = crowded.query("SELECT finished_at, faults FROM runs WHERE id = 2")
        assert (last["finished_at"], "not enough memory" in str(last["faults"])) == (None, True)

    @pytest.mark.slow
    def test_a_backfill_says_so(self, crowded):
        without_memory(crowded, "backfill", "--from", "2019-06-17", "--to", "2019-06-18")
