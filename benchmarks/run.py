"""Time imbench beside its peers: python benchmarks/run.py [PART OF A CASE'S NAME ...]

Each case runs in a process of its own, with one thread per process, so that its memory is its own.
"""

import contextlib
import dataclasses
import importlib
import json
import os
import platform
import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil
from measure import Comparison

from imbench.runner.backends.launching import ONE_THREAD

HERE = Path(__file__).parent
COLUMNS = (
    "work",
    "ours",
    "beside",
    "theirs",
    "ours / theirs",
    "limit",
    "peak GB",
    "check",
    "within",
)


def cases() -> list[str]:
    modules = [path.stem for path in sorted(HERE.glob("*.py")) if "\nCASES" in path.read_text()]
    return [
        f"{module}.{case.__name__}"
        for module in modules
        for case in importlib.import_module(module).CASES
    ]


def run_case(name: str) -> tuple[list[Comparison], float]:
    """The case's comparisons, and the peak memory of its processes together."""
    command = [sys.executable, __file__, "--case", name]
    process = psutil.Popen(command, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.25)  # a closer watch would take time from the workers
    if process.returncode:
        sys.exit(f"{name} failed.")
    found, own_peak = json.loads(process.stdout.read().splitlines()[-1])
    return [Comparison(**fields) for fields in found], max(peak, own_peak) / 1e9


def row(found: Comparison, peak_gb: float) -> tuple[list[str], bool]:
    measured = found.seconds / (found.peer_seconds or 1)
    met = found.agrees and measured <= (found.at_most or measured)
    met = met and peak_gb <= (found.memory_limit_gb or peak_gb)
    targets = [
        found.at_most and f"≤ {found.at_most:g}{'' if found.peer_seconds else ' s'}",
        found.memory_limit_gb and f"< {found.memory_limit_gb:g} GB",
    ]
    target = ", ".join(filter(None, targets))
    cells = [found.work, f"{found.seconds:.3g} s", found.peer]
    cells += [f"{found.peer_seconds:.3g} s", f"{measured:.3g}"] if found.peer_seconds else ["", ""]
    check = found.check if found.agrees else f"**failed:** {found.check}"
    return [
        *cells,
        target,
        f"{peak_gb:.1f}",
        check,
        ("yes" if target else "") if met else "**no**",
    ], met


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--case"]:
        module, _, case = arguments[1].partition(".")
        found = getattr(importlib.import_module(module), case)()
        listed = [found] if isinstance(found, Comparison) else list(found)
        unit = 1 if sys.platform == "darwin" else 1024
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
        print("\n" + json.dumps([list(map(dataclasses.asdict, listed)), peak], default=bool))
        return 0
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|", flush=True)
    missed = 0
    for name in cases():
        if not arguments or any(part in name for part in arguments):
            comparisons, peak_gb = run_case(name)
            for found in comparisons:
                cells, met = row(found, peak_gb)
                missed += not met
                print(f"| {' | '.join(cells)} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
