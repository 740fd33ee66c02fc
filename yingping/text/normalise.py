"""One spelling for each text, with a map back to the characters that the reviewer typed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import opencc

from yingping.text import markup
from yingping.text.markup import Edit

# Longest phrase looked for as a repeat. The bound keeps the search linear.
MAX_REPEATED_PHRASE = 24
_REPEAT = re.compile(rf"(.{{1,{MAX_REPEATED_PHRASE}}}?)\1+", re.DOTALL)
_NUMBER = re.compile(r"[\d.,:]*\d[\d.,:]*")
_SPACES = re.compile(r"[ \n]{2,}")
_BLANK_LINES = re.compile(r"\n\s+")
_NOT_LETTERS = re.compile(r"[\W_]+")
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
    """Drop markup and what is invisible, fold width, case and script, and collapse repeats."""
    plain = without_markup(original)
    starts, ends = plain.starts, plain.ends
    text = plain.text.translate(_FOLDS)
    if not _FOLDS.resized.isdisjoint(plain.text):
        places = [at for at, char in enumerate(plain.text) for _ in _FOLDS[ord(char)]]
        starts, ends = [starts[at] for at in places], [ends[at] for at in places]
    result = Normalised(_simplify(text), starts, ends)
    result = _edited(result, _spare_spaces(result.text))
    # Collapsing one repeat can reveal a longer one: 好看看看好看看看.
    for _ in range(2):
        repeats = _repeats(result.text)
        if not repeats:
            break
        result = _edited(result, repeats)
    return result


def without_markup(original: str) -> Normalised:
    """The reviewer's own words as they were typed, with no markup and no segmenter's spaces."""
    result = _unedited(original)
    if markup.SIGN_OF_MARKUP.search(original):
        result = _showable(original)
        result = _edited(result, markup.mask_edits(result.text))
        result = _edited(result, markup.decoration_edits(result.text))
    if markup.is_split_into_words(result.text):
        result = _edited(result, markup.word_space_edits(result.text))
    return result


def as_shown(original: str) -> str:
    """The text as a report may show it: no HTML, links or reply prefix, and @names masked.

    Stickers and hashtags stay, since a reader understands them. The result normalises as the
    original does, so it can be scored in the original's place, and offsets then point into it.
    """
    if not markup.SIGN_OF_MARKUP.search(original):
        return original
    shown = _showable(original).text
    return original if shown == original else _BLANK_LINES.sub("\n", shown).strip()


def without_html(original: str) -> str:
    plain = _edited(_unedited(original), markup.html_edits(original)).text
    return original if plain == original else _BLANK_LINES.sub("\n", plain).strip()


def letters_of(original: str) -> str:
    """What copies have in common: the folded letters and digits, without markup."""
    return _NOT_LETTERS.sub("", fold(without_markup(original).text))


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


def _spare_spaces(text: str) -> list[Edit]:
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    if first > last:
        return [(0, len(text), "")] if text else []
    spans = [(0, first)]
    for run in _SPACES.finditer(text, first, last):
        kept = run.start() + max(run.group().find("\n"), 0)
        spans += [(run.start(), kept), (kept + 1, run.end())]
    spans.append((last, len(text)))
    return [(start, end, "") for start, end in spans if start < end]


def _repeats(text: str) -> list[Edit]:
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
            spans.append((kept, end, ""))
    return spans


def _unedited(text: str) -> Normalised:
    return Normalised(text, range(len(text)), range(1, len(text) + 1))


def _showable(original: str) -> Normalised:
    # HTML goes first, because a name in a reply prefix is often inside a link's tags.
    result = _edited(_unedited(original), markup.html_edits(original))
    return _edited(result, markup.privacy_edits(result.text))


def _edited(source: Normalised, edits: Iterable[Edit]) -> Normalised:
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    resume = 0
    for start, end, replacement in edits:
        pieces += source.text[resume:start], replacement
        starts += source.starts[resume:start]
        ends += source.ends[resume:start]
        if replacement:
            starts += [source.starts[start]] * len(replacement)
            ends += [source.ends[end - 1]] * len(replacement)
        resume = end
    if not pieces:
        return source
    starts += source.starts[resume:]
    ends += source.ends[resume:]
    return Normalised("".join(pieces) + source.text[resume:], starts, ends)
