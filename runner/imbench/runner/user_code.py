"""Import a user's classes from the source that was hashed, here or on another machine."""

import importlib.util
import sys
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from imbench.runner.code_version import UserModule
from imbench.runner.errors import UsageError


class _Importer(SourceLoader):
    def __init__(self) -> None:
        self.modules: dict[str, UserModule] = {}

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if fullname not in self.modules:
            return None
        return importlib.util.spec_from_loader(fullname, self)

    def get_filename(self, fullname: str) -> str:
        return self.modules[fullname].path

    def get_data(self, path: str) -> bytes:
        return next(module.source for module in self.modules.values() if module.path == path)


_importer = _Importer()


def install(modules: dict[str, UserModule]) -> None:
    if all(_importer.modules.get(name) == module for name, module in modules.items()):
        return
    for name, module in modules.items():
        if "." not in name:
            _refuse_shadowing(name, Path(module.path))
    for name in modules:
        sys.modules.pop(name, None)
    _importer.modules |= modules
    if _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)


def _refuse_shadowing(name: str, path: Path) -> None:
    other = PathFinder.find_spec(name)
    if name in sys.stdlib_module_names or (other and "-packages" in (other.origin or "")):
        raise UsageError(f"{path.name} has the name of an installed module. Rename the file.")
