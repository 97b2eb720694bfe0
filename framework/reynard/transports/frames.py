"""The commonest WebSocket frames, written and read without the library's parser, and the check that it leaves out."""

import codecs

from websockets.frames import Frame, Opcode, apply_mask  # type: ignore[attr-defined]

TEXT, BINARY, _PONG = 0x80 | Opcode.TEXT, 0x80 | Opcode.BINARY, 0x80 | Opcode.PONG
DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)
_LENGTH_BYTES = {126: 2, 127: 8}
_SHORT_HEADS = {first: [bytes((first, size)) for size in range(126)] for first in (TEXT, BINARY)}


def frameOf(payload: bytes, first: int = BINARY) -> bytes:
    size = len(payload)
    if size < 126:
        return _SHORT_HEADS[first][size] + payload
    if size < 65536:
        return bytes((first, 126)) + size.to_bytes(2) + payload
    return bytes((first, 127)) + size.to_bytes(8) + payload


def wholeFrames(data: bytes, maxBytes: int) -> list[bytes | Frame] | None:
    """None unless `data` is nothing but a client's valid pongs and whole messages of under 64 KiB.

    A message is given as its payload.
    """
    total = len(data)
    # Nearly every read is one short line of text.
    if 6 <= total < 132 and data[0] == TEXT and data[1] == total + 122 and total <= maxBytes:
        payload = apply_mask(data[6:], data[2:6])
        if payload.isascii():
            return [payload]
    frames: list[bytes | Frame] = []
    start = 0
    while start + 6 <= total:
        first, size, mask = data[start], data[start + 1] - 0x80, start + 2
        if size == 126 and first != _PONG:
            size, mask = int.from_bytes(data[mask : mask + 2]), mask + 2
        elif not 0 <= size < 126:
            return None
        start = mask + 4 + size
        if size > maxBytes or start > total:
            return None
        payload = apply_mask(data[mask + 4 : start], data[mask : mask + 4])
        if first == BINARY or (first == TEXT and (payload.isascii() or _isUtf8(payload))):
            frames.append(payload)
        elif first == _PONG:
            frames.append(Frame(Opcode.PONG, payload))
        else:
            return None
    return frames if start == total else None


def endOfFrames(data: bytearray, maxBytes: int) -> int:
    """Where the last whole frame ends. A frame that is too long or has no mask takes all, to be refused at once."""
    end, total = 0, len(data)
    while end + 2 <= total:
        size = data[end + 1] - 0x80
        mask = end + 2 + _LENGTH_BYTES.get(size, 0)
        if mask > total:
            break
        if size >= 126:
            size = int.from_bytes(data[end + 2 : mask])
        if not 0 <= size <= maxBytes:
            return total
        if mask + 4 + size > total:
            break
        end = mask + 4 + size
    return end


def _isUtf8(payload: bytes) -> bool:
    try:
        payload.decode()
    except UnicodeDecodeError:
        return False
    return True


class TextChecker:
    """Follows one connection's frames, since a character may be split between two."""

    def __init__(self) -> None:
        self.isInsideMessage = False
        self._decoder: codecs.IncrementalDecoder | None = None

    def countValid(self, frames: list[Frame]) -> int:
        """How many come before the first whose text is not UTF-8."""
        for index, frame in enumerate(frames):
            if frame.opcode in DATA:
                self.isInsideMessage = not frame.fin
            if frame.opcode is Opcode.TEXT:
                self._decoder = codecs.getincrementaldecoder("utf-8")()
            elif frame.opcode is not Opcode.CONT or self._decoder is None:
                continue
            try:
                self._decoder.decode(frame.data, frame.fin)
            except UnicodeDecodeError:
                return index
            if frame.fin:
                self._decoder = None
        return len(frames)
