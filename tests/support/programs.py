"""Finds the system programs that tests use."""

import os
import shutil
from pathlib import Path

import pytest

CSHARP = Path(__file__).parents[2] / "build/csharp"


def requireProgram(*names):
    """The path of the first of these programs on PATH. A missing one skips the test, or fails it under CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get("CI"):
        pytest.fail(f"{names[0]} is not installed")
    pytest.skip(f"{names[0]} is not installed")


def requireChromium():
    """The headless shell is the same engine without the windows, and takes half the CPU."""
    return requireProgram("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def requirePeers():
    """The folder of the npm packages that `make test` installs."""
    folder = Path(__file__).parents[1] / "protocols/smartfox/node_modules"
    if not (folder / "installed").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The npm packages are not installed")
    return folder


def requireCSharp(program):
    """The command that runs `Tests` or `PixelBoard`, which `make dotnet csharp` builds."""
    if not (CSHARP / "built").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The C# client is not built")
    return [CSHARP.parents[1] / ".venv-dotnet/lib/dotnet/dotnet", CSHARP / f"bin/{program}/release/{program}.dll"]


def requireMono():
    """The command that runs a .NET Standard program, for which Mono needs a netstandard.dll."""
    mono = Path(requireProgram("mono"))
    for folder in CSHARP.parent / "mono", mono.resolve().parents[1] / "lib/mono/4.5/Facades":
        if (folder / "netstandard.dll").exists():
            return ["env", f"MONO_PATH={folder}", mono]
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("Mono has no netstandard.dll")


def requireJsTools():
    """The folder of the npm packages that build the browser client, which `make test` installs."""
    folder = Path(__file__).parents[2] / "framework/js/node_modules"
    if not (folder / "installed").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The npm packages are not installed")
    return folder
