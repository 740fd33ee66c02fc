"""What Douban's reviewers think of a film, and why.

import yingping
yingping.load().predict(["开头有点拖沓，但是后面太精彩了"])
yingping.opinions.extract(["开头有点拖沓，但是后面太精彩了"])
"""

from pathlib import Path
from typing import TYPE_CHECKING

from yingping import opinions
from yingping.errors import YingpingError
from yingping.folders import BUNDLED_MODEL, expand_home

if TYPE_CHECKING:
    from yingping.model import Model

__all__ = ["YingpingError", "load", "opinions"]


def load(folder: str | Path | None = None) -> "Model":
    """The model in `folder`, or the bundled one."""
    # Imported here because it brings torch, which most commands never need.
    from yingping.model import Model

    return Model.load(BUNDLED_MODEL if folder is None else expand_home(folder).resolve())
