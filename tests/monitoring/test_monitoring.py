import json
import signal

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.fair import writeFair
from support.http import fetch
from support.sockets import RawClient

TOKEN = "0123456789abcdef"


def scrape(server):
    families = text_string_to_metric_families(fetch(server, "/metrics").text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_the_metrics_count_what_has_happened_under_labels_that_no_client_chooses(serve, tmp_path):
    server = serve(writeFair(tmp_path), tracebacks=True)
    clients = [RawClient(server).join(f"Secret{number}", "fair") for number in range(3)]
    for number, client in enumerate(clients):
        for cmd in ("fail", f"Secret{number}"):
            client.request("call", cmd=cmd)
        assert fetch(server, f"/fair/address/Secret{number}").status == 200
    server.reload()
    for client in clients:
        client.request("ping")
    figures = scrape(server)
    assert figures == figures | {
        ("reynard_users", "fair"): 3,
        ("reynard_rooms", "plain"): 1,
        ("reynard_connections",): 3,
        ("reynard_messages_received_total",): 15,
        ("reynard_messages_sent_total",): sum(len(client.received) for client in clients),
        ("reynard_reloads_total", "ok"): 1,
        ("reynard_handler_failures_total", "Gate", "fail", "fair"): 3,
        ("reynard_handler_calls_total", "Gate", "addressOfRequest", "fair"): 3,
    }
    assert "Secret" not in str(figures)
    assert figures["process_open_fds",] > 3


def test_a_blocked_loop_shows_as_lag_and_its_handler_is_named_while_it_still_blocks(serve, tmp_path):
    server = serve(writeFair(tmp_path))
    client = RawClient(server).join("Ada", "fair")
    client.send("call", cmd="hang")
    server.waitFor(r"(?s)hang of Gate in zone 'fair' is still blocking the event loop.*fair.py\", line \d+, in hang")
    (tmp_path / "release").touch()
    client.request("ping")
    figures = scrape(server)
    assert figures["reynard_loop_lag_seconds_count",] > figures["reynard_loop_lag_seconds_bucket", "1.0"]


@pytest.mark.parametrize(
    ("top", "allowed"),
    [
        ({}, {"direct", "token"}),
        ({"proxies": {"trusted": ["127.0.0.1"]}}, {"direct", "token"}),
        ({"metrics": {"token": TOKEN}}, {"token"}),
        ({"metrics": {"allow": ["10.0.0.0/8"]}}, set()),
        ({"metrics": {"allow": ["127.0.0.1"]}}, {"direct", "token"}),
        ({"metrics": {"allow": ["10.0.0.0/8"]}, "proxies": {"trusted": ["127.0.0.1"]}}, {"forwarded"}),
    ],
)
def test_who_may_read_the_metrics(serve, tmp_path, top, allowed):
    server = serve(writeFair(tmp_path, **top))
    ways = {
        "direct": {},
        "token": {"authorization": f"Bearer {TOKEN}"},
        "forwarded": {"x-forwarded-for": "10.1.2.3", "authorization": "Bearer é"},
        "relayed": {"x-real-ip": "10.1.2.3"},
    }
    statuses = {way: fetch(server, "/metrics", headers=headers).status for way, headers in ways.items()}
    assert statuses == {way: 200 if way in allowed else 403 for way in ways}


def test_the_metrics_are_closed_when_the_server_listens_beyond_loopback(serve, tmp_path):
    reply = fetch(serve(writeFair(tmp_path), "--host", "0.0.0.0"), "/metrics")
    assert (reply.status, "metrics.token" in reply.text) == (403, True)


def test_a_draining_server_is_not_ready_and_serves_on_until_a_second_signal(serve, tmp_path):
    server = serve(writeFair(tmp_path, drainTime=600))
    client = RawClient(server).join("Ada", "fair")
    assert fetch(server, "/readyz")[::2] == (200, b"ready\n")
    server.process.send_signal(signal.SIGTERM)
    server.waitFor("Draining")
    assert (fetch(server, "/readyz")[::2], fetch(server, "/healthz").status) == ((503, b"draining\n"), 200)
    assert "ok" in client.request("call", {"count": 1}, cmd="buy")
    assert (server.stop(), client.readToEnd()) == (0, 1012)


def test_a_setting_makes_each_entry_of_the_log_one_line_of_json(serve, tmp_path):
    server = serve(writeFair(tmp_path, log={"format": "json", "level": "error"}), tracebacks=True)
    client = RawClient(server).join("Ada", "fair")
    client.request("call", cmd="doze"), client.request("call", {"text": 'a\n{"level": "forged"}\u2028'}, cmd="fail")
    entry = json.loads(server.waitFor(r"(?m)^\{.*")[0])
    assert entry.pop("traceback").endswith('ValueError: a\n{"level": "forged"}\u2028')
    assert entry == {
        "time": entry["time"],
        "level": "error",
        "logger": "reynard.extension.fair.gate",
        "message": "fail of Gate in zone 'fair' failed",
        "zone": "fair",
    }
    writeFair(tmp_path)
    server.reload()
    assert " INFO reynard.server: Reloaded" in server.output
