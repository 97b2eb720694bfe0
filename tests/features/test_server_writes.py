"""No client can leave an extension without space for its own values."""

from reynard import ZoneExtension, command


class Referee(ZoneExtension):
    @command
    async def noteLoss(self, user):
        await self.api.accounts.setProfile(user.key, {"losses": 1})

    @command
    def markUser(self, user):
        self.api.setUserVariables(user, {"penalty": 1})

    @command
    def markRoom(self, user):
        self.api.setRoomVariables(user.room, {"phase": "night"})


def test_a_full_profile_does_not_keep_out_a_field_that_only_extensions_set(start):
    server = start(extensions={"referee": Referee}, accounts={"profile": {"motto": "public", "losses": "readOnly"}})
    ada = server.register("Ada")
    ada.request("setProfile", {"profile": {"motto": "x" * 8180}})
    ada.call("noteLoss")
    assert ada.request("finger")["profile"]["losses"] == 1


def test_a_users_own_variables_do_not_keep_out_the_extensions(start):
    server = start(extensions={"referee": Referee}, variables=True)
    ada = server.join("Ada")
    ada.request("setUserVariables", {"variables": {f"v{n}": 0 for n in range(50)}})
    ada.call("markUser")
    assert ada.events("userVariables")[-1]["changes"] == {"penalty": 1}


def test_a_passer_by_cannot_keep_out_the_servers_room_variables(start):
    server = start(extensions={"referee": Referee}, variables=True)
    ada, eve = server.join("Ada"), server.join("Eve")
    junk = {f"v{n}": 0 for n in range(50)}
    eve.request("setRoomVariables", {"variables": junk, "isPrivate": True, "isPersistent": True})
    eve.leaveRoom()
    ada.call("markRoom")
    assert ada.events("roomVariables")[-1] == {"changes": {"phase": "night"}}
