from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def remote(name: str) -> Callable[[Function], Function]:
    """Lets other nodes call a method. `name` and the annotations are a wire format between two releases."""

    def mark(method: Function) -> Function:
        vars(method)["remoteName"] = name
        return method

    return mark
