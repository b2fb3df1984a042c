"""How to run: the settings that never change a score, and so stay out of keys and manifests."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import joblib

from imbench.runner.errors import UsageError
from imbench.runner.schema import check_number


@dataclass(frozen=True)
class Settings:
    out: Path
    cache: Path | None
    n_jobs: int
    timeout: float | None
    memory_gb: float | None
    cluster: str | None

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        n_jobs = config["n_jobs"]
        if type(n_jobs) is not int or n_jobs == 0:
            raise UsageError(f"n_jobs must be a count, or -1 for all cores, not {n_jobs!r}.")
        for limit in ("timeout", "memory_gb"):
            if config[limit] is not None:
                check_number(limit, config[limit], above=0)
        return cls(
            out=Path(config["out"] or f"results/{config['name']}").expanduser(),
            cache=Path(config["cache"]).expanduser() if config["cache"] else None,
            n_jobs=n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1),
            timeout=config["timeout"],
            memory_gb=config["memory_gb"],
            cluster=config["cluster"],
        )


SETTING_NAMES = tuple(field.name for field in fields(Settings))
