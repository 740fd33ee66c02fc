"""jieba with its own dictionary and its own cuts, made quicker to load and to run."""

import sys
from functools import cache
from math import inf, log

import jieba


class _Tokenizer(jieba.Tokenizer):
    def get_DAG(self, sentence: str) -> None:
        """Nothing: `calc` looks each word up once, where jieba's two steps look it up thrice."""

    def calc(self, sentence: str, _: None, route: dict[int, tuple[float, int]]) -> None:
        """For each character, the best cut's log probability from there, and its word's last."""
        frequency_of, log_total, size = self.FREQ.get, log(self.total), len(sentence)
        route[size] = (0.0, 0)
        for first in range(size - 1, -1, -1):
            best, best_last = -inf, first
            for last in range(first, size):
                frequency = frequency_of(sentence[first : last + 1])
                if frequency is None:
                    break
                if frequency and (score := log(frequency) - log_total + route[last + 1][0]) >= best:
                    best, best_last = score, last
            route[first] = (route[first + 1][0] - log_total if best == -inf else best, best_last)


@cache
def tokenizer() -> jieba.Tokenizer:
    """jieba's own loader logs, and trusts a cache in the shared temporary folder. It is slower."""
    loaded = _Tokenizer()
    cells = _dictionary_cells()
    words, counts = cells[::3], list(map(int, cells[1::3]))
    # A word's beginnings are listed too, with no frequency.
    frequencies: dict[str, int] = {}
    longer = words
    for length in range(1, max(map(len, words))):
        longer = [word for word in longer if len(word) > length]
        frequencies |= dict.fromkeys([word[:length] for word in longer], 0)
    frequencies.update(zip(words, counts, strict=True))
    loaded.FREQ, loaded.total, loaded.initialized = frequencies, sum(counts), True
    return loaded


@cache
def parts_of_speech() -> dict[str, str]:
    """The dictionary's one tag for each word, such as `a` for adjectives and `nr` for names."""
    cells = _dictionary_cells()
    return dict(zip(cells[::3], map(sys.intern, cells[2::3]), strict=True))


def _dictionary_cells() -> list[str]:
    """Word, frequency and tag, over and over."""
    with jieba.Tokenizer().get_dict_file() as file:
        cells: list[str] = file.read().decode().split()
    return cells
