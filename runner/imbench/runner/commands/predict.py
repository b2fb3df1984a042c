"""`imbench predict`: score new rows with the model that `compare` saved."""

import sys
from pathlib import Path

from imbench.runner.commands.parsing import Parser
from imbench.runner.errors import UsageError
from imbench.runner.terminal import printable_lines


def main(arguments: list[str]) -> int:
    parser = Parser("imbench predict", description="Score new rows. Fits nothing.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="where compare wrote its results")
    parser.add_argument("file", type=Path, metavar="NEW_FILE", help="the rows to score")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="(standard output)")
    parser.add_argument("--encoding", metavar="NAME", help="of a text file, such as cp1252")
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook")
    parser.add_argument("--trust", action="store_true", help="also load unknown classes")
    parser.add_config_dir()
    parser.add_overwrite("a file at --out that holds something other than predictions")
    options = parser.parse_args(arguments)

    from imbench.results.csv_text import to_csv
    from imbench.runner.comparing.saved_model import load_model, score_file

    model = load_model(options.folder, trust=options.trust, config_dir=options.config_dir)
    table, notes = score_file(model, options.file, options.encoding, options.sheet)
    content = to_csv(table)
    if options.out is None:
        sys.stdout.write(content.decode())
    else:
        _check_replaceable(options.out, options.file, content, options.overwrite)
        options.out.parent.mkdir(parents=True, exist_ok=True)
        options.out.write_bytes(content)
    summary = f"Scored {len(table):,} rows"
    if model.positive_ is not None:
        flagged = (table["prediction"] == model.positive_).sum()
        summary += f", and flagged {flagged:,} as {model.positive_!r}"
    for line in [*notes, f"{summary}: {options.out}" if options.out else f"{summary}."]:
        print(printable_lines(line), file=sys.stdout if options.out else sys.stderr)
    return 0


def _check_replaceable(out: Path, source: Path, content: bytes, overwrite: bool) -> None:
    """Earlier predictions, which have the same header, are replaced without asking."""
    if not out.is_file():
        return
    if out.samefile(source):
        raise UsageError(f"--out {out} is the file of new rows. Choose another name.")
    header = content[: content.index(b"\n") + 1]
    with out.open("rb") as earlier:
        if not overwrite and earlier.read(len(header)) not in (header, b""):
            raise UsageError(
                f"{out} holds something other than such predictions. Choose another name, or "
                "add --overwrite."
            )
