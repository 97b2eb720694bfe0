"""Saved rooms and recordings name classes, and those names must outlast a move of Reynard's modules."""

import pytest

from reynard import Bot, RoomExtension, command
from reynard.extension.errors import ExtensionError
from reynard.loading.references import referenceTo, resolve
from reynard.loading.settings import SettingsError
from reynard.testing import MemoryServer


@pytest.mark.parametrize(
    ("stored", "cls"),
    [
        ("reynard.hosting.bot:Bot", Bot),
        ("reynard.hosting.extension:RoomExtension", RoomExtension),
        ("reynard.hosting.errors:ExtensionError", ExtensionError),
        ("reynard.hosting.settings:SettingsError", SettingsError),
    ],
)
def test_built_in_classes_keep_their_stored_names(stored, cls):
    assert referenceTo(cls) == stored
    assert resolve(stored) is resolve(stored, mayImport=False) is cls


class Table(RoomExtension):
    durable = True

    @command
    def invite(self, user):
        self.api.addBot(Bot, self.room, "Robot")


def test_a_plain_bot_is_back_after_a_restart():
    with MemoryServer(Table) as server:
        server.join("Ada").call("invite")
        server.restart()
        assert server.zone().findUser("Robot").isBot
