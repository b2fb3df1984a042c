"""Turn Python objects into specs, so that an object means what the same class means in YAML.

What a spec can describe becomes one, and can later be rebuilt from a manifest. Anything else, such
as a class from a notebook cell, is pickled by value and stands in the spec by its digest.
"""

import contextlib
import dis
import hashlib
import inspect
import io
import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
from sklearn.base import clone

from imbench.runner.blueprints.code import import_roots
from imbench.runner.blueprints.specs import OBJECT, TARGET, TUPLE, UNIDENTIFIED, Spec
from imbench.runner.errors import UsageError, describe

# They differ between two definitions of one class, and never change what it does.
_INCIDENTAL = {
    "__doc__",
    "__dict__",
    "__weakref__",
    "__slotnames__",
    "__firstlineno__",
    "_abc_impl",
}


@dataclass
class ObjectTable:
    """The pickles of a run's objects, and the importable names that each refers to."""

    pickles: dict[str, bytes] = field(default_factory=dict)
    names: dict[str, set[str]] = field(default_factory=dict)

    def describe(self, value: Any) -> Any:
        """A config value from which ``build`` makes an equal object."""
        if type(value).__module__ == "numpy" and isinstance(value, np.generic):
            value = value.item()
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is list:
            return [self.describe(item) for item in value]
        if type(value) is tuple:
            return {TUPLE: self.describe(list(value))}
        if type(value) is dict and all(map(_survives_json, value)):
            return {key: self.describe(item) for key, item in value.items()}
        if hasattr(value, "get_params") and not inspect.isclass(value):
            with contextlib.suppress(Exception):  # then it runs as it is
                value = clone(value)
        if (arguments := _constructor_arguments(value)) is None:
            return self.store(value)
        return {TARGET: public_name(type(value)), **self.describe(arguments)}

    def store(self, value: Any) -> Spec:
        name = getattr(value, "__name__", type(value).__name__)
        prints = _Fingerprint()
        try:
            prints.dump(value)
            key = hashlib.sha256(prints.file.getvalue()).hexdigest()[:32]
        except Exception:
            key = UNIDENTIFIED + uuid.uuid4().hex
        try:
            with _by_value(prints.unimportable):
                self.pickles[key] = cloudpickle.dumps(value)
        except Exception as error:
            raise UsageError(
                f"{name} cannot be sent to a worker process: {describe(error)}. "
                "Open files, locks and connections inside fit, not before."
            ) from error
        self.names[key] = prints.names
        return {OBJECT: key, "_name_": name}


def _survives_json(key: object) -> bool:
    return type(key) is int or (type(key) is str and key.isidentifier() and key[0] != "_")


def _constructor_arguments(value: Any) -> dict[str, Any] | None:
    """Those that differ from the defaults, if the class and they say all about the object."""
    kind = type(value)
    if not hasattr(value, "__dict__") or callable(value) or not _is_importable(kind):
        return None
    try:
        accepted = inspect.signature(kind).parameters
        if hasattr(value, "get_params"):
            arguments = value.get_params(deep=False)
        else:
            arguments = {name: getattr(value, name) for name in accepted}
        state, again = vars(value), vars(kind(**arguments))
        if state.keys() != again.keys() or not all(_is_same(state[k], again[k]) for k in state):
            return None
    except Exception:
        return None
    defaults = {name: parameter.default for name, parameter in accepted.items()}
    return {
        name: given
        for name, given in arguments.items()
        # A seed is left open only by None, whatever the default.
        if (given is not None if name == "random_state" else not _is_default(given, defaults, name))
    }


def _is_default(value: Any, defaults: dict[str, Any], name: str) -> bool:
    return name in defaults and _is_same(value, defaults[name])


def _is_same(first: Any, second: Any) -> bool:
    return first is second or (type(first) is type(second) and (first == second) is True)


def public_name(kind: Any) -> str:
    """The shortest name, such as sklearn.svm.SVC, which outlasts a library's inner moves."""
    parts = kind.__module__.split(".")
    modules = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
    home = next(m for m in modules if getattr(sys.modules.get(m), kind.__name__, None) is kind)
    return f"{home}.{kind.__name__}"


def _is_importable(thing: Any) -> bool:
    """Whether another process would find this very class or function under its name."""
    module = sys.modules.get(thing.__module__)
    return getattr(module, thing.__qualname__, None) is thing and _is_findable(thing.__module__)


def _is_findable(module: str) -> bool:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return True
    file, roots = getattr(sys.modules.get(top), "__file__", None), import_roots(top)
    return any(file is None or file.startswith(str(root)) for root in roots)


@contextlib.contextmanager
def _by_value(names: set[str]) -> Iterator[None]:
    modules = [sys.modules[name] for name in names - {"__main__"} if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class _Fingerprint(cloudpickle.Pickler):
    """Writes all that a pickle by value holds, less what differs from one session to the next.

    That is file names, line numbers, and the random identifier that cloudpickle gives a class.
    """

    def __init__(self) -> None:
        self.file = io.BytesIO()
        self.names: set[str] = set()
        self.unimportable: set[str] = set()
        super().__init__(self.file)

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):
            imports = (i.argval for i in dis.get_instructions(obj) if i.opname == "IMPORT_NAME")
            self.names.update(imports)
            shape = obj.co_argcount, obj.co_kwonlyargcount, obj.co_flags, obj.co_exceptiontable
            names = obj.co_names, obj.co_varnames, obj.co_freevars
            return _as_list(obj.co_code, obj.co_consts, names, shape)
        if isinstance(obj, ModuleType):
            if _is_findable(obj.__name__):
                self.names.add(obj.__name__)
                return _as_list(obj.__name__)
            self.unimportable.add(obj.__name__)
            return _as_list({k: v for k, v in vars(obj).items() if not k.startswith("__")})
        if not isinstance(obj, type | FunctionType):
            return NotImplemented
        if _is_importable(obj) or obj.__module__ == "builtins":
            self.names.add(f"{obj.__module__}.{obj.__qualname__}")
            return super().reducer_override(obj)
        if not _is_findable(obj.__module__ or "__main__"):
            self.unimportable.add(obj.__module__ or "__main__")
        if isinstance(obj, type):
            members = sorted(item for item in vars(obj).items() if item[0] not in _INCIDENTAL)
            return _as_list(obj.__name__, type(obj), obj.__bases__, members)
        used = [(n, obj.__globals__[n]) for n in _names_in(obj.__code__) if n in obj.__globals__]
        cells = [cell.cell_contents for cell in obj.__closure__ or ()]
        return _as_list(obj.__code__, obj.__defaults__, obj.__kwdefaults__, cells, used, vars(obj))


def _as_list(*items: Any) -> tuple[Any, ...]:
    # As a list's items, not a constructor's arguments, they may refer back to their owner.
    return list, (), None, iter(items)


def _names_in(code: CodeType) -> Iterator[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    yield from (i.argval for i in dis.get_instructions(code) if i.opname in loads)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
