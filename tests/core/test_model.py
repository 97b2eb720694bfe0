"""The rooms and users that extensions are given offer none of the server's own bookkeeping."""

from reynard import Room, User

ROOM = """
    abandonAfter code codeVersion displayName expiresAfter group hasPassword id idleTimeout isConfigured isDestroyed
    isFull isGame isLimbo isListed isLocal isLocked isOpen isSpectator isWaiting lifetime matchPhase maxSpectators
    maxUsers name owner ownerKey password playerId players spectatorCount spectators userCount users variables
"""
USER = "hasRole id isAway isBot isLoggedIn key name role room rooms session variables"


def test_their_public_members_are_these_and_no_others():
    for kind, members in ((Room, ROOM), (User, USER)):
        assert [name for name in dir(kind) if not name.startswith("_")] == members.split()
