"""The C# client's members, read from its source so that no .NET is needed. `dotnet format` keeps it regular."""

import html
import re
from pathlib import Path

from .markdown import Page, code

SOURCE = Path(__file__).parents[2] / "framework/csharp/Runtime"
_COMMENT = r"((?:^ *///.*\n)*)"
_TYPE = re.compile(_COMMENT + r"^    public [\w ]*?(class|struct|interface|enum) (\w+)(.*)\n((?s:.*?))^    }", re.M)
# A declaration ends where its body or its value begins. Only its parameters may take several lines.
_MEMBER = re.compile(_COMMENT + r"^        (?=\w)((?:==|!=|[^(){=;]|\((?:[^()]|\([^()]*\))*\))+)(.*)", re.M)


def csharpPage() -> Page:
    page = Page(
        "The C# client's API",
        """[The guide](../../guides/csharp.md) shows how to use these. All are in the namespace `Reynard`.
        `Client` and `Room` also have the members of [EventSource](#eventsource).

        A method that is [a request](requests.md) takes that request's keys, and that page says who may make it.
        Each `…Async` method but `CloseAsync` also takes a `CancellationToken cancellation`, which is left out here.
        A member without a description does what its namesake in [the browser's API](browser-api.md) does.""",
    )
    types: dict[str, list[tuple[str, ...]]] = {}
    for path in sorted(SOURCE.rglob("*.cs"), key=lambda path: (len(path.parts), len(path.name), path.name)):
        for comment, kind, name, rest, body in _TYPE.findall(path.read_text("utf-8")):
            types.setdefault(name, []).append((comment, kind, rest, body))
    for name in sorted(types, key=lambda name: (name not in ("Client", "Room"), name)):
        comment, kind, rest, body = max(types[name], key=lambda part: (len(part[0]), len(part[2])))
        page.heading(2, name)
        page.prose(f"{code(f'{kind} {name}{rest}')} {_text(comment)}".strip())
        if kind == "enum" or name == "RefusalCodes":
            page.prose(", ".join(map(code, re.findall(r"^ +(?:public const string )?(\w+)(?:,| =)", body, re.M))))
        else:
            page.table(("Member", "Description"), [row for part in types[name] for row in _rows(kind, part[3])])
    return page


def _rows(kind: str, body: str) -> list[tuple[str, str]]:
    rows = []
    for comment, head, rest in _MEMBER.findall(body):
        if kind != "interface" and (not head.startswith("public ") or "override" in head or "(Value json)" in head):
            continue
        head = " ".join(head.removeprefix("public ").split()).replace("( ", "(").replace("async ", "")
        head = re.sub(r"(, )?CancellationToken cancellation = default| : base\(.*", "", head)
        if rest.startswith("{ get; set; }"):
            head += f" {rest.removesuffix(';')}"
        rows.append((code(head), _text(comment)))
    return rows


def _text(comment: str) -> str:
    text = re.sub(r'<(?:see cref|paramref name)="([\w.]+).*?"/>', r"`\1`", comment.replace("///", ""))
    text = re.sub(r'<(?:param name|typeparam name|exception cref)="(\w+)">', r" `\1`: ", text)
    return html.unescape(" ".join(re.sub(r"</?\w+>", "", re.sub("</?c>", "`", text)).split()))
