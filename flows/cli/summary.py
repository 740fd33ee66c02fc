"""`summary`."""

from enum import StrEnum
from typing import Annotated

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


class Language(StrEnum):
    en = "en"
    zh = "zh"


FilmsOption = Annotated[
    list[str] | None,
    typer.Option("--film", help="A film's id, URL or title. May be repeated. Default: all."),
]
PlatformOption = Annotated[
    str | None, typer.Option(help="Read only the reviews from this site, such as douban.")
]
LanguageOption = Annotated[
    Language | None, typer.Option(help="Default: the setting report.language.")
]


def summary(
    films: FilmsOption = None,
    platform: PlatformOption = None,
    language: LanguageOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a film's reviews come to: shares, themes, people and repeated texts."""
    from flows.reporting import summaries
    from tasks.engine.pipeline import Pipeline
    from yingping.render.records import as_record
    from yingping.render.sentences import sentences
    from yingping.render.terminal import sections
    from yingping.render.wording import Wording

    pipeline = Pipeline.ready(Workspace.locate(workspace), overrides or (), model)
    say = Wording(language or pipeline.settings.report.language)
    found = summaries(pipeline, films or (), platform)
    if as_json:
        show_json_list(as_record(film, say) for film in found)
        return
    for film in found:
        if film is not found[0]:
            show("\n" + "=" * 80 + "\n")
        for sentence in sentences(film, say):
            show(" ".join(sentence.split()))
        for rows in sections(film, say):
            show("")
            show_table(rows)
