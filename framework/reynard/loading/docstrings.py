"""Reads the docstrings of a class and of its attributes. Python keeps only the first kind, so this reads the source."""

import ast
import inspect
import itertools
import sys
from functools import lru_cache
from pathlib import Path


def classDoc(cls: type) -> str:
    """Only what its author wrote: a dataclass and a named tuple make one up."""
    node = _definitionOf(cls)
    return "" if node is None else ast.get_docstring(node) or ""


def attributeDocs(cls: type) -> dict[str, str]:
    """The strings that follow annotated attributes, by the attribute's name. Those of the bases are included."""
    docs = {}
    for node in filter(None, map(_definitionOf, reversed(cls.__mro__))):
        for pair in itertools.pairwise(node.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    docs[name] = inspect.cleandoc(text)
    return docs


def _definitionOf(cls: type) -> ast.ClassDef | None:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None) or ""
    try:
        return _classesIn(Path(file).read_bytes()).get(cls.__qualname__) if file.endswith(".py") else None
    except (OSError, SyntaxError):
        # The file has been changed since it was imported.
        return None


@lru_cache(maxsize=32)
def _classesIn(source: bytes) -> dict[str, ast.ClassDef]:
    """By qualified name. `inspect.getsource` would parse the whole file for each class."""
    found = {}
    pending: list[tuple[str, ast.AST]] = [("", ast.parse(source))]
    for prefix, node in pending:
        if isinstance(node, ast.ClassDef):
            found[prefix + node.name] = node
            prefix += f"{node.name}."
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            prefix += f"{node.name}.<locals>."
        pending += [(prefix, child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)]
    return found
