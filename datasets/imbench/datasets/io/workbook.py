"""Excel and OpenDocument workbooks."""

import io

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import Grid, check_size
from imbench.datasets.spelling import unknown


def parse_workbook(content: bytes, sheet: str | None) -> tuple[Grid, list[str]]:
    """Read one sheet of a workbook as text.

    Parameters
    ----------
    content : bytes
        The file.
    sheet : str or None
        The sheet's name. By default the visible sheet with the most cells.

    Returns
    -------
    cells : Grid
        The sheet, with its row numbers as lines.
    notes : list of str
        Which sheet was read, if there were several.
    """
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(unknown("sheet", sheet, book.sheet_names))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [sheet] if sheet else visible
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    except CalamineError as error:
        raise DataError(
            f"it is not a workbook that can be read ({error}); "
            "save it again as .xlsx or .csv without a password"
        ) from None
    filled = [candidate for candidate in sheets if candidate.start is not None]
    if not filled:
        return Grid.from_rows([]), []
    taken = max(filled, key=lambda candidate: candidate.height * candidate.width)
    check_size(taken.height, taken.width)
    values = taken.to_python(skip_empty_area=False)
    # A cell merged down a column shows its value beside every one of those rows.
    for (top, left), (bottom, right) in taken.merged_cell_ranges or ():
        if left == right < len(values[0]):
            for row in values[top + 1 : bottom + 1]:
                row[left] = values[top][left]
    rows = enumerate(values, start=1)
    cells = Grid.from_rows((number, [_as_text(value) for value in row]) for number, row in rows)
    note = f"Read the sheet {taken.name!r}, the largest of {len(filled)}."
    return cells, [note] if len(filled) > 1 else []


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value)
    # A fourth decimal keeps 1.234 from looking like a number with a thousands separator.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text.removesuffix(".0")
