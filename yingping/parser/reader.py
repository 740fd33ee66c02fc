"""The one path from raw text to words, arcs and pairs, for training and prediction alike."""

import json
import shutil
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from yingping.core import folders
from yingping.core.texts import as_texts
from yingping.core.threads import limited_threads
from yingping.parser.pairs import Pairs, extract_pairs
from yingping.parser.parses import Parser, Parses, parse_words
from yingping.text.normalise import fold, normalise
from yingping.text.word_lists import read_word_list
from yingping.text.words import Segmenter, Words


class Reader:
    def __init__(
        self,
        parser: Path | str = folders.BUNDLED_PARSER,
        dictionary: Sequence[str] = (),
        stop_words: Iterable[str] | None = None,
    ) -> None:
        """`parser` is a trained parser's folder, or `ltp:` and the name or folder of LTP's."""
        self.parser_source = parser
        self.segmenter = Segmenter(dictionary)
        if stop_words is None:
            stop_words = read_word_list(folders.STOP_WORDS.read_text(encoding="utf-8"))
        self.stop_words = frozenset(map(fold, stop_words))

    @cached_property
    def parser(self) -> Parser:
        from yingping.core.training import loading
        from yingping.parser.student import Student

        with loading():
            if name := folders.ltp_model(self.parser_source):
                from yingping.parser.ltp import LtpParser

                return LtpParser(name)
            return Student.load(Path(self.parser_source))

    def cut(self, texts: Sequence[str]) -> Words:
        return self.segmenter.cut(list(map(normalise, as_texts(texts))))

    def parse(self, texts: Sequence[str]) -> Parses:
        return self.parse_words(self.cut(texts))

    def parse_words(self, words: Words) -> Parses:
        # Loaded first, since only what is loaded can be limited.
        parser = self.parser
        with limited_threads():
            return parse_words(parser, words)

    def pairs(self, parses: Parses) -> Pairs:
        return extract_pairs(parses, self.stop_words)

    def save(self, folder: Path) -> None:
        """Save the parser and the word lists, so that they travel with a model."""
        is_ltp = folders.ltp_model(self.parser_source)
        if not is_ltp:
            source = Path(self.parser_source)
            (folder / "parser").mkdir()
            for name in [*folders.read_description(source, "parser")["files"], "parser.json"]:
                shutil.copyfile(source / name, folder / "parser" / name)
        content = {
            "ltp": self.parser_source if is_ltp else None,
            "dictionary": self.segmenter.dictionary,
            "stop_words": sorted(self.stop_words),
        }
        (folder / "reader.json").write_text(json.dumps(content, ensure_ascii=False), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Reader":
        content = json.loads((folder / "reader.json").read_bytes())
        parser = content["ltp"] or folder / "parser"
        return cls(parser, content["dictionary"], content["stop_words"])
