"""An office's forms, and the links that its mail would carry."""

import csv
import io
import re
from datetime import UTC, datetime
from html import unescape

from fastapi.testclient import TestClient

from forecaster.publish.signed_links import SignedLinks
from forecaster.service.web import create_app
from forecaster.settings.config import load_config
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.phone_reports import with_stored_reports
from forecaster.store.runs import Run, RunKind

NOW = datetime(2024, 6, 10, 15, tzinfo=UTC)
SERVICE = '[service]\nurl = "http://testserver"\n'
ANN, BOB = "ann@example.org", "bob@example.org"


def words(reply):
    return " ".join(unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", reply.text)).split())


class Desk:
    def __init__(self, office):
        self.office, self.config = office, load_config(office.config)
        self.folder = DataFolder.of(self.config, office.data)
        self.web = TestClient(create_app(self.config, self.folder, office.config))
        with self.folder.writing() as engine, engine.begin() as connection:
            self.links = SignedLinks.of(connection, self.config, Run(1, RunKind.LIVE, NOW, NOW))

    def send(self, reader, site, **entries):
        return self.web.post(self.links.report(reader, site), data=entries)

    def exported(self):
        outcome = self.office.command("export", "reports")
        assert outcome.code == 0, outcome.err
        return list(csv.DictReader(io.StringIO(outcome.out)))

    def site(self, site_id):
        """As the next run will see it."""
        with self.folder.reading() as engine, engine.connect() as connection:
            setup = with_stored_reports(connection, load_setup(self.office.config))
        return next(site for site in setup.sites if site.id == site_id)
