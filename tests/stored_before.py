"""Writes an import as the releases up to 0.4.0 did."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from storage.reviews.parts import conform, part_names


def store_as_format_1(workspace, name, rows):
    table = conform(pa.Table.from_pylist([row | {"source": name} for row in rows]))
    notes = {"format": 1, "about": name, "started": "2024-05-01 08:00:00"}
    table = table.drop_columns(["platform", "writer"]).replace_schema_metadata(
        {"yingping": json.dumps(notes)}
    )
    workspace.reviews.mkdir(parents=True, exist_ok=True)
    number = len(part_names(workspace.reviews)) + 1
    pq.write_table(table, workspace.reviews / f"{number:06}-import-{number}.parquet")
