"""The manual's nginx example, in front of config/production.yaml."""

import subprocess
from types import SimpleNamespace

import pytest

from support.entries import OVER_HTTP, Entries, Refused, dial
from support.fair import GAME
from support.http import Admin, fetch
from support.ports import HeldPort
from support.processes import ROOT
from support.programs import requireProgram

FAIR = "  fair:\n    extensions: {gate: {use: 'fair.py:Gate'}}\n"
TEMPORARY = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


@pytest.fixture
def nginx(serve, certificates, tmp_path):
    (tmp_path / "fair.py").write_text(GAME)
    (tmp_path / "server.yaml").write_text((ROOT / "config/production.yaml").read_text("utf-8") + FAIR)
    server = serve("server.yaml")
    port = (held := HeldPort()).number
    example = (ROOT / "examples/deploy/nginx.conf").read_text("utf-8")
    for old, new in {
        "listen 443": f"listen 127.0.0.1:{port}",
        ":8080": f":{server.port}",
        "/etc/reynard/fullchain.pem": "chain.pem",
        "/etc/reynard/privkey.pem": "key.pem",
    }.items():
        assert old in example
        example = example.replace(old, new)
    main = "daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}"
    (tmp_path / "nginx.conf").write_text(f"{main} http {{ access_log off; {TEMPORARY}\n{example}}}")
    command = [requireProgram("nginx", "/usr/sbin/nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    # It says this once it is listening.
    assert "event method" in (greeting := process.stderr.readline()), greeting
    held.close()
    yield SimpleNamespace(port=port, server=server, dial=lambda port: certificates.secure(dial(port, "127.0.0.5")))
    process.terminate()
    process.communicate()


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
