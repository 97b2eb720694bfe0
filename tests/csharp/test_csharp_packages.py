"""What NuGet, Unity and an ahead-of-time compiler need of the C# client."""

import inspect
import json
import re
import zipfile
from importlib.metadata import version
from xml.etree import ElementTree

import pytest

from reynard.client import Client, Room
from support.processes import ROOT
from support.programs import CSHARP, requireCSharp

PACKAGE = ROOT / "framework/csharp"


@pytest.fixture
def nuget():
    requireCSharp("Tests")
    with zipfile.ZipFile(CSHARP / f"package/release/Reynard.Client.{version('reynard')}.nupkg") as archive:
        yield archive


def test_the_nuget_package_has_the_tested_library_and_no_dependency(nuget):
    library = "lib/netstandard2.1/Reynard"
    assert {name for name in nuget.namelist() if name.startswith("lib/")} == {f"{library}.dll", f"{library}.xml"}
    assert nuget.read(f"{library}.dll") == (CSHARP / "bin/Tests/release/Reynard.dll").read_bytes()
    assert ElementTree.fromstring(nuget.read("Reynard.Client.nuspec")).findall(".//{*}dependency") == []


def test_the_library_neither_makes_code_nor_finds_it_by_reflection(nuget):
    # An assembly holds the name of each type and method that it uses, with a zero after it.
    library = nuget.read("lib/netstandard2.1/Reynard.dll")
    assert b"System.Net.WebSockets\0" in library
    spaces = "System.Reflection.Emit", "System.Linq.Expressions", "Microsoft.CSharp", "RegularExpressions"
    names = "Activator", "MakeGenericType", "MethodInfo", "PropertyInfo", "FieldInfo", "DynamicInvoke", "CallSite"
    assert [name for name in (*spaces, *names) if f"{name}\0".encode() in library] == []


def test_the_manual_lists_each_public_name():
    page = (ROOT / "docs/reference/generated/csharp-api.md").read_text("utf-8")
    sources = "".join(path.read_text("utf-8") for path in PACKAGE.glob("Runtime/**/*.cs"))
    public = "".join(re.findall(r"^    public .*?^    }", sources, re.S | re.M))
    names = set(re.findall(r"public (?!override)[^=(\n]*? (\w+)(?:\(| =| {| :|$)", public, re.M))
    assert {"LoginAsync", "UserEntered", "Interpolation", "ZoneFull"} <= names
    assert names - set(re.findall(r"\w+", page)) == set()


def test_each_asset_of_the_unity_package_has_a_guid_of_its_own():
    """Unity cannot write a .meta file into a package from git, and ignores an asset that has none."""
    paths = {path for path in PACKAGE.rglob("*") if not {"bin", "obj"} & set(path.relative_to(PACKAGE).parts)}
    assets = {path for path in paths if path.suffix != ".meta"}
    assert paths - assets == {path.with_name(f"{path.name}.meta") for path in assets}
    guids = set()
    for path in assets:
        form = r"fileFormatVersion: 2\nguid: ([0-9a-f]{32})\n" + "folderAsset: yes\n" * path.is_dir()
        guids.add(re.match(form, path.with_name(f"{path.name}.meta").read_text())[1])
    assert len(guids) == len(assets)


def test_unity_compiles_the_same_sources_in_the_same_language():
    manifest = json.loads((PACKAGE / "package.json").read_text())
    project = ElementTree.parse(PACKAGE / "Reynard.csproj")
    # That Unity has C# 9 and .NET Standard 2.1.
    assert (manifest["unity"], project.findtext("*/LangVersion")) == ("2021.3", "9.0")
    assert manifest["version"] == project.findtext("*/Version") == version("reynard")
    assert [each.get("Include") for each in project.iter("Compile")] == ["Runtime/**/*.cs"]
    assert json.loads((PACKAGE / "Runtime/Reynard.asmdef").read_text())["name"] == "Reynard"


# Each engine has its own HTTP client, and a code is a `RoomRef`.
@pytest.mark.parametrize(("model", "lacks"), [(Client, {"fetch", "joinRoom(code)"}), (Room, set())])
def test_it_has_each_request_of_the_python_client_with_its_options(model, lacks):
    sources = "".join(path.read_text("utf-8") for path in PACKAGE.glob("Runtime/**/*.cs"))
    bodies = "".join(re.findall(rf"partial class {model.__name__}\b.*?\n    }}", sources, re.S))
    own = {name.lower(): text for name, text in re.findall(r"public .* (\w+?)(?:Async)?\(([^)]*)\)", bodies)}
    missing = set()
    for name, method in inspect.getmembers(model, inspect.iscoroutinefunction):
        options = [key for key, each in inspect.signature(method).parameters.items() if each.kind == each.KEYWORD_ONLY]
        if name.lower() in own:
            missing |= {f"{name}({key})" for key in options if not re.search(rf"\b{key}\b", own[name.lower()])}
        elif not name.startswith("_"):
            missing.add(name)
    assert missing == lacks
