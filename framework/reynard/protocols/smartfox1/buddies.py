"""Translates the buddy list of a 1.x client to and from the feature `friends`."""

from functools import partial
from xml.etree.ElementTree import Element

from ...core import requests
from ...core.messages.notices import CoreEvent
from ...core.names import foldName
from ...core.refusal import Refusal
from ...features.friends.requests import (
    AddFriend,
    AnswerFriendRequest,
    GetFriends,
    LocateFriend,
    RemoveFriend,
    SetBlocked,
    SetFriendVariables,
)
from ..interpreter import Interpreter, Succeeded
from ..smartfox import Data
from . import shapes
from .markup import attribute, cdata, child, integer
from .shapes import frame


class Buddies:
    def __init__(self, client: Interpreter) -> None:
        self._client = client
        self._send = client.connection.send
        self._isInUse = False
        # Both hold folded names.
        self._listed: set[str] = set()
        self._blocked: set[str] = set()

    def _submit(self, request: requests.Request, succeeded: Succeeded | None = None) -> None:
        self._client.submit(request, succeeded, partial(self._refused, "bUpd"))

    def _refused(self, action: str, refusal: Refusal) -> None:
        self._send(frame(action, -1, f"<err>{cdata(refusal.message)}</err>"))

    def _name(self, body: Element) -> str:
        name = child(body, "n").text or ""
        if len(name) > 4 * self._client.connection.world.limits.maxNameLength:
            raise Refusal("badName", "No name is that long.")
        return name

    def _element(self, friend: Data) -> str:
        zone = self._client.connection.zone
        user = zone.userByKey(friend["key"]) if zone and friend["isOnline"] else None
        return shapes.buddy(friend, user.id if user else None, foldName(friend["name"]) in self._blocked)

    def load(self, body: Element) -> None:
        self._client.submit(GetFriends(), self._loaded, partial(self._refused, "bList"))

    def _loaded(self, lists: Data) -> None:
        self._isInUse = True
        self._blocked = {foldName(person["name"]) for person in lists["blocked"]}
        # A client appends a second list to the first.
        new = [friend for friend in lists["friends"] if foldName(friend["name"]) not in self._listed]
        own = shapes.buddyVariables("mv", lists["variables"])
        fit = shapes.fitting(map(self._element, new), len(own.encode()))
        self._listed.update(foldName(friend["name"]) for friend in new[: len(fit)])
        self._send(frame("bList", -1, f"{own}<bList>{''.join(fit)}</bList>"))
        for friend in new[len(fit) :]:
            self._show(friend)
        for person in lists["requests"]:
            self._askPermission(person)

    def _show(self, friend: Data) -> None:
        name = foldName(friend["name"])
        self._send(frame("bUpd" if name in self._listed else "bAdd", -1, self._element(friend)))
        self._listed.add(name)

    def _askPermission(self, person: Data) -> None:
        self._send(frame("bPrm", -1, f"<n>{cdata(person['name'])}</n>"))

    def add(self, body: Element) -> None:
        self._isInUse = True
        self._submit(AddFriend(self._name(body)))

    def answer(self, body: Element) -> None:
        self._isInUse = True
        self._submit(AnswerFriendRequest(self._name(body), child(body, "n").get("res") == "g"))

    def remove(self, body: Element) -> None:
        self._listed.discard(foldName(name := self._name(body)))
        self._submit(RemoveFriend(name))

    def clear(self, body: Element) -> None:
        def removeAll(lists: Data) -> None:
            for friend in lists["friends"]:
                self._submit(RemoveFriend(friend["name"]))

        self._listed.clear()
        self._submit(GetFriends(), removeAll)

    def block(self, body: Element) -> None:
        name, isBlocked = self._name(body), child(body, "n").get("x") == "1"
        (self._blocked.add if isBlocked and foldName(name) in self._listed else self._blocked.discard)(foldName(name))
        self._submit(SetBlocked(name, isBlocked))

    def setVariables(self, body: Element) -> None:
        if variables := {attribute(each, "n"): each.text or "" for each in child(body, "vars").iterfind("var")}:
            self._submit(SetFriendVariables(variables))

    def locate(self, body: Element) -> None:
        def found(roomIds: list[int]) -> None:
            self._send(frame("roomB", -1, f"<br r='{','.join(map(str, roomIds)) or -1}' />"))

        self._submit(LocateFriend(integer(attribute(child(body, "b"), "id"))), found)

    def changed(self, event: CoreEvent) -> None:
        if self._isInUse:
            self._show(event.data)

    def removed(self, event: CoreEvent) -> None:
        if (name := foldName(event.data["name"])) in self._listed:
            self._listed.remove(name)
            self._send(frame("remB", -1, f"<n>{cdata(event.data['name'])}</n>"))

    def requested(self, event: CoreEvent) -> None:
        self._askPermission(event.data)
