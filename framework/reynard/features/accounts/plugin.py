import attrs
from zope.interface import Invalid
from zope.interface.verify import verifyClass

from ...config.environment import structureFilled
from ...config.planner import ZonePlanner, blame
from ...config.sections import ExtensionSection
from ...interfaces import IAuthenticator
from ...loading.settings import SettingsError
from ..plugins import FeaturePlugin
from .callers import RouteTokens
from .feature import AccountOptions, Accounts
from .profiles import Profiles


@attrs.frozen(kw_only=True)
class AccountSection(AccountOptions):
    authenticators: dict[str, ExtensionSection] = attrs.Factory(dict)
    """Other ways to log in, by a name of your choice."""


def _prepare(accounts: AccountSection, planner: ZonePlanner) -> AccountSection:
    instances = {}
    for name, section in accounts.authenticators.items():
        at = (*planner.path, "accounts", "authenticators", name)
        if name in ("jwt", "extension"):
            raise SettingsError(at, "that name is taken by one of Reynard's own schemes")
        kind = planner.find(section, at)
        with blame(*at, "use"):
            if not (isinstance(kind, type) and attrs.has(kind)):
                raise ValueError("an authenticator is an attrs class, whose fields are its settings")
            try:
                verifyClass(IAuthenticator, kind, tentative=True)
            except Invalid as error:
                raise ValueError(str(error)) from None
        instances[name] = structureFilled(kind, section.settings.data, (*at, "settings"))
    return attrs.evolve(accounts, authenticators=instances)


plugin = FeaturePlugin(
    options=AccountSection, parts=[Accounts, Profiles], permanentParts=[RouteTokens], prepare=_prepare
)
