"""The version of the code behind a ``_target_``, found without importing it.

Import statements are followed through imbench's and the user's files, which count by content.
An installed library counts by its version number.
"""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

from imbench.runner.errors import UsageError

DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}
# Every cell runs on these, whichever of them its own files name.
ALWAYS_USED = ("numpy", "scipy", "sklearn", "imblearn", "imbench.runner.evaluation")


@dataclass(frozen=True)
class UserModule:
    """A user's source file as it was when the run began."""

    path: str
    source: bytes


@dataclass(frozen=True)
class Code:
    """The user's files behind some targets, and the names that all need from the installation."""

    user_modules: dict[str, UserModule] = field(default_factory=dict)
    installed_names: tuple[str, ...] = ()
    installed_digest: str = ""

    @property
    def digest(self) -> str:
        sources = sorted((name, module.source) for name, module in self.user_modules.items())
        return _digest([self.installed_digest, sources])

    @property
    def libraries(self) -> dict[str, str]:
        return _installed(self.installed_names)[0]

    def is_installed_here(self) -> bool:
        return _installed(self.installed_names)[1] == self.installed_digest


def find_code(targets: Iterable[str], user_folders: tuple[Path, ...] = ()) -> Code:
    user_modules: dict[str, UserModule] = {}
    installed, pending = set(ALWAYS_USED), list(targets)
    while pending:
        name = pending.pop()
        own = [folder for folder in user_folders if _holds(folder, name.partition(".")[0])]
        if not own:
            installed.add(name)
        for module, path in _files_along(name, own[:1]):
            if module not in user_modules:
                user_modules[module] = UserModule(str(path), path.read_bytes())
                pending += _imports(module, path, user_modules[module].source)
    names = tuple(sorted(installed))
    return Code(user_modules, names, _installed(names)[1])


@cache
def _installed(names: tuple[str, ...]) -> tuple[dict[str, str], str]:
    """The libraries that these names lead to, and a digest of them and of the source on the way."""
    libraries: dict[str, str] = {}
    sources, seen, pending = {}, set(), list(names)
    while pending:
        name = pending.pop()
        top = name.partition(".")[0]
        if name in seen or not top.isidentifier():
            continue
        seen.add(name)
        if library := _library(top):
            libraries.update([library])
            continue
        for module, path in _installed_files_along(name):
            sources[module] = _read_once(path)
            pending += [*_imports(module, path, sources[module]), *_lazy_export(name, module, path)]
    return libraries, _digest([sorted(libraries.items()), sorted(sources.items())])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _holds(folder: Path, top: str) -> bool:
    return (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file()


@cache
def _source_roots(top: str) -> list[Path]:
    """The folders in which an importable name lies."""
    if top in sys.stdlib_module_names or top == "__main__":
        return []
    if (spec := importlib.util.find_spec(top)) is None:
        return []
    return [Path(place).parent for place in spec.submodule_search_locations or [spec.origin or ""]]


@cache
def _library(top: str) -> tuple[str, str] | None:
    """An installed package's name and version. One installed as editable is source instead."""
    installed = any(root.name in ("site-packages", "dist-packages") for root in _source_roots(top))
    if top == "imbench" or not installed:
        return None
    try:
        name = DISTRIBUTIONS.get(top, top.replace("_", "-"))
        return name, metadata.version(name)
    except metadata.PackageNotFoundError:
        names = metadata.packages_distributions().get(top)
        return (names[0], metadata.version(names[0])) if names else None


@cache
def _installed_files_along(name: str) -> list[tuple[str, Path]]:
    return list(_files_along(name, _source_roots(name.partition(".")[0])))


def _files_along(name: str, roots: list[Path]) -> Iterator[tuple[str, Path]]:
    """The files that run when a dotted name is imported."""
    parts = name.split(".")
    for root in roots:
        for length in range(1, len(parts) + 1):
            stem = root.joinpath(*parts[:length])
            for path in (stem / "__init__.py", stem.parent / f"{stem.name}.py"):
                if path.is_file():
                    yield ".".join(parts[:length]), path


@cache
def _read_once(path: Path) -> bytes:
    return path.read_bytes()


@cache
def _imports(module: str, path: Path, source: bytes) -> list[str]:
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise UsageError(f"{path}, line {error.lineno}: {error.msg}") from error
    package = module.split(".") if path.stem == "__init__" else module.split(".")[:-1]
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            names += [".".join(filter(None, [*base, node.module, a.name])) for a in node.names]
    return names


def _lazy_export(name: str, module: str, path: Path) -> list[str]:
    """Where a package's ``__init__.pyi`` says that the name is defined."""
    stub = path.with_suffix(".pyi")
    if path.stem != "__init__" or name == module or not stub.is_file():
        return []
    wanted = name.removeprefix(f"{module}.").partition(".")[0]
    exports = _imports(module, stub, _read_once(stub))
    return [export for export in exports if export.endswith(f".{wanted}")]
