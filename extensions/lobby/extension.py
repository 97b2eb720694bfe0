"""The zone's extension. The features do nearly everything, so it has one rule and the page."""

from reynard import ClientRequest, Refusal, ZoneExtension, event

# For each request, the key that holds what other people will read.
SHOWN = {
    "setProfile": "profile",
    "setUserVariables": "variables",
    "setRoomVariables": "variables",
    "setFriendVariables": "variables",
}


class Lobby(ZoneExtension):
    """Applies the word filter to topics, statuses and profiles."""

    @event
    def clientRequest(self, request: ClientRequest) -> None:
        """Refuses a status or a topic that the word filter would only mask."""
        if request.op not in SHOWN:
            return
        for value in request.data[SHOWN[request.op]].values():
            if isinstance(value, str) and self.api.moderation.mask(value) != value:
                raise Refusal("badWords", "That holds a word that is not allowed here.")
