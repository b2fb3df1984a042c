"""The cache of finished cells: one SQLite file, safe against kills and shared between runs."""

import contextlib
import itertools
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from imbench.results.metrics import Outcome
from imbench.runner.cells import FAILURES, Result
from imbench.runner.errors import StoreError

FORMAT = 1
FILE_NAME = "cells.sqlite"
WAIT_FOR_OTHER_RUN_SECONDS = 120
KEYS_PER_QUERY = 500
ARRAY_TYPES = {"rows": "<i4", "y": "i1", "predicted": "i1", "score": "<f8", "probability": "<f8"}


class Store:
    """With no folder, it lasts only as long as the run."""

    def __init__(self, folder: Path | None) -> None:
        self.path = folder / FILE_NAME if folder else ":memory:"
        self.damaged = 0
        with self._explained():
            if folder:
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
        return found

    def write(self, finished: Iterable[tuple[str, Result]]) -> None:
        """Failures are left out, so that the next run tries them again."""
        encoded = [(key, *_encode(r)) for key, r in finished if r.status not in FAILURES]
        with self._explained(), self._db:
            self._db.executemany(
                "INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)",
                [(*row, _checksum(*row)) for row in encoded],
            )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                advice = "It is damaged: delete it, or choose another folder with cache=DIR."
            elif code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                advice = "The disk may be full. Finished cells are kept: free space and run again."
            else:
                advice = "Choose a folder that you can write to with cache=DIR."
            raise StoreError(f"Cannot use the cache {self.path}: {error}. {advice}") from error


def _checksum(key: str, record: bytes, arrays: bytes) -> int:
    return zlib.crc32(arrays, zlib.crc32(key.encode() + record))


def _encode(result: Result) -> tuple[bytes, bytes]:
    arrays = {
        name: np.asarray(values, dtype)
        for name, dtype in ARRAY_TYPES.items()
        if (values := result.rows if name == "rows" else getattr(result.outcome, name, None))
        is not None
    }
    lengths = {name: len(values) for name, values in arrays.items()}
    record = json.dumps([result.status, result.message, result.details, lengths])
    return record.encode(), b"".join(values.tobytes() for values in arrays.values())


def _decode(record: bytes, packed: bytes) -> Result:
    status, message, details, lengths = json.loads(record)
    arrays, offset = {}, 0
    for name, length in lengths.items():
        arrays[name] = np.frombuffer(packed, ARRAY_TYPES[name], length, offset)
        offset += arrays[name].nbytes
    rows = arrays.pop("rows", None)
    return Result(status, message, details, rows, Outcome(**arrays) if arrays else None)
