"""A protocol of text lines, with which `nc` plays the pixel board."""

from reynard import Refusal
from reynard.protocols import CoreEvent, ExtensionMessage, Interpreter, ProtocolPlugin, delimitedPort, requests

HELP = "Commands: login ZONE NICK, join, grid, on X Y, off X Y, say TEXT, quit"


class Lines(Interpreter):
    def translate(self, message: bytes) -> None:
        match message.decode(errors="replace").split():
            case ["login", zone, nick]:
                self.request(requests.Login(zone, nick))
            case ["join"]:
                self.request(requests.JoinMe())
            case ["grid"]:
                self.request(requests.Call("grid", {}))
            case ["on" | "off" as word, x, y] if (x + y).isdecimal() and len(x + y) < 10:
                self.request(requests.Call("upd", {"on": word == "on", "x": int(x), "y": int(y)}))
            case ["say", *words]:
                self.request(requests.PublicMessage(" ".join(words)))
            case ["quit"] | [_, _, "HTTP/1.1"]:
                # Any web page can make a browser post lines to this port.
                self.connection.close()
            case _:
                self.write(HELP)

    def request(self, request: requests.Request) -> None:
        self.submit(request, lambda result: self.write("ok"), self.refused)

    def refused(self, refusal: Refusal) -> None:
        self.write(f"error {refusal.code}: {refusal.message}")

    def sendMessage(self, message: ExtensionMessage) -> None:
        match message.name, message.data:
            case "grid", {"width": width, "cells": cells}:
                for start in range(0, len(cells), width):
                    self.write(cells[start : start + width].replace("0", ".").replace("1", "#"))
            case "upd", {"on": on, "x": x, "y": y}:
                self.write(f"{'on' if on else 'off'} {x} {y}")

    def sendEvent(self, event: CoreEvent) -> None:
        match event.name:
            case "roomJoined":
                self.write(f"joined {event.data['name']}")
            case "publicMessage":
                self.write(f"<{event.data['user']['name']}> {event.data['text']}")
            case "disconnected":
                self.write(f"bye: {event.data['message']}")

    def write(self, text: str) -> None:
        # Another player's text must not control this one's terminal.
        self.connection.send("".join(each if each.isprintable() else " " for each in text).encode())


plugin = ProtocolPlugin(ports={"lines": delimitedPort("Line", Lines)})
