"""Which arithmetic the workers use. Another BLAS kernel rounds differently, and so breaks ties."""

import os
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import threadpool_info

# OpenBLAS's kernels for x86-64, each with the level of instructions that it needs.
NEEDS = {
    "Prescott": 0,
    "Nehalem": 1,
    "Sandybridge": 2,
    "Haswell": 2,
    "Zen": 2,
    "SkylakeX": 3,
}
PORTABLE_KERNEL = "Haswell"
PORTABLE_NUMBA = "haswell"


@dataclass(frozen=True)
class Processor:
    """``simd`` are the instruction sets that NumPy chooses at run time."""

    architecture: str
    blas: str
    simd: tuple[str, ...]
    numba: str

    @property
    def record(self) -> dict[str, str]:
        """As the manifest has it."""
        return vars(self) | {"simd": " ".join(self.simd)}

    @property
    def environment(self) -> dict[str, str]:
        """The variables that make a new process on this machine compute this way."""
        here, variables = native(), {}
        if self.blas != here.blas:
            variables["OPENBLAS_CORETYPE"] = self.blas
        if unwanted := [name for name in here.simd if name not in self.simd]:
            variables["NPY_DISABLE_CPU_FEATURES"] = " ".join(unwanted)
        if self.numba != here.numba:
            variables |= {"NUMBA_CPU_NAME": self.numba, "NUMBA_CPU_FEATURES": ""}
        return variables


@cache
def native() -> Processor:
    kernels = (
        found.get("architecture") for found in threadpool_info() if found["user_api"] == "blas"
    )
    simd = np.show_config(mode="dicts")["SIMD Extensions"].get("found", ())
    numba = os.environ.get("NUMBA_CPU_NAME", "host")
    return Processor(platform.machine(), next(kernels, None) or "unknown", tuple(simd), numba)


def named(name: str) -> Processor:
    """``native``, or ``avx2``: what every x86-64 processor with AVX2 can do."""
    here = native()
    if name == "native":
        return here
    simd = " ".join(feature for feature in here.simd if not _is_avx512(feature))
    return nearest(here.record | {"blas": PORTABLE_KERNEL, "simd": simd, "numba": PORTABLE_NUMBA})


def nearest(record: Mapping[str, str]) -> Processor:
    """As much of a recorded processor as this machine can be."""
    here = native()
    if record.get("architecture") != here.architecture:
        return here
    level = max([_level(feature) for feature in here.simd], default=0)
    blas = record.get("blas", "")
    can_switch = here.blas != "unknown" and NEEDS.get(blas, level + 1) <= level
    is_portable = record.get("numba") == PORTABLE_NUMBA and level >= NEEDS[PORTABLE_KERNEL]
    recorded = record.get("simd", "").split()
    # NumPy's versions name the sets differently, so they are matched by level.
    highest = max(map(_level, recorded), default=0)
    return Processor(
        here.architecture,
        blas if can_switch else here.blas,
        tuple(name for name in here.simd if name in recorded or _level(name) <= min(highest, 2)),
        PORTABLE_NUMBA if is_portable else here.numba,
    )


def _is_avx512(feature: str) -> bool:
    return feature.startswith("AVX512") or feature == "X86_V4"


def _level(feature: str) -> int:
    return 3 if _is_avx512(feature) else 2 if feature in ("AVX2", "FMA3", "X86_V3") else 1
