"""How to run, as opposed to what to compute."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt, field_validator

from imbench.datasets.validation import Model

Limit = Annotated[float, Field(gt=0, strict=True)] | None


class Settings(Model):
    """``out`` is None where nothing is written. The manual explains each setting.

    ``keep_earlier`` moves another run's results out of ``out``, for the folder that runs without a
    name share.
    """

    out: Path | None = None
    overwrite: bool = False
    keep_earlier: bool = False
    predictions: bool = True
    compress: bool = False
    cache: Path | None = None
    reuse: list[str] = []
    n_jobs: StrictInt = -1
    timeout: Limit = 600
    memory_gb: Limit = None
    cluster: str | None = None
    shortcuts: bool = True
    processor: Literal["native", "avx2"] = "native"

    @field_validator("out", "cache", mode="before")
    @classmethod
    def _expand_home(cls, path: Any) -> Any:
        return Path(path).expanduser() if path else None

    @field_validator("reuse", mode="before")
    @classmethod
    def _as_list(cls, folders: Any) -> Any:
        return [folders] if isinstance(folders, str) else folders or []

    @field_validator("n_jobs")
    @classmethod
    def _not_zero(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("must be a count, or -1 for all cores, not 0")
        return n_jobs

    @property
    def workers(self) -> int:
        import joblib

        return self.n_jobs if self.n_jobs > 0 else max(joblib.cpu_count() + 1 + self.n_jobs, 1)


SETTING_NAMES = tuple(name for name in Settings.model_fields if name != "keep_earlier")
