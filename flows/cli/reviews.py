"""The `import`, `export` and `remove` commands."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from flows.cli.console import say, show, show_json, show_table
from flows.cli.options import CommonOptions, OverwriteOption, RatedFileOptions
from yingping.core.errors import YingpingError


@dataclass
class ImportOptions(RatedFileOptions):
    film_column: Annotated[
        str | None, typer.Option(metavar="C", help="The film's column, or `none`.")
    ] = None
    time_column: Annotated[
        str | None, typer.Option(metavar="C", help="The time's column, or `none`.")
    ] = None
    votes_column: Annotated[
        str | None, typer.Option(metavar="C", help="The votes' column, or `none`.")
    ] = None
    date_order: Annotated[
        str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read 03/04/2019.")
    ] = None
    separator: Annotated[
        str | None, typer.Option(metavar="S", help="What parts a line's fields, such as `::`.")
    ] = None


def import_reviews(
    common: CommonOptions,
    reading: ImportOptions,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="Tables, text files, saved pages, or folders."),
    ] = None,
    film: Annotated[
        str | None,
        typer.Option("--film", help="The id, URL or title of the film, where a file names none."),
    ] = None,
    platform: Annotated[
        str | None, typer.Option(metavar="NAME", help="The site that the reviews are from.")
    ] = None,
    same_film: Annotated[
        list[str] | None,
        typer.Option(metavar="ID=TITLE", help="Declare two names to be of one film."),
    ] = None,
    skip_bad_lines: Annotated[
        bool, typer.Option("--skip-bad-lines", help="Go on past lines that cannot be read.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the reading and a few rows. Store nothing.")
    ] = False,
) -> None:
    """Add reviews from files and saved pages. If one file is refused, nothing is stored."""
    from storage.files.importing import import_files
    from storage.reviews import ReviewStore

    if not (files or same_film):
        raise YingpingError("Name what to import, as in `yingping import reviews.csv`.")
    report = import_files(
        ReviewStore(common.workspace),
        files or [],
        film=film,
        platform=platform,
        same_films=same_film or [],
        skip_bad_lines=skip_bad_lines,
        dry_run=dry_run,
        tell=say,
        **vars(reading),
    )
    if common.as_json:
        show_json(vars(report))
        return
    if report.first_rows:
        rows = [["" if c is None else str(c)[:30] for c in r.values()] for r in report.first_rows]
        show_table([list(report.first_rows[0]), *rows])
    updated = f" ({report.updated:,} of them updated)" if report.updated else ""
    outcome = f"added {report.added:,}, duplicates {report.duplicates:,}{updated}"
    skipped = report.skipped.total()
    if dry_run:
        show(f"Read {report.read:,}: {report.read - skipped:,} usable, skipped {skipped:,}.")
    else:
        show(f"Read {report.read:,}: {outcome}, skipped {skipped:,}.")
    for reason, count in report.skipped.most_common():
        show(f"  {count:,} skipped: {reason}")
    if report.unreadable_times:
        show(f"  {report.unreadable_times:,} kept without their time, which could not be read")
    if report.duplicates > report.updated:
        show("  A duplicate has been stored before, or is a row that was fetched twice.")
    if dry_run:
        show("This was a dry run, so nothing was stored.")
    # A repeated import has the first one's number, so undoing it would remove those reviews.
    if report.number and (report.added or report.updated or not report.duplicates):
        show(f"This is import {report.number}. `yingping remove {report.number}` undoes it.")


def export_reviews(
    common: CommonOptions,
    file: Annotated[Path, typer.Argument(help="A .csv, .tsv, .xlsx, .jsonl or .parquet file.")],
    scores: Annotated[
        bool, typer.Option("--scores", help="Add the current model's verdicts and opinions.")
    ] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Write the stored reviews to a file, which `import` reads back unchanged."""
    from storage.files.importing import export_tables
    from storage.files.outputs import check_output
    from storage.files.writers import check_writable, write_tables
    from storage.reviews import ReviewStore

    place = common.workspace
    target = check_output(file, place, overwrite=overwrite)
    check_writable(target)
    store = ReviewStore(place)
    if not store.count():
        raise YingpingError(
            f"There are no reviews in {place.root}. Add some with `yingping import` or "
            "`yingping crawl`, or name another --workspace."
        )
    tables = export_tables(store)
    if scores:
        from flows.reporting import with_scores

        tables = with_scores(place, common.overrides, tables)
    rows = write_tables(target, tables)
    if common.as_json:
        show_json({"file": str(file), "reviews": rows})
    else:
        show(f"Wrote {rows:,} reviews to {file}.")


def remove_reviews(
    common: CommonOptions,
    number: Annotated[
        int | None, typer.Argument(help="The import or crawl to undo. Leave it out to list them.")
    ] = None,
) -> None:
    """Undo one import or crawl. Reviews that another one also brought stay."""
    from storage.reviews import ReviewStore

    store = ReviewStore(common.workspace)
    if number is not None:
        removed = store.remove(number)
        if common.as_json:
            show_json({"number": number, "removed": removed, "kept_in": store.removed_folder})
        else:
            gone = "" if removed is None else f": {removed:,} reviews left the store"
            show(f"Undid {number}{gone}. Its files stay in {store.removed_folder} until deleted.")
        return
    additions = store.additions()
    if common.as_json:
        show_json([vars(addition) for addition in additions])
    elif additions:
        rows = [(a.number, a.kind, a.started, f"{a.rows:,}", a.about) for a in additions]
        show_table([("number", "kind", "started", "rows", "from"), *rows])
        say("`yingping remove NUMBER` undoes one.")
    else:
        show("Nothing has been imported or crawled.")
