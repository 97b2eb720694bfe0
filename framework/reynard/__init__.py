"""Every name that an extension author needs. They are listed in `app.public`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .app.public import *  # noqa: F403
else:
    # At their first use, so that the `reynard` command can see to its signals before the slow imports.
    def __getattr__(name: str) -> object:
        public = import_module(".app.public", __name__)
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(public, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *import_module(".app.public", __name__).__all__})
