"""Which platform a file's reviews are from, where the user has not said."""

import hashlib
import re
from collections.abc import Sequence
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc

from storage.files.imported import printable
from storage.reviews.parts import Notes, Part
from yingping.core.platforms import FILES_LIKE, known_site, platform_name
from yingping.tabular.cells import BLANKS
from yingping.tabular.columns import flat_text
from yingping.tabular.reviews import ReviewFile, each_cell

_PLATFORM_HEADER = re.compile(r"(来源|评论|source[ _]?)?(platform|site|website|平台|网站)", re.I)
_DEVICE = re.compile(r"ios|iphone|ipad|android|安卓|苹果|pc|web|wap|h5|app|\d+", re.I)
_SAMPLE_ROWS = 100


class PlatformColumn:
    """The column that names each review's site or, failing that, holds its addresses."""

    def __init__(self, file: ReviewFile, rows: pa.Table) -> None:
        self.name: str | None = None
        self._read = known_site
        self._usual: str | None = None
        best = 0.0
        for name in rows.column_names:
            cells = flat_text(rows[name][:_SAMPLE_ROWS]).to_pylist()
            cells = [cell for cell in cells if cell.strip().casefold() not in BLANKS]
            if name == file.layout.text or not cells:
                continue
            if _PLATFORM_HEADER.fullmatch(name) and not any(map(_DEVICE.fullmatch, cells)):
                self.name, self._read, self._usual = name, platform_name, None
                return
            sites = list(filter(None, map(known_site, cells)))
            # A reviewer's address says more than the film's, which a file may take from Douban.
            weight = len(set(cells)) if "/" in cells[0] else _SAMPLE_ROWS + 1
            if len(sites) * 2 > len(cells) and weight > best:
                self.name, self._usual, best = name, max(sites, key=sites.count), weight

    def platforms(self, rows: pa.Table) -> pa.Array:
        """Null where the file does not say."""
        if self.name not in rows.column_names:
            return pa.nulls(len(rows), pa.string())
        found = each_cell(rows[self.name], self._platform, pa.string())
        return pc.coalesce(found, pa.scalar(self._usual, pa.string()))

    def _platform(self, cell: str) -> str | None:
        return None if cell.strip().casefold() in BLANKS else self._read(cell)


def columns_key(file: ReviewFile) -> str:
    """The same for files with the same columns. Pandas' index and a sheet's name do not count."""
    names = [name.strip().casefold() for name in file.source.names]
    own = [name for name in names if not re.fullmatch(r"#\d+|unnamed: \d+|sheet", name)]
    return hashlib.sha256("\n".join(sorted(own or names)).encode()).hexdigest()[:16]


class UnnamedSources:
    """Files that name no site are one source if their columns agree, named after the first."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._given = dict.fromkeys(each for part in parts for each in part.notes.platforms.items())
        # Format 1 kept no columns, so a file may well belong with those reviews.
        self._knows_all = all(part.format > 1 or part.name.kind == "crawl" for part in parts)

    def name(self, file: ReviewFile, notes: Notes) -> str:
        """A watched file can be given no flag, so it takes the one site that had its columns."""
        key = columns_key(file)
        names = [name for columns, name in self._given if columns == key]
        if not (notes.watched and self._knows_all and len(names) == 1):
            names = [name for name in names if name.startswith(FILES_LIKE)]
        first, taken = FILES_LIKE + printable(file.source.path.name), {n for _, n in self._given}
        unused = (first + f" ({number})" * (number > 1) for number in count(1))
        name = names[0] if names else next(each for each in unused if each not in taken)
        notes.platforms[key] = name
        self._given[key, name] = None
        return name
