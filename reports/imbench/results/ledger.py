"""The list of files that imbench wrote in a folder, and the only code that replaces or deletes one.

Files come in two groups, ``results`` and ``report``, and each group is replaced as a whole.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

import psutil

from imbench.results.errors import ResultError

Group = Literal["results", "report"]

LEDGER = "imbench-files.json"
COMPRESSED_SCORES = "scores.csv.gz"
TOP_FILES = (
    "manifest.json",
    "scores.csv",
    COMPRESSED_SCORES,
    "curves.csv",
    "predictions.parquet",
    "report.html",
)
PIPELINE, MODEL = "pipeline.py", "model.skops"
EXTRAS = (PIPELINE, MODEL)
SUBFOLDERS = ("tables", "figures", "exhibits")
PLAIN_NAME = re.compile(r"\w[\w.-]*")
_STAGED = re.compile(r"\..+\.(\d+)\.imbench-tmp")


def checksum(content: bytes) -> str:
    """A digest that survives git's conversion of line ends."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:20]


def checksum_of(path: Path) -> str | None:
    return checksum(path.read_bytes()) if path.is_file() else None


def is_result_file(name: str) -> bool:
    """Whether imbench could have written this name. Names in a copied folder are not trusted."""
    subfolder, _, file = name.partition("/")
    in_subfolder = subfolder in SUBFOLDERS and bool(PLAIN_NAME.fullmatch(file))
    return in_subfolder or name in (*TOP_FILES, *EXTRAS)


class Ledger:
    """What imbench wrote in one folder. A checksum of None marks a replacement under way.

    A file that was edited since is replaced only with ``overwrite``.
    """

    def __init__(self, folder: Path, overwrite: bool = False) -> None:
        self.folder, self.overwrite = folder, overwrite
        stored = _json_object(folder / LEDGER)
        # The manifest vouches for the results, in a folder that was copied without its ledger.
        vouched = _entries(_json_object(folder / "manifest.json").get("checksums"))
        if vouched:
            vouched["manifest.json"] = ""
        self.files = {
            "results": vouched | _entries(stored.get("results")),
            "report": _entries(stored.get("report")),
        }
        self.drawn_from = stored.get("drawn_from")

    def is_unfinished(self, group: Group) -> bool:
        return None in self.files[group].values()

    def is_intact(self, group: Group) -> bool:
        return not self.is_unfinished(group) and all(
            checksum_of(self.folder / name) == digest for name, digest in self.files[group].items()
        )

    def refuse_foreign(self, names: Iterable[str]) -> None:
        """Raise if writing these files would overwrite someone else's, or leave the folder."""
        own = self.files["results"] | self.files["report"]
        for name in names:
            path = self.folder / name
            if "/" in name and os.path.lexists(path.parent) and not _is_real_folder(path.parent):
                raise ResultError(
                    f"{path.parent} is a file or a link, where imbench needs a folder. "
                    "Move it, or choose another result folder."
                )
            if os.path.lexists(path) and name not in own:
                raise ResultError(
                    f"{path} was not written by imbench and would be overwritten. "
                    "Move it, or choose another result folder."
                )
            if own.get(name) and not self.overwrite and checksum_of(path) not in (None, own[name]):
                raise ResultError(
                    f"{path} was edited since imbench wrote it. Move it, or ask for it to be "
                    "replaced: overwrite=true in a run, and --overwrite in other commands."
                )

    def replace(
        self, group: Group, contents: Mapping[str, bytes], drawn_from: str | None = None
    ) -> None:
        """Make these the group's files. A full disk leaves the earlier ones as they were."""
        earlier = self.files[group]
        digests: dict[str, str | None] = {name: checksum(data) for name, data in contents.items()}
        changed = [name for name in contents if checksum_of(self.folder / name) != digests[name]]
        self.refuse_foreign(changed)
        try:
            staged = {name: self._stage(name, contents[name]) for name in changed}
            if staged:
                self.files[group] = earlier | dict.fromkeys(staged)
                self._save()
                if group == "results":
                    self._discard_report()
            for name, path in staged.items():
                path.replace(self.folder / name)
            for name in earlier.keys() - contents.keys():
                self._delete_unless_edited(name, earlier[name])
            self.files[group] = digests
            self.drawn_from = drawn_from or self.drawn_from
            self._save()
        except OSError as error:
            raise ResultError(f"Cannot write to {self.folder}: {error.strerror}.") from error
        finally:
            self._delete_staged()

    def _discard_report(self) -> None:
        """Old tables must not lie beside new scores. They stay listed, to be drawn again."""
        for name, digest in self.files["report"].items():
            self._delete_unless_edited(name, digest)

    def _stage(self, name: str, content: bytes) -> Path:
        target = self.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        path = target.with_name(f".{target.name}.{os.getpid()}.imbench-tmp")
        path.unlink(missing_ok=True)
        path.write_bytes(content)
        return path

    def _save(self) -> None:
        text = json.dumps({**self.files, "drawn_from": self.drawn_from}, indent=1, sort_keys=True)
        self._stage(LEDGER, f"{text}\n".encode()).replace(self.folder / LEDGER)

    def _delete_unless_edited(self, name: str, digest: str | None) -> None:
        path = self.folder / name
        inside = "/" not in name or _is_real_folder(path.parent)
        if inside and path.is_file() and digest in (None, checksum_of(path)):
            path.unlink()

    def _delete_staged(self) -> None:
        """Clear up after this process and after killed ones."""
        subfolders = filter(_is_real_folder, (self.folder / name for name in SUBFOLDERS))
        for folder in (self.folder, *subfolders):
            for path in folder.glob(".*.imbench-tmp"):
                writer = _STAGED.fullmatch(path.name)
                if writer and (
                    int(writer[1]) == os.getpid() or not psutil.pid_exists(int(writer[1]))
                ):
                    path.unlink(missing_ok=True)


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _json_object(path: Path) -> dict:
    """Empty where the file is absent or damaged: imbench then claims nothing as its own."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def _entries(stored: object) -> dict[str, str | None]:
    if not isinstance(stored, dict):
        return {}
    return {name: digest for name, digest in stored.items() if is_result_file(name)}
