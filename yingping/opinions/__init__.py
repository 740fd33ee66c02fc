"""What a review praises or blames.

import yingping
yingping.opinions.extract(["画面和音效都很好，但是剧情太拖沓"])
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from yingping.model.model import Model
    from yingping.opinions.records import Opinion


def extract(
    texts: Iterable[str],
    model: "Model | None" = None,
    aspects: Mapping[str, Sequence[str]] | None = None,
) -> "list[list[Opinion]]":
    """Each text's opinions, in the order of their places.

    A `model` without heads for opinions lends only its dictionary to the bundled one.
    `aspects` changes the grouping, as in `{"sets": ["布景"]}`.
    """
    # Imported here because it brings torch, which a report on scored reviews never needs.
    from yingping.model.model import bundled_model

    return [list(each.opinions) for each in (model or bundled_model()).analyse(texts, aspects)]
