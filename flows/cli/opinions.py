"""The `opinions` command."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flows.cli.console import show, show_json_list, show_table
from flows.cli.options import CommonOptions, ModelOption, OverwriteOption, WorkspaceOptions
from flows.cli.texts import (
    TextOptions,
    choose_model,
    table_output,
    with_columns,
    write_output,
)
from storage.models import ModelRegistry
from yingping.core.folders import BUNDLED

if TYPE_CHECKING:
    import pyarrow as pa


def opinions(
    common: CommonOptions,
    given: TextOptions,
    output: Annotated[
        Path | None, typer.Option(help="Write a row for each opinion to this file.")
    ] = None,
    overwrite: OverwriteOption = False,
    model: ModelOption = None,
) -> None:
    """Say what texts praise or blame."""
    from tasks.engine.sources import Sources
    from yingping.model.records import opinion_records

    place = common.workspace
    if output:
        output = table_output(output, place, given.file, overwrite)
    batches = given.batches()
    aspects = Sources(place, place.settings(common.overrides)).aspects
    # Opinions come from the bundled model by default, so it is not announced.
    is_bundled = (model or ModelRegistry(place).index().current) == BUNDLED
    chosen = None if is_bundled else choose_model(WorkspaceOptions(common.folder), model)
    found = ((opinion_records(chosen, batch, aspects), rows) for batch, rows in batches)

    if output:
        write_output(output, _tables(found), "opinions", common.as_json)
    elif common.as_json:
        show_json_list(record for records, _ in found for record in records)
    else:
        for record in (record for records, _ in found for record in records):
            show(" ".join(record["text"].split()))
            columns = ("sentiment", "aspect", "target", "opinion")
            rows = [["", *(each[name] for name in columns)] for each in record["opinions"]]
            show_table(rows or [["", "no opinion found"]])


def _tables(
    found: Iterable[tuple[list[dict[str, Any]], "pa.Table | None"]],
) -> Iterator["pa.Table"]:
    """Yield tables with a row for each opinion, after its review's input row and number."""
    import pyarrow as pa

    from yingping.opinions.records import FIELD_TYPES

    done = 0
    for records, rows in found:
        owners = [number for number, record in enumerate(records) for _ in record["opinions"]]
        opinions = [each for record in records for each in record["opinions"]]
        columns = {"review": pa.array([done + number + 1 for number in owners], pa.int64())} | {
            name: pa.array([each[name] for each in opinions], kind)
            for name, kind in FIELD_TYPES.items()
        }
        table = pa.table({"text": [each["text"] for each in records]}) if rows is None else rows
        done += len(records)
        yield with_columns(table.take(pa.array(owners, pa.int64())), columns)
