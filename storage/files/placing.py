"""Lines into rows, for files whose writer did not quote the separators and breaks in a text.

Columns of dates, numbers and links anchor a row. What lies between them is the text.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache

from yingping.tabular.cells import BLANKS, is_time, read_rating
from yingping.tabular.names import read_names
from yingping.tabular.sources import UNPLACED, Problem

Cells = list[str]
Line = tuple[int, Cells]

_A_NOTE = "a note beside the table"
_VALUE_WORDS = re.compile(r"\d ?[年月日天:：分星]|[前昨今刚].?$|[前昨今]天|小时|[评打][分星价]")
_NOTE = re.compile(
    r"\s*(```|(合计|总计|小计|总数|total\b)[\W\d条]*$|共\s*\d+\s*[条页]|\(?\d+ (rows|records)"
    r"|[-=*\s]*第\s*\d+\s*页\W*$|导出时间|(export|generat)ed )",
    re.I,
)
# Reviews have such lines too, so they are notes only where no other text is broken.
_MAYBE_NOTE = re.compile(r"\s*(#\s|[-=*_]{5,}\s*$|((数据)?来源|备注|source|note)\s*[:：])", re.I)
_LINES_OF_A_TEXT = 2_000


@lru_cache(maxsize=8192)
def kind_of(cell: str) -> str | None:
    """None for words."""
    cell = cell.strip()
    if cell.casefold() in BLANKS:
        return "blank"
    if cell.isdecimal() or read_rating(cell):
        return "number"
    return "link" if re.fullmatch(r"https?://\S+", cell) else "time" if is_time(cell) else None


def is_anchor(cell: str) -> bool:
    return kind_of(cell) not in (None, "blank")


class Placer:
    """Learns a row's shape from the first lines. `joined` gathers the lines that it mended."""

    def __init__(self, names: list[str], sample: list[Cells], separator: str, quoted: bool) -> None:
        self.joined: set[int] = set()
        self._names, self._separator, self._quoted = names, separator, quoted
        self._width = width = len(names)
        sample = [row for row in sample if any(row) and row != names]
        exact = [row for row in sample if len(row) == width]
        wordiness = [sum(len(r[c]) for r in exact if not kind_of(r[c])) for c in range(width)]
        says = read_names(names)
        # Only a guess, for mending rows. Which column is stored as the text is chosen later.
        self._text = max(range(width), key=lambda c: (says[c].is_text, wordiness[c]))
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
        self._endings = {cell for cell, count in ends.items() if cell and count > 2}
        # The writer's habits: quoting breaks, leaving off empty cells, or quoting nothing.
        with_breaks = sum("\n" in cell for row in sample for cell in row)
        self._quotes_breaks = with_breaks > 0 and with_breaks >= len(sample) - len(full)
        self._after = [column for column in self._anchors if column > self._text]
        self._ragged = any(len(row) < width and self._is_past_text(row) for row in sample)
        # Several rows that stop after the text, and never a second half, have no rating written.
        halves = [row for row in sample if len(row) < width and not _NOTE.match(" ".join(row))]
        stopped = [row for row in halves if len(row) == self._text + 1 and not kind_of(row[-1])]
        self._ragged |= bool(self._text and self._after) and len(halves) == len(stopped) > 2
        self._overflows = not quoted and any(any(row[width:]) for row in sample)
        short = (" ".join(row) for row in sample if len(row) < width)
        self._broken = any(not (_NOTE.match(line) or _MAYBE_NOTE.match(line)) for line in short)
        self._loose = self._overflows or (self._broken and not (quoted or self._ragged))

    def rows(self, lines: Iterable[Line], cuts: Container[int]) -> Iterator[Cells | Problem]:
        """A Problem comes just before its row. `cuts` are the lines that end in a bare CR."""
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
            after_cut = number - 1 in cuts
            starts = whole and (leads or (plain and bool(self._after or not after_cut)))
            starts = starts or len(group) == _LINES_OF_A_TEXT
            if held and not starts and self._continues(held, row, after_cut):
                # A spreadsheet that saved the file again has padded the line with empty cells.
                rest = row[1:] if any(row[1:]) or self._text < width - 1 else []
                held = [*held[:-1], held[-1] + "\n" * (blanks + 1) + row[0], *rest]
                group.append(line)
                plain = False
            else:
                if held and plain:
                    yield held
                elif held:
                    yield from self._settled(held, group)
                group, held, plain = [line], row, whole
            blanks = 0
        set_apart = len(group) > 1 and group[1][0] > group[0][0] + 1 and not self.joined
        if set_apart and len(group[0][1]) == width and self._text == width - 1:
            # After the last review and an empty line, it may be a paragraph or a footnote.
            for line in group:
                yield from self._settled(line[1], [line])
        elif held:
            yield from self._settled(held, group)

    def _continues(self, held: Cells, row: Cells, after_cut: bool) -> bool:
        if row == self._names or held == self._names or not any(row):
            return False
        opens = self._opens(row)
        if after_cut and not (opens and len(row) >= self._width):
            return True
        if self._quotes_breaks or self._is_note(held):
            return False
        # Such as a film, which ends this short row while a piece of text stands in its place above.
        ends_a_row = len(row) < self._width and row[-1] in self._endings
        if ends_a_row and len(held) >= self._width and held[-1] not in self._endings:
            return True
        if self._is_finished(held):
            last = self._text == self._width - 1
            return last and opens is False and not self._is_note(row)
        completed = [*held[:-1], held[-1] + "\n" + row[0], *row[1:]]
        if len(row) < self._width <= len(completed) and not (opens and not self._after):
            opens = False if self._fits(self._merged(completed, self._text)) else opens
        if opens is not None:
            return not opens
        # The row may as well be a review of its own, after one that lacks its last cells.
        if self._quoted or self._ragged or self._is_past_text(held):
            return False
        return len(row) < self._width or self._text == 0 or self._overflows or bool(self._repeated)

    def _opens(self, row: Cells) -> bool | None:
        """Whether the row begins a review. None where the cells before the text do not tell."""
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
        """Whether words in an anchor's place are part of the text, and not a bad value."""
        if kind_of(cell) or cell.isascii() or self._separator == "\t":
            return False
        if len(cell) < 20 and _VALUE_WORDS.search(cell):
            return False
        return self._loose or (
            not self._quoted and ("time" in self._anchors[column] or len(cell) > 4)
        )

    def _is_finished(self, row: Cells) -> bool:
        if len(row) < self._width:
            return False
        spilled = [self._is_spilled(row[c - self._width], c) for c in self._after]
        return not (
            spilled and any(spilled) and (len(row) > self._width or all(spilled) or self._loose)
        )

    def _is_past_text(self, row: Cells) -> bool:
        return self._fits(row) and any(c < len(row) and row[c].strip() for c in self._after)

    def _may_lack_cells(self, row: Cells) -> bool:
        """Whether a short row is a review whose last cells were left off."""
        opens = self._opens(row)
        ends_in_text = len(row) == self._text + 1 and (self._after or len(row) < self._width - 1)
        doubtful = opens is None and ends_in_text and not (self._quoted or self._ragged)
        return opens is not False and self._fits(row) and not (doubtful and self._text > 0)

    def _is_note(self, row: Cells) -> bool:
        patterns = [_NOTE] if self._broken else [_NOTE, _MAYBE_NOTE]
        return len(row) < self._width and any(each.match(" ".join(row)) for each in patterns)

    def _fits(self, row: Cells) -> bool:
        return all(self._fits_at(row[c], c) for c in self._anchors if c < len(row))

    def _fits_at(self, cell: str, column: int) -> bool:
        # A scraper that selects by position reads the time where a review has no stars.
        return kind_of(cell) in ("blank", "time", *self._anchors[column])

    def _merged(self, row: Cells, column: int) -> Cells:
        """The row with its surplus cells put back into one column."""
        # An empty last cell may be a column's own, pushed along by a separator in the text.
        spare = self._ends_in_separator or max([self._text, *self._anchors]) == self._width - 1
        if spare and not "".join(row[self._width :]).strip() and self._fits(row):
            return row[: self._width]
        stop = column + 1 + len(row) - self._width
        return [*row[:column], self._separator.join(row[column:stop]), *row[stop:]]

    def _settled(self, row: Cells, group: list[Line]) -> Iterator[Cells | Problem]:
        """The row that the lines make together; or else each line as it stands."""
        width = self._width
        if len(group) == 1 and len(row) == width and self._opens(row) is not False:
            yield row
            return
        others = (c for c in range(width) if c != self._text and c not in self._anchors)
        readings = (self._merged(row, c) for c in (self._text, *others) if len(row) >= width)
        if placed := next(filter(self._fits, readings), None):
            if len(group) > 1 or placed != row[:width]:
                self.joined.add(group[0][0])
            yield placed
            return
        for number, cells in group:
            if self._is_note(cells):
                yield from (Problem(number, _A_NOTE), [""] * width)
                continue
            if any(cells) and (len(row) >= width or not self._may_lack_cells(cells)):
                yield Problem(number, UNPLACED)
            yield self._merged([*cells, *[""] * (width - len(cells))], self._text)
