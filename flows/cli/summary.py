"""The `summary` command."""

from flows.cli.console import show, show_json_list, show_table
from flows.cli.options import FilmOptions, PlatformOption
from tasks.engine.startup import collect_garbage_seldom


def summary(common: FilmOptions, platform: PlatformOption = None) -> None:
    """Say what a film's reviews come to: shares, key points, themes and people."""
    # This command is short-lived, so it can collect garbage less often than a server.
    collect_garbage_seldom(2_000_000)
    from flows.reporting import summaries
    from tasks.engine.pipeline import Pipeline
    from yingping.render.records import as_record
    from yingping.render.sentences import sentences
    from yingping.render.terminal import sections
    from yingping.render.wording import Wording

    pipeline = Pipeline.ready(common.workspace, common.overrides, common.model)
    say = Wording(pipeline.settings.report.language)
    found = summaries(pipeline, common.films, platform)
    if common.as_json:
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
