"""The cache of finished cells: one SQLite file, safe against kills and shared between runs."""

import contextlib
import itertools
import json
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from imbench.methods.metrics import Predictions
from imbench.results.columns import FAILURES
from imbench.runner.errors import StoreError
from imbench.runner.planning.cells import Result

FORMAT = 1
FILE_NAME = "cells.sqlite"
WAIT_FOR_OTHER_RUN_SECONDS = 120
KEYS_PER_QUERY = 500
SECONDS_PER_DAY = 86_400
ADVICE = {
    ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"): (
        "It is damaged: delete it, or choose another folder with cache=DIR."
    ),
    ("SQLITE_BUSY", "SQLITE_LOCKED"): (
        "Another program holds it. Finished cells are kept: run again once that has ended, or "
        "choose another folder with cache=DIR."
    ),
    (
        *(f"SQLITE_IOERR_{kind}LOCK" for kind in ("", "RD", "UN", "SHM", "CHECKRESERVED")),
        "SQLITE_PROTOCOL",
        "SQLITE_NOLFS",
    ): (
        "Its file system cannot lock files, as happens on network drives. Choose a folder on a "
        "local disk with cache=DIR."
    ),
    ("SQLITE_FULL", "SQLITE_IOERR"): (
        "The disk may be full. Finished cells are kept: free space and run again."
    ),
}


class Store:
    """The table ``uses`` has the day on which each cell was last read or written."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.damaged = 0
        with self._explained():
            folder.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self.path, timeout=WAIT_FOR_OTHER_RUN_SECONDS)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version == 0:
                self._db.executescript(
                    "BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS cells (key TEXT PRIMARY KEY,"
                    " record BLOB NOT NULL, arrays BLOB NOT NULL, checksum INTEGER NOT NULL);"
                    f" PRAGMA user_version = {FORMAT}; COMMIT;"
                )
            elif version != FORMAT:
                raise StoreError(
                    f"The cache {self.path} has format {version}, and this imbench reads {FORMAT}. "
                    "Upgrade imbench, or choose another folder with cache=DIR."
                )

    def close(self) -> None:
        self._db.close()

    def read(self, keys: Iterable[str]) -> dict[str, Result]:
        """The stored results among these keys. A damaged one counts as missing."""
        found, keys = {}, iter(keys)
        with self._explained():
            while some := list(itertools.islice(keys, KEYS_PER_QUERY)):
                rows = self._db.execute(
                    "SELECT key, CAST(record AS BLOB), CAST(arrays AS BLOB), checksum FROM cells"
                    f" WHERE key IN ({','.join('?' * len(some))})",
                    some,
                )
                for key, record, arrays, checksum in rows:
                    if record and arrays is not None and checksum == _checksum(key, record, arrays):
                        found[key] = _decode(record, arrays)
                    else:
                        self.damaged += 1
        with contextlib.suppress(sqlite3.Error), self._db:  # a read-only cache still serves
            self._note_use(found)
        return found

    def prune(self, days: int) -> tuple[int, int]:
        """Delete the cells that were not used in that many days. Returns those gone and left."""
        with self._explained():
            with self._db:
                self._note_use(())
                self._db.execute("DELETE FROM uses WHERE day <= ?", [_today() - days])
                unused = "DELETE FROM cells WHERE key NOT IN (SELECT key FROM uses)"
                removed = self._db.execute(unused).rowcount
            self._db.execute("VACUUM")
            return removed, self._db.execute("SELECT count(*) FROM cells").fetchone()[0]

    def _note_use(self, keys: Iterable[str]) -> None:
        self._db.execute("CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, day INTEGER)")
        self._db.executemany(
            "INSERT INTO uses VALUES (?, ?)"
            " ON CONFLICT (key) DO UPDATE SET day = excluded.day WHERE day < excluded.day",
            zip(keys, itertools.repeat(_today())),
        )

    def write(self, finished: Iterable[tuple[str, Result]]) -> None:
        """Failures are left out, so that the next run tries them again."""
        encoded = [(key, *_encode(r)) for key, r in finished if r.status not in FAILURES]
        with self._explained(), self._db:
            self._db.executemany(
                "INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)",
                [(*row, _checksum(*row)) for row in encoded],
            )
            self._note_use(key for key, *_ in encoded)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorname", "")
            fitting = (text for codes, text in ADVICE.items() if code.startswith(codes))
            advice = next(fitting, "Choose a folder that you can write to with cache=DIR.")
            raise StoreError(f"Cannot use the cache {self.path}: {error}. {advice}") from error


def _today() -> int:
    return int(time.time() // SECONDS_PER_DAY)


def _checksum(key: str, record: bytes, arrays: bytes) -> int:
    return zlib.crc32(arrays, zlib.crc32(key.encode() + record))


def _encode(result: Result) -> tuple[bytes, bytes]:
    fold, arrays = result.predictions, {}
    if fold:
        # A classifier without a decision function ranks by its probabilities.
        score = None if fold.score is fold.probability else fold.score
        given = {"y": fold.y, "predicted": fold.predicted, "score": score}
        arrays = {
            name: np.asarray(values, _array_type(name, len(fold.classes)))
            for name, values in (given | {"probability": fold.probability}).items()
            if values is not None
        }
    shapes = {name: values.shape for name, values in arrays.items()}
    classes = len(fold.classes) if fold else 0
    record = [result.status, result.message, result.details, shapes, classes, result.used]
    return json.dumps(record).encode(), b"".join(values.tobytes() for values in arrays.values())


def _decode(record: bytes, packed: bytes) -> Result:
    status, message, details, shapes, classes, used = json.loads(record)
    arrays, offset = {}, 0
    for name, shape in shapes.items():
        values = np.frombuffer(packed, _array_type(name, classes), int(np.prod(shape)), offset)
        arrays[name], offset = values.reshape(shape), offset + values.nbytes
    if not arrays:
        return Result(status, message, details, None, used)
    probability = arrays.get("probability")
    score = arrays.get("score", probability)
    fold = Predictions(arrays["y"], arrays["predicted"], score, probability, tuple(range(classes)))
    return Result(status, message, details, fold, used)


def _array_type(name: str, classes: int) -> str:
    labels = "i1" if classes <= 128 else "<i4"
    return labels if name in ("y", "predicted") else "<f8"
