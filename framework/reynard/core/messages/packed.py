"""Layouts for messages that travel as a few bytes."""

import math
import struct
from collections.abc import Mapping
from typing import Any, Literal

from ..refusal import Refusal
from .notices import ExtensionMessage

Kind = Literal["byte", "short", "int", "float"]

_CODES = {"byte": "B", "short": "h", "int": "i", "float": "f"}


class Packed:
    """The layout of a small message: its type, and its fields in order, as in `Packed(1, x="float", y="float")`.

    The type is from 0 to 255, and unique within the extension. A field is a `byte` (0 to 255), a `short` (16 bits,
    signed), an `int` (32 bits, signed) or a `float` (32 bits, so about 7 digits). Sending other fields, or a number
    that does not fit, raises. A command's floats may arrive rounded or not, depending on the client's transport.
    """

    def __init__(self, type: int, /, **fields: Kind) -> None:
        if not (isinstance(type, int) and 0 <= type <= 255):
            raise ValueError(f"A packed message's type is a number from 0 to 255, not {type!r}")
        for name, kind in fields.items():
            if kind not in _CODES:
                raise ValueError(f"The field {name} is a {kind!r}. Choose from: {', '.join(_CODES)}")
        self.type = int(type)
        self.fields = fields
        self._struct = struct.Struct(">" + "".join(_CODES[kind] for kind in fields.values()))

    def pack(self, data: Any) -> bytes:
        data = {} if data is None else data
        if not isinstance(data, dict) or data.keys() != self.fields.keys():
            raise TypeError(f"This packed message takes exactly the fields {list(self.fields)}, not {data!r}")
        try:
            payload = self._struct.pack(*map(data.get, self.fields))
        except (struct.error, OverflowError) as error:
            raise ValueError(f"{data!r} does not fit {self.fields}: {error}") from None
        if not all(map(math.isfinite, data.values())):
            raise ValueError(f"The numbers of a packed message must be finite, unlike {data!r}")
        return payload

    def unpack(self, payload: bytes) -> dict[str, Any]:
        if len(payload) != self._struct.size or not all(map(math.isfinite, values := self._struct.unpack(payload))):
            raise Refusal(
                "badRequest", f"A message of type {self.type} has {self._struct.size} bytes of finite numbers."
            )
        return dict(zip(self.fields, values, strict=True))


def describeLayouts(layouts: Mapping[str, Packed]) -> list[dict[str, Any]]:
    return [
        {"type": layout.type, "name": name, "fields": [list(field) for field in layout.fields.items()]}
        for name, layout in layouts.items()
    ]


class PackedMessage(ExtensionMessage):
    """A protocol that has no packed form sends it as any other message."""

    type: int
    tag: int
    payload: bytes
