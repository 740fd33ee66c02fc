"""What a review praises or blames.

import yingping
yingping.opinions.extract(["画面和音效都很好，但是剧情太拖沓"])
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from yingping.model import Model
    from yingping.opinions.records import Opinion

_CHARACTERS_PER_BATCH = 300_000


def extract(
    texts: Sequence[str],
    model: "Model | None" = None,
    aspects: Mapping[str, Sequence[str]] | None = None,
) -> "list[list[Opinion]]":
    """Each text's opinions, in the order of their targets.

    `model` lends its dictionary, and its parser unless that is light. `aspects` changes the
    grouping, as in `{"action": ["打斗", "武戏"]}`.
    """
    # Imported here because they bring torch, which a report on scored reviews never needs.
    from yingping.columns import consecutive_batches
    from yingping.opinions.aspects import Aspects
    from yingping.opinions.extractor import bundled_extractor, bundled_reader
    from yingping.texts import as_texts

    texts = as_texts(texts)
    grouping, reader = Aspects(aspects), model.reader.for_opinions if model else bundled_reader()
    return [
        opinions
        for rows in consecutive_batches(map(len, texts), _CHARACTERS_PER_BATCH)
        for opinions in bundled_extractor().opinions(
            texts[rows], reader.parse(texts[rows]), grouping
        )
    ]
