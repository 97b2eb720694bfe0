from support.entries import CLIENTS, LISTEN, Entries
from support.fair import GAME, writeFair
from support.sockets import RawClient

INSPECTOR = """
import contextlib, socket

class Inspector(Gate):
    @command
    def noDelay(self, user: User) -> dict[int, list[bool]]:
        found = {}
        for descriptor in map(int, os.listdir("/dev/fd")):
            with contextlib.suppress(OSError), socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as each:
                each.getpeername()
                isOn = bool(each.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
                found.setdefault(each.getsockname()[1], []).append(isOn)
        return found
"""


def test_nagles_algorithm_is_off_on_the_sockets_of_every_listener(serve, tmp_path):
    config = writeFair(tmp_path, {"extensions": {"gate": {"use": "fair.py:Inspector"}}}, listen=LISTEN)
    (tmp_path / "fair.py").write_text(GAME + INSPECTOR)
    server = serve(config)
    with Entries(server) as entries:
        for enter in CLIENTS:
            enter(entries)
        found = RawClient(server).join("Ada", "fair").request("call", cmd="noDelay")["ok"]
    assert [set(found[str(port)]) for port in (server.port, server.tcpPort, server.smartfoxPort)] == [{True}] * 3
