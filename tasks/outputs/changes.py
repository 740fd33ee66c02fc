"""The `detect` stage's artifact: each film's changes, in the order of the summary's films."""

from pathlib import Path

from pydantic import TypeAdapter

from storage.artifacts import Artifact
from storage.summaries import read_summaries
from yingping.changes.news import FilmChanges
from yingping.render.news import FilmNews
from yingping.render.wording import Wording

_FILE, _CHANGES = "changes.json", TypeAdapter(list[FilmChanges])


def write_changes(folder: Path, changes: list[FilmChanges]) -> None:
    (folder / _FILE).write_bytes(_CHANGES.dump_json(changes))


def read_changes(changes: Artifact) -> list[FilmChanges]:
    return _CHANGES.validate_json((changes / _FILE).read_bytes())


def read_news(summary: Artifact, changes: Artifact, say: Wording) -> list[FilmNews]:
    films = zip(read_summaries(summary.folder), read_changes(changes), strict=True)
    return [FilmNews(*own, say) for own in films]
