"""A real nginx, on the manual's example."""

import subprocess

from .ports import HeldPort
from .processes import ROOT
from .programs import requireProgram

TEMPORARY = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
WITHOUT_TLS = {" ssl;": ";", "ssl_certificate": "# "}
# As the manual says.
AT_GAMES = {"location / ": "location /games/ ", ":8080;": ":8080/;"}


class Nginx:
    """It has its port before it starts."""

    def __init__(self, folder):
        self._program = requireProgram("nginx", "/usr/sbin/nginx")
        self._folder, self._held, self._process = folder, HeldPort(), None
        self.port = self._held.number

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._held.close()
        if self._process:
            self._process.terminate()
            self._process.communicate()

    def start(self, server, changes):
        example = (ROOT / "examples/deploy/nginx.conf").read_text("utf-8")
        for old, new in {**changes, "listen 443": f"listen 127.0.0.1:{self.port}", ":8080": f":{server.port}"}.items():
            assert old in example
            example = example.replace(old, new)
        main = "daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}"
        (self._folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {TEMPORARY}\n{example}}}")
        command = [self._program, "-p", self._folder, "-c", "nginx.conf", "-e", "stderr"]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        # It says this once it is listening.
        assert "event method" in (greeting := self._process.stderr.readline()), greeting
        self._held.close()
