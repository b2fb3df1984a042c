"""Config entries for a file or a folder of files. Quick to import: no pandas here."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from imbench.datasets.description import DatasetEntry
from imbench.datasets.errors import DataError

_DATA_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".arff", ".parquet", ".pq", ".dta"),
    *(
        ".xlsx",
        ".xlsm",
        ".xlsb",
        ".xls",
        ".ods",
        ".jsonl",
        ".ndjson",
        ".libsvm",
        ".svm",
        ".svmlight",
    ),
}
_ARCHIVE_SUFFIXES = {".gz", ".zip", ".bz2", ".xz"}
_NOT_DATA = re.compile(r"[.~].*|(readme|licen[cs]e|requirements)(\..*)?|.*[-_.]names\.txt", re.I)
_PARTITION_NAMES = [
    re.compile(rf"(?P<name>.+)-{middle}(?P<part>tra|tst)(?P<suffix>\.\w+)", re.I)
    for middle in (
        r"(?P<scheme>\d+x\d+)-(?P<fold>\d+(?:-\d+)?)",
        r"(?P<scheme>\d+(?:-?dobscv)?|dobscv-?\d*)-(?P<fold>\d+)",
    )
]


class _Partition(NamedTuple):
    """The parts of a file name such as ``ecoli1-5-2tra.dat``."""

    name: str
    scheme: str
    fold: tuple[int, ...]
    is_test: bool


def entries_for_path(path: str | os.PathLike[str]) -> dict[str, DatasetEntry]:
    """Describe a file, or every data file in a folder.

    KEEL's partitions (``name-5-1tra.dat``, ``name-5-1tst.dat``, ...) become one entry, which
    replaces the whole file ``name.dat``. Subfolders are searched for KEEL's files only.

    Parameters
    ----------
    path : path
        A file or a folder.

    Returns
    -------
    dict of str to DatasetEntry
        The entries, each named by its file's stem.
    """
    path = Path(path).expanduser()
    if os.path.isfile(path):  # noqa: PTH113 (Path's tests raise on a name that is too long)
        return {_stem(path): DatasetEntry(file=str(path))}
    if not os.path.isdir(path):  # noqa: PTH112
        raise DataError(f"there is no file or folder {path}; check the path")
    files = _data_files(path)
    if not files:
        raise DataError(f"{path} holds no data file, such as a .csv, .arff or .dat; name the file")
    first_parts: dict[tuple[Path, str, str], Path] = {}
    for file in files:
        if (part := _as_partition(file)) and (file.parent, *part[:2]) not in first_parts:
            first_parts[file.parent, part.name, part.scheme] = partition_files(file)[0][0]
    schemes = Counter(name for _, name, _ in first_parts)
    named = [
        (name if schemes[name] == 1 else f"{name}-{scheme}", file)
        for (_, name, scheme), file in first_parts.items()
    ]
    named += [(_stem(f), f) for f in files if not _as_partition(f) and _stem(f) not in schemes]
    chosen: dict[str, Path] = {}
    for name, file in sorted(named):
        if chosen.setdefault(name, file) != file:
            raise DataError(f"{chosen[name]} and {file} would both be named {name!r}; rename one")
    return {
        name: DatasetEntry(file=str(file), partitions=_as_partition(file) is not None)
        for name, file in chosen.items()
    }


def partition_files(member: Path) -> list[tuple[Path, Path]]:
    """Find the other files of a KEEL partition.

    Parameters
    ----------
    member : Path
        One file of the partition.

    Returns
    -------
    list of (Path, Path)
        The training file and the test file of each fold, in the folds' order.
    """
    own = _as_partition(member)
    if own is None or not member.is_file():
        raise DataError(f"{member} must be an existing file named like name-5-1tra.dat")
    parts = {
        (part.fold, part.is_test): file
        for file in member.parent.iterdir()
        if file.suffix == member.suffix and (part := _as_partition(file)) and part[:2] == own[:2]
    }
    for (fold, is_test), file in parts.items():
        if (fold, not is_test) not in parts:
            raise DataError(f"{file} lacks its {'training' if is_test else 'test'} file; add it")
    folds = sorted({fold for fold, _ in parts})
    expected = 1
    for factor in re.findall(r"\d+", own.scheme):
        expected *= int(factor)
    if len(folds) < expected:
        raise DataError(
            f"{member.parent} holds {len(folds)} of the {expected} folds of {own.name}; "
            "add the others, or name one pair as `file` and `test_file`"
        )
    return [(parts[fold, False], parts[fold, True]) for fold in folds]


def _data_files(folder: Path) -> list[Path]:
    files = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
        for file in (Path(parent, name) for name in names if not _NOT_DATA.fullmatch(name)):
            suffix = file.suffix.lower()
            is_wanted = file.parent == folder or suffix == ".dat" or _as_partition(file)
            if is_wanted and suffix in _DATA_SUFFIXES | _ARCHIVE_SUFFIXES:
                files.append(file)
    return sorted(files)


def _stem(file: Path) -> str:
    inner = Path(file.stem)
    is_packed = file.suffix.lower() in _ARCHIVE_SUFFIXES and inner.suffix.lower() in _DATA_SUFFIXES
    return inner.stem if is_packed else file.stem


def _as_partition(file: Path) -> _Partition | None:
    for pattern in _PARTITION_NAMES:
        if match := pattern.fullmatch(file.name):
            fold = tuple(int(number) for number in match["fold"].split("-"))
            return _Partition(match["name"], match["scheme"], fold, match["part"].lower() == "tst")
    return None
