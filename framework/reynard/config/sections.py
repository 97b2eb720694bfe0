"""The keys of the YAML file."""

from typing import Any

import attrs

from ..core.limits import Limits
from ..core.room import RoomOptions
from ..features.accounts.feature import AccountOptions
from ..features.matchmaking.options import GameOptions, MatchOptions
from ..hosting.plans import ZoneOptions
from ..hosting.settings import Unparsed
from ..protocols.smartfox import SmartFoxOptions


@attrs.frozen
class ExtensionSection:
    use: Unparsed
    settings: Unparsed = attrs.Factory(Unparsed)


@attrs.frozen(kw_only=True)
class RoomSection(RoomOptions):
    autoJoin: bool = False
    extension: ExtensionSection | None = None
    variables: dict[str, Any] = attrs.Factory(dict)


@attrs.frozen
class VariableSection:
    value: Any
    isPrivate: bool = True


@attrs.frozen(kw_only=True)
class AccountSection(AccountOptions):
    authenticators: dict[str, ExtensionSection] = attrs.Factory(dict)


@attrs.frozen(kw_only=True)
class GameSection(GameOptions):
    extension: ExtensionSection | None = None


@attrs.frozen(kw_only=True)
class MatchSection(MatchOptions):
    games: dict[str, GameSection] = attrs.Factory(dict)  # type: ignore[assignment]


@attrs.frozen(kw_only=True)
class ZoneSection(ZoneOptions):
    extensions: dict[str, ExtensionSection] = attrs.Factory(dict)
    rooms: dict[str, RoomSection] = attrs.Factory(dict)
    roomExtensions: dict[str, ExtensionSection] = attrs.Factory(dict)
    accounts: AccountSection | None = None
    matchmaking: MatchSection | None = None


@attrs.frozen
class ListenSection:
    http: str | None = None
    tcp: str | None = None
    smartfox: str | None = None


@attrs.frozen
class FileSection:
    listen: ListenSection = attrs.Factory(ListenSection)
    store: str | None = None
    limits: Limits = attrs.Factory(Limits)
    smartfox: SmartFoxOptions = attrs.Factory(SmartFoxOptions)
    zones: dict[str, ZoneSection] = attrs.Factory(dict)
