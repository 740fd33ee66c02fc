"""One spelling for each text, with a map back to the characters that the reviewer typed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import opencc

# Longest phrase looked for as a repeat. The bound keeps the search linear.
MAX_REPEATED_PHRASE = 24
_REPEAT = re.compile(rf"(.{{1,{MAX_REPEATED_PHRASE}}}?)\1+", re.DOTALL)
_NUMBER = re.compile(r"[\d.,:]*\d[\d.,:]*")
_SPACES = re.compile(r"[ \n]{2,}")
_LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_INVISIBLE = {"Cc", "Cf", "Cs"}


@dataclass(frozen=True, slots=True)
class Normalised:
    """`text[i]` came from the original's characters `starts[i]` up to `ends[i]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def has_words(self) -> bool:
        return not is_punctuation(self.text)


def normalise(original: str) -> Normalised:
    """Fold width, case and traditional script, drop what is invisible, and collapse repeats."""
    text = original.translate(_FOLDS)
    starts: Sequence[int] = range(len(original))
    ends: Sequence[int] = range(1, len(original) + 1)
    if not _FOLDS.resized.isdisjoint(original):
        starts = [at for at, char in enumerate(original) for _ in _FOLDS[ord(char)]]
        ends = [at + 1 for at in starts]
    result = Normalised(_simplify(text), starts, ends)
    result = _cut_out(result, _spare_spaces(result.text))
    # Collapsing one repeat can reveal a longer one: 好看看看好看看看.
    for _ in range(2):
        repeats = _repeats(result.text)
        if not repeats:
            break
        result = _cut_out(result, repeats)
    return result


def fold(word: str) -> str:
    """A word in the spelling that `normalise` gives it, repeats left alone."""
    return _simplify(word.translate(_FOLDS))


def is_punctuation(word: str) -> bool:
    """Emoji are not: they carry opinion."""
    return all(unicodedata.category(char)[0] in "PZ" or char in "\n~^`|=+<>" for char in word)


class _Folds(dict[int, str]):
    """A table for `str.translate` that fills itself as characters are met."""

    def __init__(self) -> None:
        self.resized: set[str] = set()
        self.traditional: set[str] = set()

    def __missing__(self, point: int) -> str:
        char = chr(point)
        if char in _LINE_BREAKS:
            folded = "\n"
        elif char.isspace():
            folded = " "
        elif unicodedata.category(char) in _INVISIBLE or "\ufe00" <= char <= "\ufe0f":
            folded = ""
        else:
            folded = char if char == "…" else unicodedata.normalize("NFKC", char).lower()
        if len(folded) != 1:
            self.resized.add(char)
        self.traditional.update(part for part in folded if _converter().convert(part) != part)
        self[point] = folded
        return folded


_FOLDS = _Folds()


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def _simplify(text: str) -> str:
    if _FOLDS.traditional.isdisjoint(text):
        return text
    # OpenCC's t2s tables swap characters one for one, so offsets hold.
    return str(_converter().convert(text))


def _spare_spaces(text: str) -> list[tuple[int, int]]:
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    if first > last:
        return [(0, len(text))]
    spans = [(0, first)]
    for run in _SPACES.finditer(text, first, last):
        kept = run.start() + max(run.group().find("\n"), 0)
        spans += [(run.start(), kept), (kept + 1, run.end())]
    spans.append((last, len(text)))
    return [(start, end) for start, end in spans if start < end]


def _repeats(text: str) -> list[tuple[int, int]]:
    """Spans that only say again what stands before them."""
    spans, end = [], 0
    # The pattern is slow, so it is tried only at characters that soon come again.
    reach = MAX_REPEATED_PHRASE + 1
    for start in [at for at, char in enumerate(text) if char in text[at + 1 : at + reach]]:
        if start < end or not (run := _REPEAT.match(text, start)):
            continue
        unit, end = run.group(1), run.end()
        if _NUMBER.fullmatch(unit):
            continue
        # A doubled letter or character is spelling (good, 谢谢, 星星), as is "papa".
        is_spelling = unit.isalpha() and (len(unit) == 1 or (unit.isascii() and len(unit) < 4))
        # Stars are counted, like digits.
        copies = 5 if unit in "★☆⭐🌟" else 2 if is_spelling else 1
        kept = start + copies * len(unit)
        if kept < end:
            spans.append((kept, end))
    return spans


def _cut_out(source: Normalised, spans: list[tuple[int, int]]) -> Normalised:
    if not spans:
        return source
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    resume = 0
    for start, end in [*spans, (len(source.text), len(source.text))]:
        pieces.append(source.text[resume:start])
        starts += source.starts[resume:start]
        ends += source.ends[resume:start]
        resume = end
    return Normalised("".join(pieces), starts, ends)
