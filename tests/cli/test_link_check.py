import pytest

from tests.office import OFFLINE, weather_table

MAIL = '[mail]\nhost = "127.0.0.1"\nsender = "risk@example.org"\n'


def test_with_the_config_that_init_writes_an_alert_links_to_its_field(office, cli):
    assert cli("init", office.folder / "new").code == 0
    text = (office.folder / "new" / "forecaster.toml").read_text()
    office.config.write_text(text.replace("[weather]\n", OFFLINE))
    office.write_weather(weather_table(dampness=5, days=95))
    office.write_sites({"site": "a", "crop": "wheat", "flowering": "2019-06-18"})
    office.write_table("subscribers.csv", [{"email": "agent@example.org"}])
    office.replay("2019-06-20")
    (mail,) = office.mail()
    assert "http://127.0.0.1:8000/#site=a&disease=fhb" in mail.get_body("plain").get_content()
    assert "site_url" in office.command("check").out


@pytest.mark.parametrize(
    ("keys", "tables", "said", "warned"),
    [
        ("", "", "needs url, under [service]", "There is no site_url"),
        ('site_url = "http://localhost:8000/"', MAIL, "localhost", "on this machine alone"),
        ("", '[service]\nurl = "https://example.org/r"', "at https://example.org/r/", 'org/r/"'),
        ('site_url = "https://example.org/"', MAIL, "map at https://example.org/", None),
    ],
)
def test_check_says_where_links_in_mail_lead(office, keys, tables, said, warned):
    office.write_sites({"site": "a", "station": "open-meteo"})
    office.write_table("people.csv", [{"email": "agent@example.org"}])
    office.configure(f'subscribers = "people.csv"\n{keys}', OFFLINE + tables)
    outcome = office.command("check")
    assert (outcome.code, said in outcome.out) == (0, True)
    assert warned in outcome.err if warned else "site_url" not in outcome.err


def test_check_counts_the_bulletins_readers_and_the_sites_with_a_variety(office):
    office.write_table("varieties.csv", [{"variety": "Glenn", "resistance": "MR"}])
    office.write_sites({"site": "a", "station": "open-meteo", "variety": "Glenn"})
    office.write_table("people.csv", [{"email": "agent@example.org", "bulletin": "yes"}])
    keys = 'subscribers = "people.csv"\nvarieties = "varieties.csv"'
    office.configure(keys, f'{OFFLINE}[bulletin]\nweekday = "fri"')
    said = office.command("check").out
    assert "each Friday: 1." in said
    assert "in varieties.csv: 1." in said
