"""The awaitable that `api.call` and `Bot.call` give."""

import asyncio
from collections.abc import Callable
from typing import Any

from ..core.refusal import Refusal
from .errors import HandlerEnded, Redirect


class Answer(asyncio.Future[Any]):
    """The result of a call, which its caller is free to ignore. A refusal then goes to `onIgnoredRefusal`."""

    def __init__(self, loop: asyncio.AbstractEventLoop, onIgnoredRefusal: Callable[[Refusal], object]) -> None:
        super().__init__(loop=loop)
        self._onIgnoredRefusal = onIgnoredRefusal
        self._isAwaited = False

    def add_done_callback(self, *args: Any, **options: Any) -> None:
        self._isAwaited = True
        super().add_done_callback(*args, **options)

    def settle(self, result: Any, refusal: Refusal | None) -> None:
        if refusal is not None and (self.cancelled() or not self._isAwaited):
            self._onIgnoredRefusal(refusal)
        if self.cancelled():
            return
        if refusal is None:
            self.set_result(result)
        else:
            # The handler that waits for a redirected call ends with it.
            self.set_exception(HandlerEnded(refusal) if isinstance(refusal, Redirect) else refusal)
            # Reading it keeps asyncio from reporting it a second time.
            self.exception()
