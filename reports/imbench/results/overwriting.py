"""Guards against overwriting a result folder: another run's, or the user's earlier work."""

import contextlib
import itertools
import os
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from filelock import FileLock, Timeout

from imbench.datasets.wording import listing
from imbench.results.canonical import canonical
from imbench.results.config import Config
from imbench.results.errors import ResultError
from imbench.results.folder import part_names, read_manifest
from imbench.results.ledger import EXTRAS, LEDGER, SUBFOLDERS, TOP_FILES, Ledger

LOCK = ".imbench-lock"


@contextlib.contextmanager
def locked(out: Path) -> Iterator[None]:
    """Hold the folder, or refuse at once. One that was made here and stays empty is removed."""
    existing = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise ResultError(f"{existing} is not a folder. Choose another result folder.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise ResultError(f"{existing} is not writable. Choose another result folder.")
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ResultError(
            f"Another imbench is writing {out}. Wait for it, or choose another result folder."
        ) from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            (out / LOCK).unlink()
        lock.release()
        if existing != out:
            with contextlib.suppress(OSError):
                out.rmdir()


def check_files(out: Path, extras: Sequence[str] = (), overwrite: bool = False) -> None:
    """Refuse, before the work is done, to replace others' files or edited ones."""
    ledger = Ledger(out, overwrite)
    ledger.refuse_foreign([*TOP_FILES, *extras, *ledger.files["report"]])


def set_aside(out: Path) -> Path:
    """Move imbench's files, and its parts, to a numbered folder beside this one."""
    numbered = (out.with_name(f"{out.name}_{number}") for number in itertools.count(1))
    aside = next(path for path in numbered if not os.path.lexists(path))
    aside.mkdir()
    for name in (*part_names(read_manifest(out)), LEDGER, *TOP_FILES, *EXTRAS, *SUBFOLDERS):
        if os.path.lexists(out / name):
            (out / name).rename(aside / name)
    return aside


def what_is_lost(out: Path, new: Config, replaced: Set[str]) -> str:
    """In words, what the folder holds that a run of this config would not. Empty if nothing.

    A named experiment may lose entries from a list that the user did not replace: they were only
    appended, or have been taken out of its file. Its focus is never one of those.
    """
    try:
        old = read_manifest(out).config
    except ResultError:
        return ""
    if old.name != new.name:
        return f"the experiment {old.name}"
    # An earlier format could encode many categories in one way only.
    ours, theirs = (c.protocol.model_dump(exclude={"many_categories"}) for c in (old, new))
    if canonical(ours) != canonical(theirs):
        return "a run under another protocol"
    for axis in ("datasets", "methods", "classifiers"):
        before, now = getattr(old, axis), getattr(new, axis)
        lost = [
            entry.label
            for name, entry in before.items()
            if name not in now or (axis == "datasets" and entry.label != now[name].label)
        ]
        loses_focus = old.focus in before and old.focus not in now
        if lost and (axis in replaced or axis == "datasets" or loses_focus):
            return f"results for {listing(lost)}"
    seeds = [seed for seed in old.seeds if seed not in new.seeds]
    return f"results for the seeds {listing(seeds)}" if seeds else ""
