import asyncio
from typing import Any


def settle(future: "asyncio.Future[Any]", outcome: object) -> None:
    """Gives the future a result or an exception, unless its caller has stopped waiting."""
    if future.done():
        return
    if isinstance(outcome, BaseException):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)
