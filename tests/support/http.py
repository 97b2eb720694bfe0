"""HTTP requests to a test's own server, and its admin API."""

import http.client
import json
from typing import NamedTuple
from urllib.parse import urlencode

PASSWORD = "correct horse"


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


def fetch(server, path, method="GET", body=None, headers=None, through=None):
    """`through` is a socket that is connected already."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.sock = through
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()


def setupCode(server):
    return server.waitFor(r"(?s:.*)admin/#setup=(\S+)")[1]


class Admin:
    def __init__(self, server, token=None):
        self.server, self.token = server, token

    def setUp(self, name="Root"):
        self.token = self.post("setup", code=setupCode(self.server), name=name, password=PASSWORD)["token"]
        return self

    def logIn(self, name="Root"):
        self.token = self.post("login", name=name, password=PASSWORD)["token"]
        return self

    def request(self, method, path, /, headers=None, **data):
        own = {"content-type": "application/json", **({"authorization": f"Bearer {self.token}"} if self.token else {})}
        query, body = (f"?{urlencode(data)}", None) if method == "GET" else ("", json.dumps(data))
        return fetch(self.server, f"/admin/api/{path}{query}", method, body, own | (headers or {}))

    def refusal(self, method, path, /, **data):
        reply = self.request(method, path, **data)
        return reply.status, reply.json["error"]["code"]

    def _succeed(self, method, path, data):
        reply = self.request(method, path, **data)
        assert reply.status == 200, reply.text
        return reply.json

    def get(self, path, /, **data):
        return self._succeed("GET", path, data)

    def post(self, path, /, **data):
        return self._succeed("POST", path, data)

    def delete(self, path):
        return self._succeed("DELETE", path, {})
