"""The code behind an estimator, as the finder describes it."""

from dataclasses import dataclass, field
from functools import cached_property

from imbench.runner.estimators import sources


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
        own = {
            name: sources.parse(m.source, m.path).digest for name, m in self.user_modules.items()
        }
        return sources.digest(self.installed_digest, sorted(own.items()))
