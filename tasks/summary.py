"""Summaries of a workspace's films, and which films a user means."""

import difflib
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from storage.settings import by_name
from storage.workspace import Workspace
from tasks.outputs.scores import ScoredStore, scored_reviews
from yingping.core.errors import YingpingError
from yingping.douban.addresses import film_in_url
from yingping.summary.collection import Collection
from yingping.summary.film import FilmSummary, film_summaries
from yingping.summary.from_words import ErrorProfile
from yingping.summary.records import as_record
from yingping.summary.reviews import Reviews


def summary_records(
    workspace: str | Path | Workspace | None = None,
    overrides: Sequence[str] = (),
    films: str | Sequence[str] = (),
    model: str | None = None,
) -> list[dict[str, Any]]:
    """What `yingping summary --json` prints."""
    place = workspace if isinstance(workspace, Workspace) else Workspace.locate(workspace)
    store = scored_reviews(place, overrides, model)
    return [as_record(film, store.settings.report.language) for film in summaries(store, films)]


def summaries(store: ScoredStore, films: str | Sequence[str] = ()) -> list[FilmSummary]:
    """Of the films as a user names them, or else of all."""
    keys = choose_films(store, films)
    return film_summaries(collection_of(store), keys)


def collection_of(store: ScoredStore) -> Collection:
    snapshot, settings = store.snapshot, store.settings.summary
    return Collection(
        Reviews(store.table),
        ErrorProfile.of(store.record),
        store.aspects,
        snapshot.titles,
        snapshot.shares,
        snapshot.people,
        by_name(settings.nicknames),
        by_name(settings.themes),
    )


def choose_films(store: ScoredStore, asked: str | Sequence[str]) -> list[str]:
    """The key of each, once. A film is an id, an address, a title, or part of one title."""
    keys = store.reviews["film"].unique().drop_null().to_pylist()
    titles = {key: store.snapshot.titles.get(key, key) for key in keys}
    asked = [asked] if isinstance(asked, str) else asked
    return list(dict.fromkeys(_choose(each, titles, store.snapshot.aliases) for each in asked))


def _choose(asked: str, titles: Mapping[str, str], aliases: Mapping[str, str]) -> str:
    plain = unicodedata.normalize("NFKC", asked).strip()
    in_url = film_in_url(plain)
    for name in (asked, in_url or plain):
        if (key := aliases.get(name, name)) in titles:
            return key
    wanted = _spelling(plain)
    found = [] if in_url else [key for key in titles if _spelling(titles[key]) == wanted]
    # Part of an id is another film's id.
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
