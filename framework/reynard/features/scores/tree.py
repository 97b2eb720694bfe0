"""A sorted map in a key-value store, which finds a key's position, or the keys at a position, in a few reads.

It is a B+ tree whose links count the items below them. A page never changes: an update writes new pages up to a new
root, so whoever holds a root sees one moment. A page that has shrunk is not merged, and goes once it is empty.
"""

import asyncio
import secrets
from bisect import bisect_left, bisect_right
from collections.abc import Awaitable, Callable, Mapping
from itertools import groupby, pairwise
from typing import Any

import msgspec

PAGE_SIZE = 64

Link = tuple[str, int]
"""A page's id, and the number of items below it."""
Item = tuple[Any, Any]


class Page(msgspec.Struct, array_like=True, gc=False):
    isLeaf: bool
    keys: list[Any]
    """Of a leaf's items, or else the least key below each link."""
    values: list[Any]
    """Of a leaf's items, or else links."""


_decodePage = msgspec.msgpack.Decoder(Page).decode


class PageGone(Exception):
    """The root is so old that one of its pages has been deleted."""


class Pages:
    """The pages that one operation reads and makes. Its owner commits `made`, or drops it."""

    def __init__(self, read: Callable[[str], Awaitable[tuple[bytes, int] | None]]) -> None:
        self.made: dict[str, Page] = {}
        self.replaced: list[str] = []
        self._read = read
        self._loading: dict[str, asyncio.Future[tuple[bytes, int] | None]] = {}
        self._loaded: dict[str, Page] = {}

    async def load(self, id: str) -> Page:
        if page := self.made.get(id) or self._loaded.get(id):
            return page
        if id not in self._loading:
            self._loading[id] = asyncio.ensure_future(self._read(id))
        if (found := await self._loading[id]) is None:
            raise PageGone
        if id not in self._loaded:
            self._loaded[id] = _decodePage(found[0])
        return self._loaded[id]

    def add(self, page: Page) -> Link:
        self.made[id := secrets.token_urlsafe(9)] = page
        return id, len(page.keys) if page.isLeaf else sum(count for _, count in page.values)

    def discard(self, id: str) -> None:
        if self.made.pop(id, None) is None:
            self.replaced.append(id)


class Tree:
    """Keys and values are what MessagePack gives back, so lists and not tuples."""

    def __init__(self, pages: Pages, root: Link | None) -> None:
        self._pages = pages
        self.root = root

    def __len__(self) -> int:
        return self.root[1] if self.root else 0

    async def find(self, key: Any) -> tuple[int, Any]:
        """The number of lesser keys, and the key's value or None."""
        if self.root is None:
            return 0, None
        before, page = 0, await self._pages.load(self.root[0])
        while not page.isLeaf:
            index = _childFor(page, key)
            before += sum(count for _, count in page.values[:index])
            page = await self._pages.load(page.values[index][0])
        index = bisect_left(page.keys, key)
        return before + index, page.values[index] if page.keys[index : index + 1] == [key] else None

    async def slice(self, start: int, stop: int) -> list[Item]:
        start, stop = max(start, 0), min(stop, len(self))
        return await self._slice(self.root[0], start, stop) if self.root and start < stop else []

    async def _slice(self, id: str, start: int, stop: int) -> list[Item]:
        page = await self._pages.load(id)
        if page.isLeaf:
            return list(zip(page.keys[start:stop], page.values[start:stop], strict=True))
        parts = []
        for child, count in page.values:
            if start < count and stop > 0:
                parts.append(self._slice(child, max(start, 0), stop))
            start, stop = start - count, stop - count
        return [item for part in await asyncio.gather(*parts) for item in part]

    async def update(self, changes: Mapping[Any, Any]) -> None:
        """None deletes. A key that is a list is given as a tuple."""
        if not changes:
            return
        items = [(list(key) if isinstance(key, tuple) else key, changes[key]) for key in sorted(changes)]
        links = await self._update(self.root[0] if self.root else self._pages.add(Page(True, [], []))[0], items)
        while len(links) > 1:
            links = self._split(Page(False, [key for key, _ in links], [link for _, link in links]))
        self.root = links[0][1] if links else None
        while self.root and not (page := await self._pages.load(self.root[0])).isLeaf and len(page.keys) == 1:
            self._pages.discard(self.root[0])
            self.root = page.values[0]

    async def _update(self, id: str, changes: list[Item]) -> list[tuple[Any, Link]]:
        """Gives the pages that take this one's place, each with its least key."""
        old = await self._pages.load(id)
        self._pages.discard(id)
        keys, values = old.keys.copy(), old.values.copy()
        if old.isLeaf:
            for key, value in changes:
                index = bisect_left(keys, key)
                place = slice(index, index + (keys[index : index + 1] == [key]))
                keys[place], values[place] = ([], []) if value is None else ([key], [value])
        else:
            groups = {index: list(group) for index, group in groupby(changes, lambda item: _childFor(old, item[0]))}
            results = await asyncio.gather(*[self._update(values[index][0], group) for index, group in groups.items()])
            for index, links in reversed(list(zip(groups, results, strict=True))):
                keys[index : index + 1] = [key for key, _ in links]
                values[index : index + 1] = [link for _, link in links]
        return self._split(Page(old.isLeaf, keys, values))

    def _split(self, page: Page) -> list[tuple[Any, Link]]:
        size = len(page.keys)
        parts = -(-size // PAGE_SIZE)
        edges = [size * part // parts for part in range(parts)] + [size]
        return [
            (page.keys[start], self._pages.add(Page(page.isLeaf, page.keys[start:stop], page.values[start:stop])))
            for start, stop in pairwise(edges)
        ]


def _childFor(page: Page, key: Any) -> int:
    return max(bisect_right(page.keys, key) - 1, 0)
