import re
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
import requests

from forecaster.service.connections import REQUEST_WITHIN_S
from tests.mail_server import free_port
from tests.service.test_web import wait_until


@pytest.mark.slow
def test_serve_links_to_itself_if_site_url_names_its_port_and_drops_half_a_form(live, feeds):
    feeds.now, port = datetime.now(UTC), free_port()
    live.configure(
        f'subscribers = "people.csv"\nsite_url = "http://127.0.0.1:{port}/"', feeds.config()
    )
    live.write_table("people.csv", [{"email": "ann@example.org", "level": "low"}])
    live.write_sites(live.sites[0] | {"flowering": feeds.now.date() + timedelta(1)})
    command = [sys.executable, "-m", "forecaster", "serve", "--port", str(port)]
    command += ["--config", live.config, "--data-dir", live.data]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(live.mail)
            text = live.mail()[0].get_body(("plain",)).get_content()
            link, path = re.search(r"http://[\d.:]+(/report/\w+)", text).group(0, 1)
            assert requests.post(link, {"sprayed": "fhb"}, timeout=60).ok
            assert len(live.query("SELECT id FROM phone_reports")) == 1

            with socket.create_connection(("127.0.0.1", port), 3 * REQUEST_WITHIN_S) as stalled:
                stalled.sendall(f"POST {path} HTTP/1.1\r\nContent-Length: 99\r\n\r\nx".encode())
                assert stalled.recv(1) == b""
        finally:
            process.terminate()
        log = process.stderr.read()
    assert (path in log, "Traceback" in log) == (False, False)
