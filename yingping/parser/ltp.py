"""LTP's semantic dependency parser, behind the same interface as ours."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import redirect_stdout

from yingping.core.errors import YingpingError
from yingping.core.training import best_device
from yingping.parser.relations import standard_tag
from yingping.parser.treebank import ROOT

# LTP silently drops what lies beyond 512 tokens.
_MAX_TOKENS = 510
_SENTENCES_PER_BATCH = 32
_SECOND_ROOT = "eSucc"


class LtpParser:
    def __init__(self, model: str) -> None:
        try:
            from ltp import LTP
        except ImportError:
            raise YingpingError(
                'text.parser asks for LTP. In the checkout, run: pip install ".[ltp]"'
            ) from None
        try:
            # It prints to stdout, where our results go.
            with redirect_stdout(sys.stderr):
                self._ltp = LTP(model)
        except (OSError, TypeError, ValueError) as error:
            raise YingpingError(
                f"LTP could not load {model}: {error}\nCheck the connection and that the `ltp` "
                "extra's versions are installed, or set text.parser to ltp:FOLDER."
            ) from None
        if "sdp" not in self._ltp.supported_tasks:
            raise YingpingError(
                f"{model} has no semantic parser. Use ltp:LTP/small or ltp:LTP/base."
            )
        self._ltp.to(best_device())

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[tuple[list[int], list[str]]]:
        # Given words, LTP takes a batch's padding for one more word, so batches must have none.
        alike: dict[tuple[int, int], list[tuple[int, list[str]]]] = defaultdict(list)
        for row, sentence in enumerate(sentences):
            words, tokens = self._readable(sentence)
            alike[len(words), tokens].append((row, words))
        parsed: list[tuple[list[int], list[str]]] = [([], [])] * len(sentences)
        for group in alike.values():
            for start in range(0, len(group), _SENTENCES_PER_BATCH):
                rows, batch = zip(*group[start : start + _SENTENCES_PER_BATCH], strict=True)
                trees = self._ltp.pipeline(list(batch), tasks=["sdp"]).sdp
                for row, tree in zip(rows, trees, strict=True):
                    parsed[row] = _with_one_root(tree["head"], tree["label"])
        return parsed

    def _readable(self, sentence: Sequence[str]) -> tuple[list[str], int]:
        """A word that gives no token would shift every later arc, so it becomes unknown."""
        tokenizer = self._ltp.tokenizer
        words = [word[: max(1, _MAX_TOKENS // len(sentence))] for word in sentence]
        sizes = list(map(len, tokenizer(words, add_special_tokens=False)["input_ids"]))
        words = [w if size else tokenizer.unk_token for w, size in zip(words, sizes, strict=True)]
        return words, sum(max(size, 1) for size in sizes)


def _with_one_root(heads: Sequence[int], labels: Sequence[str]) -> tuple[list[int], list[str]]:
    root = list(heads).index(0) + 1
    tags = [standard_tag(label) for label in labels]
    tags = [
        _SECOND_ROOT if tag == ROOT or not head else tag
        for head, tag in zip(heads, tags, strict=True)
    ]
    mended = [head or root for head in heads]
    mended[root - 1], tags[root - 1] = 0, ROOT
    return mended, tags
