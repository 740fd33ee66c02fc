"""Which stored films a user means."""

import difflib
import unicodedata
from collections.abc import Mapping, Sequence

from storage.reviews.snapshot import Snapshot
from yingping.core.errors import YingpingError
from yingping.douban.addresses import film_in_url


def choose_films(snapshot: Snapshot, asked: str | Sequence[str]) -> list[str]:
    """Find films' keys, without duplicates, by id, URL, title or a unique part of a title."""
    if not (asked := [asked] if isinstance(asked, str) else asked):
        return []
    keys = snapshot.table["film"].unique().to_pylist()
    titles = {key: snapshot.titles.get(key, key) for key in keys if key is not None}
    return list(dict.fromkeys(_choose(each, titles, snapshot.aliases) for each in asked))


def _choose(asked: str, titles: Mapping[str, str], aliases: Mapping[str, str]) -> str:
    plain = unicodedata.normalize("NFKC", asked).strip()
    in_url = film_in_url(plain)
    for name in (asked, in_url or plain):
        if (key := aliases.get(name, name)) in titles:
            return key
    wanted = _spelling(plain)
    found = [] if in_url else [key for key in titles if _spelling(titles[key]) == wanted]
    # Digits are not matched in part, since part of one id may be another film's id.
    if wanted and not (found or in_url or wanted.isdigit()):
        found = [key for key in titles if wanted in _spelling(titles[key])]
    if len(found) == 1:
        return found[0]
    if found:
        names = [key if titles[key] == key else f"{key} ({titles[key]})" for key in found[:8]]
        raise YingpingError(f"{asked!r} could be any of {', '.join(names)}. Give one of them.")
    if not titles:
        raise YingpingError("No stored review names its film. Leave out --film.")
    known = difflib.get_close_matches(in_url or plain, titles.values(), n=5, cutoff=0)
    raise YingpingError(
        f"No stored review is of the film {asked!r}. Stored films include {', '.join(known)}. "
        "`yingping summary` lists them all."
    )


def _spelling(title: str) -> str:
    return unicodedata.normalize("NFKC", title).casefold().strip("《》 ")
