"""The code behind some dotted names, found without importing it.

Import statements are followed through imbench's and the user's files, which count by their syntax
trees. An installed library counts by its version. What only shows when the code runs, such as an
import through ``importlib``, is recorded by the scope that it runs in.
"""

import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from imbench.runner.blueprints.code import Code, UserModule, digest_of, import_roots, library, parse
from imbench.runner.errors import UsageError

# Every cell runs on these, whichever of them its own files name.
ALWAYS_USED = ("numpy", "scipy", "sklearn", "imblearn", "imbench.runner.evaluation.evaluator")


class CodeFinder:
    """Reads each file once, so a run has one of its own and sees the edits made before it."""

    def __init__(self) -> None:
        self._roots = cache(lambda top: tuple(import_roots(top)))
        self._library = cache(library)
        self._read = cache(Path.read_bytes)
        self._is_file = cache(Path.is_file)
        self._along = cache(self._files_along)
        self._imported = cache(self._imports)
        self._exported = cache(self._lazy_export)

    def find(
        self, names: Iterable[str], folders: tuple[Path, ...] = (), is_foreign: bool = False
    ) -> Code:
        user_modules: dict[str, UserModule] = {}
        installed, pending = set(), list(names)
        while pending:
            name = pending.pop()
            top = name.partition(".")[0]
            own = [folder for folder in folders if self._holds(folder, top)]
            if not own:
                installed.add(name)
            for module, path in self._along(name, tuple(own[:1])):
                if module not in user_modules:
                    user_modules[module] = UserModule(str(path), self._read(path))
                    pending += self._imported(module, path)
        files, libraries, missing = self._follow(installed)
        places = [*folders, *sys.path]
        return Code(
            user_modules,
            tuple(map(str, folders)),
            tuple(sorted(installed)),
            digest_of(sorted(libraries.items()), sorted(files.items())),
            libraries,
            tuple(sorted(missing)),
            is_foreign
            or bool(user_modules)
            or any(not name.startswith("imbench.") for name in files),
            digest_of(places),
        )

    def is_installed(self, code: Code) -> bool:
        """Whether this machine has the same libraries, and the same imbench."""
        return self.find(code.names).installed_digest == code.installed_digest

    def _follow(self, names: set[str]) -> tuple[dict[str, str], dict[str, str], set[str]]:
        """The source files' digests, the libraries' versions, and what is not installed."""
        files: dict[str, str] = {}
        libraries, missing, seen, pending = {}, set(), set(), list(names)
        while pending:
            name = pending.pop()
            top = name.partition(".")[0]
            if name in seen or not top.isidentifier() or top in sys.stdlib_module_names:
                continue
            seen.add(name)
            if installed := self._library(top):
                libraries[installed[0]] = installed[1]
                continue
            if not self._roots(top):
                missing.add(top)
            for module, path in self._along(name, self._roots(top)):
                pending += self._exported(name, module, path)
                if module not in files:
                    files[module] = parse(self._read(path), str(path)).digest
                    pending += self._imported(module, path)
        return files, libraries, missing

    def _holds(self, folder: Path, top: str) -> bool:
        is_package = self._is_file(folder / top / "__init__.py")
        if not (is_package or self._is_file(folder / f"{top}.py")):
            # A plain folder of modules gives way to anything that is installed.
            is_taken = top in sys.stdlib_module_names or self._roots(top)
            return top.isidentifier() and (folder / top).is_dir() and not is_taken
        if top in sys.stdlib_module_names or top == "imbench" or self._library(top):
            raise UsageError(f"{top}.py has the name of an installed module. Rename the file.")
        return True

    def _files_along(self, name: str, roots: tuple[Path, ...]) -> list[tuple[str, Path]]:
        """The files that run when a dotted name is imported."""
        package = name.rpartition(".")[0]
        stems = [root.joinpath(*name.split(".")) for root in roots]
        paths = (Path(f"{stem}{end}") for stem in stems for end in ("/__init__.py", ".py"))
        path = next(filter(self._is_file, paths), None)
        return [
            *(self._along(package, roots) if package else ()),
            *([(name, path)] if path else ()),
        ]

    def _imports(self, module: str, path: Path) -> list[str]:
        package = module.split(".") if path.stem == "__init__" else module.split(".")[:-1]
        return [
            ".".join([*(package[: len(package) + 1 - level] if level else ()), name])
            for level, name in parse(self._read(path), str(path)).imports
        ]

    def _lazy_export(self, name: str, module: str, path: Path) -> list[str]:
        """Where a package's ``__init__.pyi`` says that the name is defined."""
        stub = path.with_suffix(".pyi")
        if path.stem != "__init__" or name == module or not self._is_file(stub):
            return []
        wanted = name.removeprefix(f"{module}.").partition(".")[0]
        return [export for export in self._imported(module, stub) if export.endswith(f".{wanted}")]
