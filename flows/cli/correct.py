"""The `correct` command."""

from typing import Annotated, Any

import typer

from flows.cli.console import show, show_json, show_table
from flows.cli.options import CommonOptions
from yingping.core.errors import YingpingError


def _option(metavar: str, purpose: str) -> Any:
    return typer.Option(metavar=metavar, help=purpose)


def correct(
    common: CommonOptions,
    film: Annotated[str | None, _option("F", "An id, URL or title. One film needs none.")] = None,
    shares: Annotated[str | None, _option("G,M,B", "Its true shares, in percent.")] = None,
    hide: Annotated[list[str] | None, _option("NAME", "Hide a theme, person or point.")] = None,
    rename: Annotated[list[str] | None, _option("NAME=NEW", "Rename one.")] = None,
    merge: Annotated[list[str] | None, _option("NAME=OTHER", "Count one under another.")] = None,
    add_theme: Annotated[list[str] | None, _option("NAME=WORDS", "Count these words.")] = None,
    add_person: Annotated[list[str] | None, _option("NAME=WORDS", "With nicknames.")] = None,
    add_point: Annotated[list[str] | None, _option("TEXT=SIDE", "With praise or blame.")] = None,
    verdict: Annotated[
        list[str] | None, _option("REVIEW=GRADE", "An id or words, with good, middling or bad.")
    ] = None,
    exclude: Annotated[
        list[str] | None, _option("POINT=REVIEW", "Take a review out of a point's count.")
    ] = None,
    undo: Annotated[int | None, _option("N", "Take a correction back.")] = None,
) -> None:
    """Correct one film's summary for good. With no option, list the corrections."""
    from flows.reporting import summaries
    from storage.corrections import Corrections
    from tasks import correcting
    from tasks.engine.pipeline import Pipeline
    from yingping.render.wording import Wording

    place = common.workspace
    say = Wording(place.settings(common.overrides).report.language)
    asked: list[tuple[Any, str, list[str]]] = [("hide", name, []) for name in hide or ()]
    asked += [("shares", "", [shares])] if shares is not None else []
    options = {"rename": rename, "merge": merge, "verdict": verdict}
    options |= {"theme": add_theme, "person": add_person, "point": add_point, "exclude": exclude}
    for action, given in options.items():
        for name, *values in (each.replace("＝", "=").rsplit("=", 1) for each in given or ()):
            asked.append((action, name, values))
    if undo is not None:
        correcting.undo(place, undo, say)
    summary = None
    if asked:
        summary, *others = summaries(Pipeline.ready(place, common.overrides), film or ())
        if others:
            raise YingpingError("The workspace holds several films. Name one with --film.")
        checked = [correcting.checked(summary, *each, say) for each in asked]
        correcting.store(place, summary.film.film, checked)
    entries = Corrections.load(place).in_force
    if common.as_json:
        rows = ({"number": e.number, "film": e.film, **vars(e.correction)} for e in entries)
        show_json([{key: row[key] for key in row if key != "targets"} for row in rows])
        return
    show_table(
        [
            [e.number, e.film or "–", correcting.described(e.correction, say, summary)]
            for e in entries
        ]
    )
    show(say("correct_undo_hint" if entries else "no_corrections"))
