"""The code behind an estimator, and what identifies it: files' syntax and libraries' versions."""

import ast
import hashlib
import importlib.util
import sys
import sysconfig
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from imbench.runner.errors import UsageError

DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class UserModule:
    """A source file in the user's folder, as it was when the run began."""

    path: str
    source: bytes


@dataclass(frozen=True)
class Code:
    """``user_modules`` travel with a task; ``names`` are imported from the installation.

    ``is_foreign`` says that some of it is neither imbench's nor an installed library's.
    """

    user_modules: dict[str, UserModule] = field(default_factory=dict)
    folders: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    installed_digest: str = ""
    libraries: dict[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    is_foreign: bool = False
    place: str = ""

    @cached_property
    def digest(self) -> str:
        own = {name: parse(m.source, m.path).digest for name, m in self.user_modules.items()}
        return digest_of(self.installed_digest, sorted(own.items()))


class Parsed(NamedTuple):
    """``imports`` are (levels up, dotted name)."""

    digest: str
    imports: tuple[tuple[int, str], ...]


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()


@lru_cache(maxsize=2048)
def parse(source: bytes, path: str) -> Parsed:
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise UsageError(f"{path}, line {error.lineno}: {error.msg}") from error
    imports: list[tuple[int, str]] = []
    _read_statements(tree, imports)
    return Parsed(digest_of(ast.dump(tree, annotate_fields=False)), tuple(imports))


def _read_statements(node: ast.AST, imports: list[tuple[int, str]]) -> None:
    """Collect the imports, and drop the docstrings."""
    if isinstance(node, ast.Import):
        imports += [(0, alias.name) for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        prefix = f"{node.module}." if node.module else ""
        imports += [(node.level, prefix + alias.name) for alias in node.names]
    elif isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
        del node.body[0]
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for statement in getattr(node, block, ()):
            _read_statements(statement, imports)


def file_digest(path: str) -> str:
    """Of any file's content. Empty if there is no such file."""
    try:
        if path.endswith(".py"):
            return parse(Path(path).read_bytes(), path).digest
        if not Path(path).is_file():
            return ""
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, UsageError):
        return ""


def is_in_library(path: str | Path) -> bool:
    """Whether a file belongs to Python or to an installed package."""
    path = Path(path)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return installed or path.is_relative_to(_STANDARD_LIBRARY)


def import_roots(top: str) -> list[Path]:
    """The folders from which a new process would import this top-level name."""
    if top in sys.stdlib_module_names or top == "__main__":
        return []
    # Not importlib.util.find_spec, which answers from sys.modules.
    specs = (
        finder.find_spec(top, None) for finder in sys.meta_path if hasattr(finder, "find_spec")
    )
    if (spec := next(filter(None, specs), None)) is None:
        return []
    return [Path(place).parent for place in spec.submodule_search_locations or [spec.origin or ""]]


def library(top: str) -> tuple[str, str] | None:
    """An installed package's name and version. A checkout counts by its source instead."""
    roots = import_roots(top)
    if top == "imbench" or not roots or not is_in_library(roots[0]):
        return None
    name = DISTRIBUTIONS.get(top, top.replace("_", "-"))
    for found in metadata.distributions(name=name, path=[str(roots[0])]):
        return name, found.version
    names = metadata.packages_distributions().get(top)
    return (names[0], metadata.version(names[0])) if names else None


def source_of(path: str) -> str:
    """The source file behind a path that may be compiled bytecode."""
    is_compiled = path.endswith(".pyc") and Path(path).parent.name == "__pycache__"
    return importlib.util.source_from_cache(path) if is_compiled else path
