"""`summary`."""

from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli.console import (
    JsonOption,
    SetOption,
    WorkspaceOption,
    show,
    show_json_list,
    show_table,
)
from flows.cli.texts import ModelOption
from storage.workspace import Workspace

if TYPE_CHECKING:
    from yingping.summary.film import FilmSummary


class Language(StrEnum):
    en = "en"
    zh = "zh"


FilmsOption = Annotated[
    list[str] | None,
    typer.Option("--film", help="A film's id, URL or title. May be repeated. Default: all."),
]
LanguageOption = Annotated[
    Language | None, typer.Option(help="Default: the setting report.language.")
]


def summary(
    films: FilmsOption = None,
    language: LanguageOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a film's reviews come to: shares, themes, people and repeated texts."""
    from tasks.outputs.scores import scored_reviews
    from tasks.summary import summaries
    from yingping.summary.records import as_record

    store = scored_reviews(Workspace.locate(workspace), overrides or (), model)
    chosen = language or store.settings.report.language
    found = summaries(store, films or ())
    if as_json:
        show_json_list(map(partial(as_record, language=chosen), found))
        return
    for film in found:
        if film is not found[0]:
            show("\n" + "=" * 80 + "\n")
        _show_film(film, chosen)


def _show_film(film: "FilmSummary", language: str) -> None:
    from yingping.summary.sentences import sentences
    from yingping.summary.terminal import sections

    for sentence in sentences(film, language):
        show(" ".join(sentence.split()))
    for rows in sections(film, language):
        show("")
        show_table(rows)
