"""Targets grouped into the aspects of a film."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from yingping.core.errors import YingpingError
from yingping.text.lexicon import aspect_words
from yingping.text.normalise import fold

OTHER = "other"
_REMEMBERED_TARGETS = 10_000
Grouping = Mapping[str, Sequence[str]]


class Aspects:
    def __init__(self, changes: Grouping | None = None) -> None:
        """An aspect in `changes` replaces the built-in one, and takes its words from any other.

        An empty list removes an aspect. Words listed under `other` belong to none.
        """
        changes = changes or {}
        for name, words in changes.items():
            is_list = isinstance(words, list | tuple)
            if not (
                is_list and all(isinstance(word, str) and fold(word).strip() for word in words)
            ):
                raise YingpingError(
                    f'The aspect {name} needs a list of words, as in {name} = ["配乐", "音效"].'
                )
        kept = {name: words for name, words in aspect_words().items() if name not in changes}
        self._words = {
            fold(word).strip(): name
            for name, words in {**kept, **changes}.items()
            for word in words
        }
        used = set(self._words.values()) - {OTHER}
        self.names = [name for name in {**aspect_words(), **changes} if name in used]
        self._longest = max(map(len, self._words), default=0)
        self.listed = lru_cache(_REMEMBERED_TARGETS)(self._listed)

    def of(self, target: str, found: str = OTHER) -> str:
        """The aspect of the last listed word in a normalised target: 故事节奏 is pacing.

        With no listed word, the aspect that was `found` in the clause stands if it still exists.
        """
        if listed := self.listed(target):
            return listed
        was_taken_off = built_in_aspects().listed(target) is not None
        return found if found in self.names and not was_taken_off else OTHER

    def _listed(self, target: str) -> str | None:
        for end in range(len(target), 0, -1):
            for start in range(max(0, end - self._longest), end):
                word = target[start:end]
                # One character, or a few letters, may be part of any name: 陈凯歌, ghost.
                stands_alone = word == target or not (
                    len(word) == 1 or (word.isascii() and target.isascii())
                )
                if stands_alone and word in self._words:
                    return self._words[word]
        return None


@cache
def built_in_aspects() -> Aspects:
    return Aspects()
