"""The manual's nginx example, in front of config/production.yaml."""

from types import SimpleNamespace

import pytest

from support.entries import OVER_HTTP, Entries, Refused, dial
from support.fair import GAME
from support.http import Admin, fetch
from support.nginx import Nginx
from support.processes import ROOT

FAIR = "  fair:\n    extensions: {gate: {use: 'fair.py:Gate'}}\n"


@pytest.fixture
def nginx(serve, certificates, tmp_path):
    (tmp_path / "fair.py").write_text(GAME)
    (tmp_path / "server.yaml").write_text((ROOT / "config/production.yaml").read_text("utf-8") + FAIR)
    server = serve("server.yaml")
    with Nginx(tmp_path) as nginx:
        nginx.start(server, {"/etc/reynard/fullchain.pem": "chain.pem", "/etc/reynard/privkey.pem": "key.pem"})
        yield SimpleNamespace(
            port=nginx.port, server=server, dial=lambda port: certificates.secure(dial(port, "127.0.0.5"))
        )


def test_every_http_transport_works_and_has_the_clients_own_address(nginx):
    headers = {"X-Forwarded-For": "192.0.2.1", "Origin": f"https://127.0.0.1:{nginx.port}"}
    with Entries(nginx, nginx.dial, headers) as entries:
        assert {enter(entries) for enter in [*OVER_HTTP, Entries.route]} == {"127.0.0.5"}
    with pytest.raises(Refused, match="403"):
        Entries(nginx, nginx.dial, {"Origin": "https://evil.example"}).webSocket()


def test_pages_work_and_the_console_and_the_metrics_stay_private(nginx):
    def status(path, *more):
        return fetch(nginx, path, *more, through=nginx.dial(nginx.port)).status

    assert [status(path) for path in ("/pixel/", "/admin/", "/readyz", "/metrics")] == [200, 404, 200, 404]
    own = SimpleNamespace(port=int(nginx.server.waitFor(r":(\d+)/admin/#setup=")[1]), waitFor=nginx.server.waitFor)
    assert fetch(own, "/metrics").status == 200
    Admin(own).setUp()
