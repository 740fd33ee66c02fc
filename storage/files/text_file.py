"""Finds a text file's encoding, and reads its lines."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chardet

from yingping.core.errors import YingpingError
from yingping.tabular.questions import UnclearFileError

LINE_CHARACTERS = 2_000_000
BYTE_ORDER_MARK = "\ufeff"
"""A concatenated file may have a byte-order mark before each piece."""
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs")
_SAMPLE_BYTES = 1 << 20


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @classmethod
    def open(cls, path: Path, encoding: str | None = None) -> "TextFile":
        if encoding is None:
            with path.open("rb") as file:
                encoding = chardet.detect(
                    file.read(_SAMPLE_BYTES),
                    max_bytes=_SAMPLE_BYTES,
                    include_encodings=_ENCODINGS,
                    no_match_encoding="utf-8",
                    compat_names=False,
                )["encoding"]
        if encoding is None:
            raise UnclearFileError("unknown_kind", path)
        try:
            "".encode(encoding)
        except LookupError:
            raise YingpingError(
                f"There is no encoding {encoding!r}. Try --encoding utf-8, gb18030 or big5."
            ) from None
        return cls(path, codecs.lookup(encoding).name)

    def lines(self, longest: int = LINE_CHARACTERS) -> Iterator[str]:
        """Yields the lines with their line endings, and refuses one longer than `longest`."""
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                if file.read(1) != BYTE_ORDER_MARK:
                    file.seek(0)
                while line := file.readline(longest + 1):
                    if len(line) > longest:
                        raise UnclearFileError("long_line", self.path, limit=longest)
                    yield line
        except UnicodeError:
            raise UnclearFileError("bad_bytes", self.path, encoding=self.encoding) from None
