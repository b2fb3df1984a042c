"""`imbench prune`: delete old cells from the cache."""

from contextlib import closing
from pathlib import Path

from imbench.runner.commands.parsing import Parser
from imbench.runner.errors import UsageError


def main(arguments: list[str]) -> int:
    parser = Parser("imbench prune", description="Delete the cached cells that no run uses.")
    parser.add_argument("cache", nargs="?", default="results/cache", metavar="DIR")
    parser.add_argument(
        "--days", type=int, default=30, metavar="N", help="keep cells used in the last N days (30)"
    )
    options = parser.parse_args(arguments)
    if options.days < 0:
        parser.error("--days must be 0 or more")

    from imbench.runner.store import FILE_NAME, Store

    folder = Path(options.cache.removeprefix("cache=")).expanduser()
    if not (file := folder / FILE_NAME).is_file():
        raise UsageError(f"{folder} holds no cache.")
    size = file.stat().st_size
    with closing(Store(folder)) as store:
        removed, left = store.prune(options.days)
    freed = max(size - file.stat().st_size, 0) / 1e6
    print(f"Deleted {removed:,} cells, which freed {freed:.1f} MB. {left:,} are left.")
    return 0
