"""A hook of MkDocs that gives a page under source/ to each file or folder outside docs/ that a page links to."""

import os
import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

_ROOT = Path(__file__).resolve().parents[2]
_DOCS = _ROOT / "docs"
_CODE_OR_LINK = re.compile(r"^(`{3,}).*?^\1$|`[^`\n]*`|\]\((?!\w+:)(?P<path>[^)#\s]+)", re.M | re.S)
_UNSEARCHED = "---\nsearch: {exclude: true}\n---\n"
_BUILT = ("__pycache__", "node_modules", "reynard-data", "dist", "build", "bin", "obj")


def on_files(files: Files, config: MkDocsConfig) -> None:
    pages = [(file, _DOCS / file.src_uri) for file in files.documentation_pages()]
    for file, path in pages:
        file.content_string, targets = _relinked(file.content_string, path)
        for target in targets:
            if files.get_file_from_path(_uriOf(target)) is None:
                added = File.generated(config, _uriOf(target), content=_contentOf(target))
                added.inclusion = InclusionLevel.NOT_IN_NAV
                files.append(added)
                if target.is_dir() or target.suffix == ".md":
                    pages.append((added, target))


def _relinked(text: str, page: Path) -> tuple[str, list[Path]]:
    """Also gives what it links to outside docs/. A link to nothing is left for MkDocs to report."""
    targets = []

    def relink(match: re.Match[str]) -> str:
        target = Path(os.path.normpath(page.parent / (match["path"] or "")))
        if not (match["path"] and target.exists() and target.is_relative_to(_ROOT)):
            return match[0]
        if not target.is_relative_to(_DOCS):
            targets.append(target)
        return f"]({posixpath.relpath(_uriOf(target), posixpath.dirname(_uriOf(page)) or '.')}"

    return _CODE_OR_LINK.sub(relink, text), targets


def _uriOf(path: Path) -> str:
    if path.is_relative_to(_DOCS):
        return "index.md" if path == _DOCS else path.relative_to(_DOCS).as_posix()
    # MkDocs leaves out names that begin with a dot.
    name = re.sub(r"(^|/)\.", r"\1dot-", path.relative_to(_ROOT).as_posix())
    return f"source/{name}" if path.suffix == ".md" or _isBinary(path) else f"source/{name}.md"


def _isBinary(path: Path) -> bool:
    return path.is_file() and b"\0" in path.read_bytes()


def _contentOf(path: Path) -> str | bytes:
    if path.suffix == ".md" or _isBinary(path):
        return path.read_bytes()
    heading = f"{_UNSEARCHED}# `{path.relative_to(_ROOT).as_posix()}`\n\n"
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if each.name not in _BUILT and each.name[0] != ".")
        return heading + "".join(f"- [`{name}`]({path.name}/{name})\n" for name in names)
    return f"{heading}``````{path.suffix[1:]}\n{path.read_text('utf-8')}\n``````\n"
