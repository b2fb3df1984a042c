"""Run a user's code with modules of its own, and record the files that it really uses.

Two folders may each hold a ``utils.py``. So the modules that one estimator imports, and what it
adds to ``sys.path``, are visible only while that estimator's scope is active.
"""

import builtins
import contextlib
import importlib.util
import os
import sys
import threading
from collections.abc import Container, Iterator, Mapping
from functools import cache
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from imbench.runner.blueprints.code import (
    Code,
    UserModule,
    file_digest,
    is_in_library,
    library,
    source_of,
)

# What a cell's result depends on beyond its key: "file:PATH" and "library:NAME" with their
# states, and "place:DIGEST" for the folders in which those files were looked for.
Used = dict[str, str]
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/", "/lib/")

_active: "Scope | None" = None
_scopes: dict[tuple[str, str], "Scope"] = {}
# A library or a compiled module is imported once per process, so from then on it counts for every
# scope.
_libraries: Used = {}
_reading = threading.local()


class Scope:
    """The modules of one piece of foreign code, and the import finder for them."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.files: Used = {}
        self._modules: dict[str, ModuleType] = {}
        self._hidden: dict[str, ModuleType] = {}
        self._before: set[str] = set()
        self._outer_path: list[str] = []
        self._path = [*sys.path, *code.folders]
        self._writes_bytecode = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if module := self.code.user_modules.get(name):
            return importlib.util.spec_from_loader(name, _Loader(self, module))
        if any(other.startswith(f"{name}.") for other in self.code.user_modules):
            on_disk = PathFinder.find_spec(name, path)
            return on_disk or ModuleSpec(name, None, is_package=True)
        if name.partition(".")[0] == "imbench":
            return None
        found = PathFinder.find_spec(name, path)
        if found is None or found.origin is None:
            return None
        if is_in_library(found.origin):
            if "." not in name and name not in sys.stdlib_module_names:
                _libraries[f"library:{name}"] = ""
            return None
        if not found.origin.endswith(".py"):
            _libraries[f"file:{found.origin}"] = ""
            return None
        # From the source: cached bytecode misses an edit made within the same second.
        module = UserModule(found.origin, Path(found.origin).read_bytes())
        return importlib.util.spec_from_loader(name, _Loader(self, module))

    def record(self, path: str) -> None:
        path = source_of(path)
        if f"file:{path}" not in self.files and not _is_covered_by_versions(path):
            self.files[f"file:{path}"] = file_digest(path)

    def show(self) -> None:
        ours = self.code.user_modules.keys() | self._modules.keys()
        self._hidden = {name: sys.modules.pop(name) for name in ours & sys.modules.keys()}
        self._before = set(sys.modules)
        sys.modules.update(self._modules)
        self._outer_path, sys.path = sys.path, self._path
        self._writes_bytecode, sys.dont_write_bytecode = not sys.dont_write_bytecode, True
        sys.meta_path.insert(0, self)

    def hide(self) -> None:
        sys.meta_path.remove(self)
        sys.dont_write_bytecode = not self._writes_bytecode
        self._path, sys.path = sys.path, self._outer_path
        new = sys.modules.keys() - self._before
        self._modules = {name: sys.modules.pop(name) for name in new if _is_users(name)}
        sys.modules.update(self._hidden)


class _Loader(SourceLoader):
    def __init__(self, scope: Scope, module: UserModule) -> None:
        self.scope, self.module = scope, module

    def get_filename(self, fullname: str) -> str:
        return self.module.path

    def get_data(self, path: str) -> bytes:
        return self.module.source if path == self.module.path else Path(path).read_bytes()

    def exec_module(self, module: ModuleType) -> None:
        # An import inside a function finds this scope's modules, whoever calls that function.
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        super().exec_module(module)

    def _import(self, *arguments: Any, **keywords: Any) -> ModuleType:
        with _switched_to(self.scope):
            return builtins.__import__(*arguments, **keywords)


def running(code: Code) -> contextlib.AbstractContextManager[None]:
    """The context in which to import and call this code."""
    if not code.is_foreign:
        return contextlib.nullcontext()
    _watch_files()
    if (key := (code.digest, code.place)) not in _scopes:
        outer = _active
        _switch(None)
        _scopes[key] = Scope(code)
        _switch(outer)
    return _switched_to(_scopes[key])


def forget_scopes() -> None:
    """Make the next run import users' files again."""
    _scopes.clear()


def used_by(code: Code) -> Used:
    """What this code has used so far that its digest does not cover."""
    if (scope := _scopes.get((code.digest, code.place))) is None:
        return {}
    for name in [name for name, version in _libraries.items() if not version]:
        _libraries[name] = _state(name)
    return scope.files | _libraries | ({f"place:{code.place}": ""} if scope.files else {})


class Freshness:
    """Tells whether what a stored cell used is still the same."""

    def __init__(self, places: Container[str]) -> None:
        self._places, self._state = places, cache(_state)

    def __call__(self, used: Mapping[str, str]) -> bool:
        return all(
            name.removeprefix("place:") in self._places
            if name.startswith("place:")
            else self._state(name) == state
            for name, state in used.items()
        )


def _state(name: str) -> str:
    kind, _, what = name.partition(":")
    return file_digest(what) if kind == "file" else str(library(what))


@contextlib.contextmanager
def _switched_to(scope: Scope) -> Iterator[None]:
    outer = _active
    _switch(scope)
    try:
        yield
    finally:
        _switch(outer)


def _switch(scope: Scope | None) -> None:
    global _active
    if scope is not _active:
        if _active:
            _active.hide()
        _active = scope
        if scope:
            scope.show()


@cache
def _watch_files() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or _active is None or getattr(_reading, "now", False):
        return
    path, _, flags = arguments
    if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_CREAT):
        _reading.now = True  # taking a file's digest opens it again
        try:
            _active.record(os.fsdecode(path))
        finally:
            _reading.now = False


def _is_covered_by_versions(path: str) -> bool:
    is_system = path.startswith(_SYSTEM_FOLDERS) and not path.endswith(".py")
    is_ours = any(Path(path).is_relative_to(root) for root in sys.modules["imbench"].__path__)
    return is_system or is_ours or is_in_library(path) or path.endswith((".nbi", ".nbc"))


def _is_users(name: str) -> bool:
    """Compiled modules cannot be imported twice, and libraries are everyone's."""
    found = getattr(sys.modules[name], "__dict__", {})
    if name.partition(".")[0] == "imbench":
        return False
    if file := found.get("__file__"):
        return file.endswith(".py") and not is_in_library(file)
    spec = found.get("__spec__")
    if spec is None or spec.origin or "__path__" not in found:
        return False
    return not any(map(is_in_library, _folders_of(spec)))


def _folders_of(spec: ModuleSpec) -> list[str]:
    try:
        return list(spec.submodule_search_locations or ())
    except KeyError:  # its parent package is already put away
        return []
