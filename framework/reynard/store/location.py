"""Makes the store for a data folder or a URL. The URL's scheme is the name of the plug-in."""

import asyncio
import inspect
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..interfaces import IClusterStore, IStore
from ..plugins import PluginError, loadPlugin, pluginNames
from .errors import StoreError

GROUP = "reynard.stores"
EMBEDDED = "sqlite"
"""The scheme of the store that a data folder gets."""


def schemeOf(location: Path | str) -> str:
    """Without the driver of `scheme+driver://`. Empty for text that is no URL."""
    if isinstance(location, Path):
        return EMBEDDED
    return match[1] if (match := re.match(r"([A-Za-z][\w.-]*)(\+\w+)?://", location)) else ""


def makeStore(
    location: Path | str,
    loop: asyncio.AbstractEventLoop,
    node: str | None = None,
    *,
    classes: Mapping[str, type] | None = None,
    **options: Any,
) -> IStore:
    """Does not connect. `classes`, by scheme, come before the installed ones. Raises `StoreError`."""
    scheme, classes = schemeOf(location), classes or {}
    if scheme not in (schemes := sorted({*classes, *pluginNames(GROUP)})):
        # It quotes nothing, since there is no telling where the password is in a malformed URL.
        raise StoreError(f"The store's URL must look like SCHEME://..., where SCHEME is one of: {', '.join(schemes)}.")
    try:
        storeClass = classes.get(scheme) or loadPlugin(GROUP, scheme, IStore, isClass=True)
    except PluginError as error:
        raise StoreError(str(error)) from None
    options.setdefault("isVisitor", False)
    if node is not None:
        if not IClusterStore.implementedBy(storeClass):
            raise StoreError(f"A cluster cannot use a {scheme} store, which does not implement IClusterStore.")
        options["node"] = node
    try:
        inspect.signature(storeClass).bind(location, loop, **options)
    except TypeError as error:
        wanted = ", ".join(["url", "loop", *options])
        raise StoreError(f"The class of the {scheme} store must take ({wanted}): {error}") from None
    store: IStore = storeClass(location, loop, **options)
    return store
