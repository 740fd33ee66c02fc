"""User dictionaries and stop-word files."""

import re

_FREQUENCY_AND_TAG = re.compile(r"(\s+\d+(\s+[a-z]+)?|(?<=[^\x00-\x7f])\s+[a-z]{1,4})$")


def read_word_list(content: str) -> list[str]:
    """One word a line. `#` starts a comment line, and jieba's frequency and tag are ignored."""
    lines = (line.strip() for line in content.splitlines())
    entries = (line for line in lines if line and not line.startswith("#"))
    return sorted({_FREQUENCY_AND_TAG.sub("", entry) for entry in entries})
