"""What a review praises or blames.

import yingping
yingping.opinions.extract(["画面和音效都很好，但是剧情太拖沓"])
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from yingping.model.model import Model
    from yingping.opinions.records import Opinion

_CHARACTERS_PER_BATCH = 300_000


def extract(
    texts: Iterable[str],
    model: "Model | None" = None,
    aspects: Mapping[str, Sequence[str]] | None = None,
) -> "list[list[Opinion]]":
    """Each text's opinions, in the order of their places.

    `model` lends its dictionary. `aspects` changes the grouping, as in `{"sets": ["布景"]}`.
    """
    # Imported here because they bring torch, which a report on scored reviews never needs.
    from yingping.core.arrays import consecutive_batches
    from yingping.core.texts import as_texts
    from yingping.opinions.aspects import Aspects
    from yingping.opinions.extractor import bundled_extractor
    from yingping.opinions.records import restore
    from yingping.text.normalise import normalise
    from yingping.text.words import Segmenter

    texts = as_texts(texts)
    grouping, segmenter = Aspects(aspects), model.reader.segmenter if model else Segmenter()
    found = []
    for rows in consecutive_batches(map(len, texts), _CHARACTERS_PER_BATCH):
        words = segmenter.cut(list(map(normalise, texts[rows])))
        for text, own in zip(
            texts[rows], bundled_extractor().opinions(texts[rows], words), strict=True
        ):
            found.append([restore(text, stored, grouping) for stored in own])
    return found
