"""The list of the generated pages."""

from pathlib import Path

from .admin import adminPage
from .commands import commandsPage
from .csharp import csharpPage
from .events import eventsPage
from .games import gamesPage
from .markdown import Page
from .python import clientPage, extensionPage, featurePage, testKitPage
from .requests import requestsPage
from .settings import limitsPage, yamlPage

FOLDER = Path(__file__).parents[2] / "docs/reference/generated"


def allPages() -> dict[str, Page]:
    return {
        "python-api.md": extensionPage(),
        "events.md": eventsPage(),
        "test-kit.md": testKitPage(),
        "python-client.md": clientPage(),
        "csharp-api.md": csharpPage(),
        "feature-api.md": featurePage(),
        "yaml.md": yamlPage(),
        "limits.md": limitsPage(),
        "commands.md": commandsPage(),
        "requests.md": requestsPage(),
        "admin-api.md": adminPage(),
        "games.md": gamesPage(),
    }
