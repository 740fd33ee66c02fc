"""What Douban's reviewers think of a film, and why.

import yingping
yingping.load().predict(["开头有点拖沓，但是后面太精彩了"])
yingping.opinions.extract(["开头有点拖沓，但是后面太精彩了"])
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yingping import opinions
from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED_MODEL, expand_home

if TYPE_CHECKING:
    from yingping.model.model import Model

__all__ = ["YingpingError", "load", "opinions", "summarise"]


def load(folder: str | Path | None = None) -> "Model":
    """The model in `folder`, or the bundled one."""
    # Imported here because it brings torch, which most commands never need.
    from yingping.model.model import Model

    return Model.load(BUNDLED_MODEL if folder is None else expand_home(folder).resolve())


def summarise(
    reviews: Any,
    model: "Model | None" = None,
    language: str = "en",
    nicknames: Mapping[str, Sequence[str]] | None = None,
    themes: Mapping[str, Sequence[str]] | None = None,
) -> list[dict[str, Any]]:
    """Each film's summary, as `yingping summary --json` gives it.

    `reviews` are texts, or a table with `text` and any of `film`, `stars`, `time` and `votes`.
    """
    from yingping.render.records import as_record
    from yingping.render.wording import Wording
    from yingping.summary.in_memory import summarise_table

    say = Wording(language)
    found = summarise_table(reviews, model or load(), nicknames or {}, themes or {})
    return [as_record(each, say) for each in found]
