"""A model's description vouches for its files, so a tool that changes one must write it again."""

import json

from yingping.core import folders


def describe_again(folder, **record):
    """Keyword arguments are added to the model's record."""
    path = folder / "model.json"
    description = json.loads(path.read_bytes())
    description["record"] |= record
    path.unlink()
    own = {key: description[key] for key in description if key not in ("files", "digest")}
    folders.describe(folder, "model", own)
