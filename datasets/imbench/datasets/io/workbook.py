"""Excel and OpenDocument workbooks."""

import zipfile
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import check_size, to_grid
from imbench.datasets.limits import MAX_FILE_BYTES
from imbench.datasets.spelling import unknown


def parse_workbook(path: Path, sheet: str | None) -> tuple[pd.DataFrame, list[str]]:
    """One sheet's cells as text, indexed by row number, and a note if there were other sheets.

    Unless a sheet is named, it is the visible one with the most cells.
    """
    try:
        _check_unpacked_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(unknown("sheet", sheet, book.sheet_names))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [sheet] if sheet else visible
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            f"it is not a workbook that can be read ({error}); unpack it if it is an archive, or "
            "save it again as .xlsx or .csv without a password"
        ) from None
    filled = [candidate for candidate in sheets if candidate.start is not None]
    if not filled:
        return pd.DataFrame(), []
    taken = max(filled, key=lambda candidate: candidate.height * candidate.width)
    check_size(taken.height, taken.width)
    values = taken.to_python(skip_empty_area=False)
    # A cell merged down a column shows its value beside every one of those rows.
    for (top, left), (bottom, right) in taken.merged_cell_ranges or ():
        if left == right < len(values[0]):
            for row in values[top + 1 : bottom + 1]:
                row[left] = values[top][left]
    rows = enumerate(values, start=1)
    cells = to_grid((number, [_as_text(value) for value in row]) for number, row in rows)
    note = f"Read the sheet {taken.name!r}, the largest of {len(filled)}."
    return cells, [note] if len(filled) > 1 else []


def _check_unpacked_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise DataError(
                    f"it unpacks to over {MAX_FILE_BYTES / 1e9:g} GB; save it as CSV or Parquet"
                )


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value)
    # A fourth decimal keeps 1.234 from looking like a number with a thousands separator.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text.removesuffix(".0")
