"""Rebuilds the rows of a file whose texts hold unquoted separators and line breaks.

An anchor is a column of dates, numbers or links. Anchors show where a row begins and ends, and
what lies between them is the text.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache

from yingping.tabular.cells import is_blank, is_time, read_rating
from yingping.tabular.names import read_names
from yingping.tabular.sources import BadLine

Cells = list[str]
Line = tuple[int, Cells]

UNPLACED = "cells that do not fit the columns"
_A_NOTE = "a note beside the table"
_VALUE_WORDS = re.compile(r"\d ?[年月日天:：分星]|[前昨今刚].?$|[前昨今]天|小时|[评打][分星价]")
_NOTE = re.compile(
    r"\s*(```|(合计|总计|小计|总数|total\b)[\W\d条]*$|共\s*\d+\s*[条页]|\(?\d+ (rows|records)"
    r"|[-=*\s]*第\s*\d+\s*页\W*$|导出时间|(export|generat)ed )",
    re.I,
)
# A review can contain such lines too, so they count as notes only if no text spans lines.
_MAYBE_NOTE = re.compile(r"\s*(#\s|[-=*_]{5,}\s*$|((数据)?来源|备注|source|note)\s*[:：])", re.I)
_MOST_LINES_OF_A_TEXT = 2_000


@lru_cache(maxsize=8192)
def kind_of(cell: str) -> str | None:
    """Classifies a cell as "blank", "number", "link" or "time", or returns None for words."""
    cell = cell.strip()
    if is_blank(cell):
        return "blank"
    if cell.isdecimal() or read_rating(cell):
        return "number"
    return "link" if re.fullmatch(r"https?://\S+", cell) else "time" if is_time(cell) else None


def is_anchor(cell: str) -> bool:
    return kind_of(cell) not in (None, "blank")


class RowMender:
    """Learns the columns from a sample of rows. `joined` collects the mended line numbers."""

    def __init__(self, names: list[str], sample: list[Cells], separator: str, quoted: bool) -> None:
        self.joined: set[int] = set()
        self._names, self._separator, self._quoted = names, separator, quoted
        self._width = width = len(names)
        sample = [row for row in sample if any(row) and row != names]
        exact = [row for row in sample if len(row) == width]
        wordiness = [sum(len(r[c]) for r in exact if not kind_of(r[c])) for c in range(width)]
        hints = read_names(names)
        # This guess is only for mending rows. `choose_layout` picks the text column later.
        self._text = max(range(width), key=lambda c: (hints[c].is_text, wordiness[c]))
        trailing = sum(len(row) > width and not any(row[width:]) for row in sample)
        self._ends_in_separator = quoted or trailing > len(sample) / 2
        self._anchors: dict[int, set[str | None]] = {}
        full = [self._merged(row, self._text) for row in sample if len(row) >= width]
        self._repeated: dict[int, set[str]] = {}
        for column in sorted(set(range(width)) - {self._text}):
            kinds = Counter(kind_of(row[column]) for row in full)
            del kinds["blank"]
            values = Counter(row[column] for row in full)
            if kinds and kinds[None] <= 0.35 * kinds.total():
                self._anchors[column] = set(kinds) - {None}
            elif column < self._text and len(values) <= len(full) / 3:
                self._repeated[column] = {cell for cell, n in values.items() if cell and n > 1}
        last = width - 1
        ends = Counter(row[last] for row in full if last not in (self._text, *self._anchors))
        self._last_cells = {cell for cell, count in ends.items() if cell and count > 2}
        # The rest records how the file was written: whether line breaks are quoted, whether empty
        # last cells are left off, and whether texts spill into further cells or lines.
        with_breaks = sum("\n" in cell for row in sample for cell in row)
        self._quotes_breaks = with_breaks > 0 and with_breaks >= len(sample) - len(full)
        self._anchors_after = [column for column in self._anchors if column > self._text]
        self._omits_cells = any(len(row) < width and self._is_past_text(row) for row in sample)
        # If every short row ends at its text, those are unrated reviews and not broken lines.
        halves = [row for row in sample if len(row) < width and not _NOTE.match(" ".join(row))]
        stopped = [row for row in halves if len(row) == self._text + 1 and not kind_of(row[-1])]
        self._omits_cells |= (
            bool(self._text and self._anchors_after) and len(halves) == len(stopped) > 2
        )
        self._overflows = not quoted and any(any(row[width:]) for row in sample)
        short = (" ".join(row) for row in sample if len(row) < width)
        self._broken = any(not (_NOTE.match(line) or _MAYBE_NOTE.match(line)) for line in short)
        self._spills = self._overflows or (self._broken and not (quoted or self._omits_cells))

    def rows(self, lines: Iterable[Line], cr_lines: Container[int]) -> Iterator[Cells]:
        """Yields the mended rows. `cr_lines` holds the numbers of lines that end in a lone CR."""
        width, first = self._width, next(iter(self._anchors), None)
        leads = first is not None and first < self._text
        dated = first is not None and "time" in self._anchors[first]
        group: list[Line] = []
        held: Cells = []
        plain, blanks = True, 0
        for line in lines:
            number, row = line
            if len(row) < 2 and not "".join(row).strip():
                blanks += 1
                continue
            whole = len(row) == width and (
                first is None or (dated and row[first][:1].isdigit()) or is_anchor(row[first])
            )
            after_cr = number - 1 in cr_lines
            starts = whole and (leads or (plain and bool(self._anchors_after or not after_cr)))
            starts = starts or len(group) == _MOST_LINES_OF_A_TEXT
            if held and not starts and self._continues(held, row, after_cr):
                # A spreadsheet that saved the file again has padded the line with empty cells.
                rest = row[1:] if any(row[1:]) or self._text < width - 1 else []
                held = [*held[:-1], held[-1] + "\n" * (blanks + 1) + row[0], *rest]
                group.append(line)
                plain = False
            else:
                if held and plain:
                    yield held
                elif held:
                    yield from self._finished_rows(held, group)
                group, held, plain = [line], row, whole
            blanks = 0
        set_apart = len(group) > 1 and group[1][0] > group[0][0] + 1 and not self.joined
        if set_apart and len(group[0][1]) == width and self._text == width - 1:
            # Text after the last review and a blank line may be a footnote, so it is not joined.
            for line in group:
                yield from self._finished_rows(line[1], [line])
        elif held:
            yield from self._finished_rows(held, group)

    def _continues(self, held: Cells, row: Cells, after_cr: bool) -> bool:
        """Checks whether `row` continues the text in `held` after a line break."""
        if row == self._names or held == self._names or not any(row):
            return False
        opens = self._begins_review(row)
        if after_cr and not (opens and len(row) >= self._width):
            return True
        if self._quotes_breaks or self._is_note(held):
            return False
        # A short line completes the row above if it ends in a common last cell that row lacks.
        ends_a_row = len(row) < self._width and row[-1] in self._last_cells
        if ends_a_row and len(held) >= self._width and held[-1] not in self._last_cells:
            return True
        if self._is_finished(held):
            last = self._text == self._width - 1
            return last and opens is False and not self._is_note(row)
        completed = [*held[:-1], held[-1] + "\n" + row[0], *row[1:]]
        if len(row) < self._width <= len(completed) and not (opens and not self._anchors_after):
            opens = False if self._fits(self._merged(completed, self._text)) else opens
        if opens is not None:
            return not opens
        # The line may start a new review, if the row above just omits its last cells.
        if self._quoted or self._omits_cells or self._is_past_text(held):
            return False
        return len(row) < self._width or self._text == 0 or self._overflows or bool(self._repeated)

    def _begins_review(self, row: Cells) -> bool | None:
        """Checks whether the row begins a review, or returns None if that is unclear."""
        before = [c for c in self._anchors if c < min(self._text, len(row)) and row[c].strip()]
        foreign = [c for c in before if not self._fits_at(row[c], c)]
        known = any(row[c] in values for c, values in self._repeated.items() if c < len(row))
        if len(row) >= self._width:
            if known or len(foreign) < len(before):
                return True
            return False if any(self._is_spilled(row[c], c) for c in foreign) else None
        if len(row) > 1 and not foreign and (known or before):
            return True
        return False if foreign or len(row) <= self._text else None

    def _is_spilled(self, cell: str, column: int) -> bool:
        """Checks whether words in an anchor column overflowed from the text or are a bad value."""
        if kind_of(cell) or cell.isascii() or self._separator == "\t":
            return False
        if len(cell) < 20 and _VALUE_WORDS.search(cell):
            return False
        return self._spills or (
            not self._quoted and ("time" in self._anchors[column] or len(cell) > 4)
        )

    def _is_finished(self, row: Cells) -> bool:
        if len(row) < self._width:
            return False
        spilled = [self._is_spilled(row[c - self._width], c) for c in self._anchors_after]
        return not (
            spilled and any(spilled) and (len(row) > self._width or all(spilled) or self._spills)
        )

    def _is_past_text(self, row: Cells) -> bool:
        return self._fits(row) and any(c < len(row) and row[c].strip() for c in self._anchors_after)

    def _may_lack_cells(self, row: Cells) -> bool:
        """Checks whether a short row is a review that omits its last cells."""
        opens = self._begins_review(row)
        ends_in_text = len(row) == self._text + 1 and (
            self._anchors_after or len(row) < self._width - 1
        )
        doubtful = opens is None and ends_in_text and not (self._quoted or self._omits_cells)
        return opens is not False and self._fits(row) and not (doubtful and self._text > 0)

    def _is_note(self, row: Cells) -> bool:
        patterns = [_NOTE] if self._broken else [_NOTE, _MAYBE_NOTE]
        has_no_review = len(row) < self._width or not row[self._text]
        return has_no_review and any(each.match(" ".join(row)) for each in patterns)

    def _fits(self, row: Cells) -> bool:
        return all(self._fits_at(row[c], c) for c in self._anchors if c < len(row))

    def _fits_at(self, cell: str, column: int) -> bool:
        # A time fits any anchor, as a scraper may read it in place of a missing rating.
        return kind_of(cell) in ("blank", "time", *self._anchors[column])

    def _merged(self, row: Cells, column: int) -> Cells:
        """Joins the row's surplus cells back into `column`."""
        # An empty surplus cell may be a real last column, shifted by a separator in the text.
        spare = self._ends_in_separator or max([self._text, *self._anchors]) == self._width - 1
        if spare and not "".join(row[self._width :]).strip() and self._fits(row):
            return row[: self._width]
        stop = column + 1 + len(row) - self._width
        return [*row[:column], self._separator.join(row[column:stop]), *row[stop:]]

    def _finished_rows(self, row: Cells, group: list[Line]) -> Iterator[Cells]:
        """Yields a group of lines as one row if that fits the columns, or else line by line."""
        width = self._width
        is_note = len(group) == 1 and self._is_note(row)
        if (
            len(group) == 1
            and len(row) == width
            and self._begins_review(row) is not False
            and not is_note
        ):
            yield row
            return
        others = (c for c in range(width) if c != self._text and c not in self._anchors)
        readings = (self._merged(row, c) for c in (self._text, *others) if len(row) >= width)
        if not is_note and (placed := next(filter(self._fits, readings), None)):
            if len(group) > 1 or placed != row[:width]:
                self.joined.add(group[0][0])
            yield placed
            return
        for number, cells in group:
            padded = self._merged([*cells, *[""] * (width - len(cells))], self._text)
            if self._is_note(cells):
                yield BadLine([""] * width, number, _A_NOTE)
            elif any(cells) and (len(row) >= width or not self._may_lack_cells(cells)):
                yield BadLine(padded, number, UNPLACED)
            else:
                yield padded
