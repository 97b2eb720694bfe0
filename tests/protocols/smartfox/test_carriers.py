"""The three ways by which a 1.x client connects."""

import json
import socket
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from support.flash import FlashClient, Socket, Tunnel, WebSocket
from support.sockets import RawClient

ROUND_TRIP = b"<msg t='sys'><body action='roundTrip' r='-1'></body></msg>\0"


@pytest.fixture
def serveWith(serve, tmp_path):
    def start(**keys):
        zones = {"chat": {"rooms": {"Hall": {"autoJoin": True}}}}
        (tmp_path / "server.yaml").write_text(json.dumps({"listen": {"smartfox": 0}, "zones": zones, **keys}))
        return serve("server.yaml")

    return start


@pytest.mark.parametrize("carrier", [Socket, WebSocket, Tunnel])
def test_the_pixel_board_is_shared_with_a_native_client(serve, carrier):
    demo = serve()
    native, client = RawClient(demo).join("nat", "pixel"), FlashClient(demo, carrier)
    client.login("ann", "pixel")
    assert "<var n='_cmd' t='s'>logOK</var><var n='id' t='n'>2</var>" in client.next("xtRes")
    client.send("%xt%pixel%jme%-1%")
    client.next("joinOK")
    assert "AutoRoom_1" in client.next("rmList")
    room = client.rooms["AutoRoom_1"]
    client.send(f"%xt%pixel%upd%{room}%1%3%4%")
    assert native.readUntil(lambda each: each.get("msg") == "upd")["data"] == {"on": True, "x": 3, "y": 4}
    native.request("call", {"on": False, "x": 5, "y": 6}, cmd="upd")
    assert [client.next("%upd%") for _ in "12"] == [f"%xt%upd%{room}%1%3%4%", f"%xt%upd%{room}%0%5%6%"]
    client.carrier.close()
    assert native.readUntil(lambda each: each.get("event") in ("userLeft", "userAway"))["event"] == "userLeft"


@pytest.mark.parametrize("carrier", [Socket, WebSocket])
def test_a_stream_is_cut_at_its_nuls_and_ends_at_a_message_that_is_too_long(serveWith, carrier):
    client = FlashClient(serveWith(limits={"maxMessageBytes": 1000}), carrier)
    client.carrier.write(ROUND_TRIP * 2 + ROUND_TRIP[:20])
    client.carrier.write(ROUND_TRIP[20:])
    assert [client.content("roundTripRes") for _ in "123"] == [""] * 3
    for _ in "12":
        client.carrier.write(b"x" * 600)
    assert "at most 1000 bytes" in client.content("dmnMsg")
    assert client.read() is None


def test_a_client_that_only_listens_stays_and_a_tunnel_that_stops_polling_goes(serveWith):
    server = serveWith(limits={"heartbeatInterval": 0.1, "heartbeatTimeout": 3})
    quiet, vanishing = FlashClient(server).enter("quiet"), FlashClient(server, Tunnel).enter("vanishing")
    assert quiet.content("userGone") == f"<user id='{vanishing.id}' />"
    assert vanishing.carrier.post(b"poll") == b"ERR#01"
    assert quiet.ask("roundTrip", answer="roundTripRes") == ""


@pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc")
def test_the_system_watches_a_silent_socket(serveWith):
    server = serveWith()
    client = FlashClient(server)
    client.read()
    # The acknowledgement may be delayed, and the timer until then is that of resending.
    client.carrier.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
    ends = f"0100007F:{server.smartfoxPort:04X} 0100007F:{client.carrier.socket.getsockname()[1]:04X}"
    with open("/proc/net/tcp") as table:
        [timer] = [line.split()[5] for line in table if ends in line]
    kind, hundredths = (int(each, 16) for each in timer.split(":"))
    assert kind == 2
    assert hundredths <= 10 * 100


def test_a_line_break_cannot_start_a_frame_in_the_tunnel_which_has_a_limit(serveWith):
    server = serveWith(limits={"maxPollers": 1, "maxMessagesPerSecond": 4})
    client, native = FlashClient(server, Tunnel).enter("ann"), RawClient(server).join("nat", "chat")
    native.request("publicMessage", {"text": "a\nERR#01\r\n%xt%x%"})
    assert "a ERR#01  %xt%x%" in client.content("pubMsg")
    client.carrier.write(ROUND_TRIP * 5)
    assert [client.content("roundTripRes") for _ in range(5)] == [""] * 5
    with pytest.raises(OSError, match="503"):
        Tunnel(server)


def test_the_policy_names_the_domains_of_the_setting_and_need_not_be_pushed(serveWith):
    server = serveWith(smartfox={"domains": ["a.example", "*.b.example"], "pushPolicy": False, "listVariables": True})
    grant = f"<allow-access-from domain='{{}}' to-ports='{server.smartfoxPort}' />"
    policy = f"<cross-domain-policy>{grant.format('a.example')}{grant.format('*.b.example')}</cross-domain-policy>"
    with build_opener(ProxyHandler({})).open(f"{server.url}/crossdomain.xml") as response:
        assert response.read().decode() == policy
    client = FlashClient(server)
    client.carrier.write(ROUND_TRIP + b"<policy-file-request/>\0")
    assert ("roundTripRes" in client.read(), client.read()) == (True, policy)
