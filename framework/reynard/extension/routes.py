"""A zone extension's own HTTP routes."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import msgspec

from ..core.data.values import LONG_INTEGERS, plain
from ..core.refusal import Refusal
from ..core.roles import ROLES, Role
from ..features.accounts.callers import Caller
from .signatures import Command

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_OWN_HEADERS = ("connection", "content-length", "transfer-encoding")


@attrs.frozen(kw_only=True)
class HttpRequest:
    """The first argument of a route. Its parameters are UTF-8."""

    method: str
    """Such as `GET`."""
    path: str
    """Below `/ZONE/`."""
    headers: Mapping[str, str] = attrs.field(repr=False)
    """By their names in lower case."""
    params: Mapping[str, Any] = attrs.field(repr=False)
    """Everything in the query, the body and the path, unchecked. Of a repeated name, the last value."""
    body: bytes = attrs.field(repr=False)
    """At most `maxMessageBytes` long."""
    address: str = attrs.field(repr=False)
    """The client's IP address."""
    _caller: Caller | None = attrs.field(default=None, repr=False)

    @property
    def caller(self) -> Caller:
        """Who has called a route that has `login=True` or a `role`: their `key`, `name` and `role`."""
        if self._caller is None:
            raise RuntimeError("Only a route with login=True or a role knows its caller")
        return self._caller


def _asBytes(body: str | bytes) -> bytes:
    return body.encode() if isinstance(body, str) else bytes(memoryview(body))


@attrs.frozen
class HttpResponse:
    """What a route returns to choose its own status or headers. It is not cached unless `headers` say so."""

    body: bytes = attrs.field(converter=_asBytes)
    """Text or bytes."""
    status: int = attrs.field(default=200, kw_only=True)
    """From 200 to 599."""
    contentType: str = attrs.field(default="text/plain; charset=utf-8", kw_only=True)
    """The header `Content-Type`."""
    headers: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    """Any others, by name."""

    def __attrs_post_init__(self) -> None:
        if self.status not in range(200, 600):
            raise ValueError(f"An HTTP status is from 200 to 599, not {self.status!r}")
        for name, value in {"content-type": self.contentType, **self.headers}.items():
            if not _TOKEN.fullmatch(name) or name.lower() in _OWN_HEADERS or _CONTROLS.search(value):
                raise ValueError(f"The header {name!r} cannot be sent with that name or that value")
            value.encode()


def asResponse(result: Any) -> HttpResponse:
    if isinstance(result, HttpResponse):
        return result
    if result is None:
        return HttpResponse(b"", status=204)
    if isinstance(result, bytes | bytearray):
        return HttpResponse(bytes(result), contentType="application/octet-stream")
    if isinstance(result, str):
        return HttpResponse(result)
    return HttpResponse(msgspec.json.encode(plain(result, LONG_INTEGERS)), contentType="application/json")


def refusalResponse(refusal: Refusal) -> HttpResponse:
    statuses = {"notAllowed": 403, "banned": 403, "conflict": 409, "tooManyRequests": 429, "internalError": 500}
    statuses |= dict.fromkeys(("busy", "storeUnavailable", "unavailable"), 503)
    status = 404 if refusal.code.startswith("noSuch") else statuses.get(refusal.code, 400)
    return attrs.evolve(asResponse({"error": {"code": refusal.code, "message": refusal.message}}), status=status)


def _isPlainStep(step: str) -> bool:
    """Whether a handler can safely use it as one segment of a key or a path."""
    return step not in ("", ".", "..") and set(step).isdisjoint("/\\\0\ufffd")


class Route:
    def __init__(
        self, function: Callable[..., Any], path: str, methods: Sequence[str], role: Role | None = None
    ) -> None:
        """`role` is the least that a caller must have. With None, they need not be logged in."""
        self.role = role
        self.function = function
        self.methods = [method.upper() for method in ([methods] if isinstance(methods, str) else methods)]
        self.steps = path.removeprefix("/").split("/")
        self.arguments = Command(function, isRoute=True)
        if not self.methods or not set(self.methods) <= set(METHODS):
            raise TypeError(f"a route's methods are among {', '.join(METHODS)}")
        if role is not None and role not in ROLES:
            raise TypeError(f"a route's role is among {', '.join(ROLES)}, not {role!r}")
        for step in self.steps:
            if not set(step).isdisjoint("{}") and step not in [f"{{{name}}}" for name in self.arguments.names]:
                raise TypeError(f"{step} in the route's path must be a whole step, and name one of its parameters")

    def match(self, steps: Sequence[str]) -> dict[str, str] | None:
        """The parameters in the path, if it is this route's."""
        if len(steps) != len(self.steps):
            return None
        pairs = list(zip(self.steps, steps, strict=True))
        if all(_isPlainStep(given) if own.startswith("{") else own == given for own, given in pairs):
            return {own[1:-1]: given for own, given in pairs if own.startswith("{")}
        return None

    def checkCaller(self, request: HttpRequest) -> None:
        caller = request._caller
        if self.role is not None and (caller is None or ROLES.index(caller.role) < ROLES.index(self.role)):
            need = {"guest": "a login", "user": "an account"}.get(self.role, f"the role {self.role}")
            raise Refusal("notAllowed", f"That needs {need}.")

    def parse(
        self, inPath: Mapping[str, str], textual: Mapping[str, list[str]], typed: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The path wins over a JSON body, and that over the query."""
        textual = {name: values for name, values in textual.items() if name not in typed}
        typed = {name: value for name, value in typed.items() if name not in inPath}
        return self.arguments.parseForm(textual | {name: [text] for name, text in inPath.items()}, typed)
