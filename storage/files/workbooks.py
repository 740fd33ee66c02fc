"""Reads xlsx and xls workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from storage.files import limits
from storage.files.header import find_header
from storage.files.tables import Table, chosen_name, open_tables
from yingping.tabular.questions import UnclearFileError
from yingping.tabular.sources import Source

_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


def open_sheets(path: Path, sheet: str | None, expected: Sequence[str]) -> Source:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        # The contents decide the format, since an xlsx is often named .xls and the reverse.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            names = [chosen_name(path, "sheet", book.sheet_names, sheet)] if sheet else names
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UnclearFileError("damaged_workbook", path, cause=error) from None
    tables = [
        Table(one.name, find_header(path, _rows(one), expected), partial(_rows, one))
        for one in sheets
        if one.start
    ]
    return open_tables(path, "workbook", "sheet", tables, expected)


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    # Calamine leaves out empty columns on the left. Positions must count from column A.
    margin = [""] * (sheet.start or (0, 0))[1]
    merges = sheet.merged_cell_ranges or []
    # A film's name is often merged down over its reviews, and stored in the top cell alone.
    tops = sorted(((top, left, bottom) for (top, left), (bottom, _) in merges), reverse=True)
    merged: dict[int, tuple[int, Any]] = {}
    for number, cells in enumerate(sheet.iter_rows()):
        row = [*margin, *cells]
        while tops and tops[-1][0] <= number:
            _, left, bottom = tops.pop()
            if left < len(row):
                merged[left] = (bottom, row[left])
        for left, (bottom, value) in merged.items():
            if number <= bottom:
                row[left] = value
        yield row


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise UnclearFileError("too_large", path, limit=limits.UNPACKED_BYTES >> 20)
        for member in archive.namelist():
            if not member.startswith("xl/worksheets/"):
                continue
            with archive.open(member) as sheet:
                last = _LAST_CELL.search(sheet.read(4096))
            if last and _column_number(last[1]) * int(last[2]) > limits.SHEET_CELLS:
                cell = (last[1] + last[2]).decode()
                raise UnclearFileError("far_cell", path, cell=cell, limit=limits.SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
