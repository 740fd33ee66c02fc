"""The few numbers that are fitted to the bundled model's outputs."""

import json
from functools import cache
from typing import Any

from yingping.topics.background import FOLDER

FILE = FOLDER / "fitted.json"


@cache
def fitted() -> dict[str, Any]:
    numbers: dict[str, Any] = json.loads(FILE.read_bytes())
    return numbers
