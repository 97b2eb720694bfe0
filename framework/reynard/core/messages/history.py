"""The frames that a client may not have received yet."""

from ..limits.buffers import SMALL, Buffers
from ..limits.share import Share


class _Greeting(bytes):
    """The answer to a `resume`. It counts like any message, but means nothing on a later connection."""


class History:
    __slots__ = ("_buffers", "_forgotten", "_limit", "_marks", "_own", "_share", "frames", "space")

    def __init__(self, limit: int, buffers: Buffers, share: Share) -> None:
        self._buffers, self._share, self._own = buffers, share, 0
        self._limit = limit
        self.frames: list[bytes] = []
        self.space = self._ceiling
        """In bytes. Whoever adds a frame takes its size off this, and calls `trim` once that is below zero."""
        self._forgotten = 0
        self._marks = (0, 0)

    @property
    def _ceiling(self) -> int:
        """Trimming in strides keeps adding at constant cost."""
        return self._limit + self._limit // 4

    @property
    def _bytes(self) -> int:
        return self._ceiling - self.space

    def add(self, frame: bytes) -> None:
        self.frames.append(frame)
        self.space -= len(frame)
        if self.space < 0:
            self.trim()

    def trim(self) -> None:
        excess, count = self._bytes - self._limit, 0
        while excess > 0:
            excess -= len(self.frames[count])
            count += 1
        self._forget(count)

    def addOwn(self, size: int) -> None:
        """Counts a frame against the limits on memory. One that many clients share is counted for the first."""
        before, self._own = self._own, self._own + size
        if before // SMALL != self._own // SMALL:
            self._buffers.report(self, self._share, self._own)

    def ownAll(self) -> None:
        """For a client that is away, and may keep frames for long after the others have let go of them."""
        self.addOwn(self._bytes - self._own)

    def shed(self) -> None:
        self._forget(len(self.frames))

    @property
    def count(self) -> int:
        return self._forgotten + len(self.frames)

    @property
    def confirmed(self) -> int:
        """A browser answers a ping before its page has read what came just ahead, so this stays one beat behind."""
        return self._marks[0]

    def skip(self) -> None:
        """Counts the first message."""
        self._forgotten = 1

    def addGreeting(self, frame: bytes) -> None:
        self.add(_Greeting(frame))

    def pinged(self) -> None:
        self._marks = (self._marks[1], self.count)

    def ponged(self) -> None:
        self.forgetUpTo(self.confirmed)

    def forgetUpTo(self, seen: int) -> None:
        self._forget(max(0, seen - self._forgotten))

    def countBefore(self, size: int) -> int:
        """How many frames end before the last `size` bytes. Less than `rewind` takes, if some of those are gone."""
        count = self.count
        for frame in reversed(self.frames):
            if size > 0:
                size, count = size - len(frame), count - 1
        return count - (size > 0)

    def rewind(self, seen: int) -> list[bytes] | None:
        """Takes out the frames after the first `seen`. None if some of them are gone."""
        start = seen - self._forgotten
        if not 0 <= start <= len(self.frames):
            return None
        missed = [frame for frame in self.frames[start:] if type(frame) is not _Greeting]
        if sum(map(len, missed)) > self._limit:
            return None
        self.frames, self.space, self._forgotten, self._marks = [], self._ceiling, seen, (0, 0)
        return missed

    def _forget(self, count: int) -> None:
        left = self._bytes - sum(map(len, self.frames[:count]))
        self.addOwn((self._own * left // self._bytes if left else 0) - self._own)
        self.space = self._ceiling - left
        self._forgotten += count
        del self.frames[:count]
