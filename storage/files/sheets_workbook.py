"""Writes sheets as an Excel workbook, with filters and native charts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from storage.files.writers import fitted_to_cell, open_workbook, write_cell
from yingping.render.sheets import Chart, Sheet

_WIDEST_COLUMN = 70
_ROWS_FOR_A_CHART = 20


def write_workbook(path: Path, sheets: Iterable[Sheet]) -> None:
    with open_workbook(path, constant_memory=False, default_date_format="yyyy-mm-dd") as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        percent = book.add_format({"num_format": "0.0%"})
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            page.freeze_panes(1, 1)
            page.autofilter(0, 0, len(sheet.rows), len(sheet.header) - 1)
            for column, cells in enumerate(zip(sheet.header, *sheet.rows[:200], strict=True)):
                style = percent if column in sheet.shares else None
                page.set_column(column, column, _width(cells), style)
                page.write_string(0, column, sheet.header[column], heading)
            for number, row in enumerate(sheet.rows, start=1):
                for column, value in enumerate(row):
                    is_text = isinstance(value, str)
                    write_cell(page, number, column, fitted_to_cell(value) if is_text else value)
            # Charts go below a short table, and beside a long one.
            is_short = len(sheet.rows) < _ROWS_FOR_A_CHART
            top, left = (len(sheet.rows) + 2, 1) if is_short else (1, len(sheet.header) + 1)
            for number, chart in enumerate(each for each in sheet.charts if each.rows):
                drawn = _draw(book, sheet.name, chart)
                page.insert_chart(top + number * _ROWS_FOR_A_CHART, left, drawn)


def _draw(book: Any, sheet: str, chart: Chart) -> Any:
    drawn = book.add_chart({"type": chart.kind, "subtype": "stacked"})
    first, last = chart.rows[0] + 1, chart.rows[-1] + 1
    for column, colour in zip(chart.columns, chart.colours, strict=True):
        drawn.add_series(
            {
                "name": [sheet, 0, column],
                "categories": [sheet, first, chart.labels, last, chart.labels],
                "values": [sheet, first, column, last, column],
                "fill": {"color": colour},
                "gap": 40,
            }
        )
    # XlsxWriter takes a title with an exclamation mark for a reference to a cell.
    drawn.set_title({"name": chart.title.replace("!", "！"), "name_font": {"size": 12}})
    drawn.set_y_axis({"reverse": chart.kind == "bar"})
    drawn.set_legend({"position": "bottom"})
    drawn.set_size({"width": 720, "height": 380})
    return drawn


def _width(cells: Iterable[object]) -> int:
    """A Chinese character is two digits wide, and a heading needs room for its filter."""
    texts = (cell for cell in cells if isinstance(cell, str))
    widest = max(len(text) + sum(char > "\u2e80" for char in text) for text in texts)
    return min(max(widest + 3, 12), _WIDEST_COLUMN)
