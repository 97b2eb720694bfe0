"""The stored form of the values in a key-value store."""

from typing import Any

import msgspec

from ..core.values import refuseUnplain

_encoder = msgspec.msgpack.Encoder(enc_hook=refuseUnplain)


def encodeValue(key: str, value: Any, maxBytes: int) -> bytes:
    try:
        encoded = _encoder.encode(value)
    except (TypeError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError) as error:
        raise TypeError(f"The value for {key!r} cannot be stored: {error}") from None
    if len(encoded) > maxBytes:
        raise ValueError(f"The value for {key!r} takes {len(encoded)} bytes, and maxStoredBytes is {maxBytes}")
    return encoded


def decodeValue(key: str, value: bytes, kind: Any) -> Any:
    try:
        return msgspec.msgpack.decode(value, type=kind)
    except msgspec.DecodeError as error:
        raise TypeError(f"The value stored under {key!r} does not fit the type asked for: {error}") from None
