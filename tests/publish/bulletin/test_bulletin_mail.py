import re
import subprocess
import sys

import pytest

from tests.mail_server import mail_server
from tests.publish.bulletin.conftest import SITES

pytestmark = pytest.mark.slow
WINTER = 203  # Days from Monday 10 June to Monday 30 December.


@pytest.fixture
def inbox(newsroom):
    with mail_server() as inbox:
        inbox.table = (
            f'[mail]\nhost = "127.0.0.1"\nport = {inbox.port}\nsecurity = "none"\n'
            'sender = "risk@example.org"\n'
        )
        newsroom.configure(inbox.table)
        yield inbox


def bulletins(inbox):
    return [mail for mail in inbox.accepted if "Weekly bulletin" in mail["Subject"]]


def days_of(inbox):
    return [mail["Date"].datetime.day for mail in bulletins(inbox)]


def text_of(mail):
    return mail.get_body(("plain",)).get_content()


def test_it_comes_once_a_week_also_after_a_night_missed_or_run_twice(newsroom, inbox):
    for day, hours in ((-1, 0), (0, 0), (0, 2), (1, 0), (8, 0), (9, 0)):
        newsroom.night(day, hours)
    assert days_of(inbox) == [10, 18]
    assert len(inbox.accepted) == 2


def test_the_weekday_can_be_chosen(newsroom, inbox):
    newsroom.configure(f'{inbox.table}[bulletin]\nweekday = "Tue"')
    for day in (0, 1, 2):
        newsroom.night(day)
    assert days_of(inbox) == [11]
    newsroom.configure('[bulletin]\nweekday = "T"')
    assert "is not a day of the week" in newsroom.office.command("check").err


def test_each_reader_gets_her_regions_with_the_picture_and_a_way_to_leave(newsroom, inbox):
    newsroom.configure(inbox.table, 'operator = "desk@example.org"')
    newsroom.subscribe(
        {"email": "both@example.org", "regions": "ND", "bulletin": "yes"},
        {"email": "alerts@example.org", "regions": "ND", "bulletin": "no"},
        {"email": "weekly@example.org", "regions": "MN", "bulletin": "yes", "level": "none"},
        {"email": "maize@example.org", "diseases": "nlb", "bulletin": "only"},
    )
    newsroom.night()
    to_readers = [name for name in inbox.recipients if name != "desk@example.org"]
    assert [name.partition("@")[0] for name in to_readers] == ["both", "alerts", "both", "weekly"]
    north, east = bulletins(inbox)
    assert north["Subject"] == (
        "Weekly bulletin, 10 June: high risk of Fusarium head blight in places"
    )
    assert "2 sites high" in text_of(north)
    assert not re.search("secret|Hidden|MN", text_of(north))
    assert "ND" not in text_of(east).replace("WINDOWS", "")
    assert "stop it, write to desk@example.org" in text_of(east)
    (picture,) = [part for part in north.walk() if part["Content-ID"] == "<picture>"]
    assert picture.get_content().startswith(b"\x89PNG")
    assert 'src="cid:picture"' in north.get_body(("html",)).get_content()


def test_with_a_server_it_has_her_own_link_to_unsubscribe(newsroom, inbox):
    newsroom.configure(f'{inbox.table}[service]\nurl = "https://risk.example.org/"')
    newsroom.night()
    (mail,) = inbox.accepted
    link = mail["List-Unsubscribe"].strip("<>")
    assert link.startswith("https://risk.example.org/unsubscribe/")
    assert link in text_of(mail).partition("----------")[2]


def test_in_winter_only_a_new_note_brings_one(newsroom, inbox):
    newsroom.night(WINTER)
    assert not inbox.accepted
    lasting = {"date": "2019-12-31", "expires": "2020-03-01", "text": "Order seed."}
    brief = {"date": "2020-01-14", "expires": "2020-01-16", "text": "Meeting on Thursday."}
    newsroom.write_notes(lasting, brief)
    for day in (1, 7, 14, 15, 16, 21):
        newsroom.night(WINTER + day)
    assert days_of(inbox) == [6, 14]
    assert inbox.accepted[0]["Subject"] == "Weekly bulletin, 6 January: specialists' notes"
    assert "Order seed." in text_of(inbox.accepted[0])
    assert "Meeting on Thursday." in text_of(inbox.accepted[1])


def test_a_note_for_a_private_region_goes_to_its_reader_below_the_line(newsroom, inbox):
    newsroom.write_notes({"date": "2019-12-29", "region": "Hidden Farm", "text": "Gate code 12."})
    owner = {"email": "owner@example.org", "regions": "Hidden Farm", "bulletin": "only"}
    newsroom.subscribe(owner, {"email": "editor@example.org", "bulletin": "only"})
    newsroom.night(WINTER)
    assert inbox.recipients == ["owner@example.org"]
    above, below = text_of(inbox.accepted[0]).split("----------")
    assert not re.search("Hidden|Gate|secret", above)
    assert "Gate code 12." in below


def test_one_that_could_not_go_is_written_afresh_and_sent_once(newsroom, inbox):
    inbox.fail("rate limit")
    newsroom.night(0, code=1)
    inbox.mend()
    newsroom.night(2)
    newsroom.night(3)
    assert days_of(inbox) == [12]


def test_it_waits_a_night_for_weather_and_then_says_no_data(newsroom, inbox):
    newsroom.write_sites(SITES[3])
    for day in (0, 1):
        newsroom.move_to(day)
        newsroom.office.command("run")
    assert days_of(inbox) == [11]
    assert "no data for Fusarium head blight" in inbox.accepted[0]["Subject"]


def test_its_failure_holds_back_no_alert_and_is_mended_by_the_next_run(newsroom, inbox):
    newsroom.configure(inbox.table, 'operator = "desk@example.org"')
    newsroom.subscribe({"email": "both@example.org", "bulletin": "yes"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("forecaster.publish.bulletin.writer.map_picture", lambda *_, **__: 1 / 0)
        assert "The bulletin could not be made" in newsroom.night(0, code=1).err
    assert inbox.recipients == ["both@example.org", "desk@example.org"]
    assert "The bulletin could not be made" in text_of(inbox.accepted[1])
    newsroom.night(0, hours=1)
    assert days_of(inbox) == [10]


def test_the_night_loads_no_image_library_and_the_picture_no_matplotlib():
    script = (
        "import sys, forecaster.nightly.pipeline; assert 'PIL' not in sys.modules;"
        "from forecaster.publish.bulletin.writer import BulletinWriter;"
        "from forecaster.publish.bulletin.canvas import font; font(12);"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
