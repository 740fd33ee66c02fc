"""These limits on input files bound time and memory, and are far above real reviews' needs."""

COLUMNS = 2_000
NESTING = 32
UNPACKED_BYTES = 1 << 30
"""This applies to a workbook, and to each row group of a Parquet file."""
SHEET_CELLS = 50_000_000
JSON_BYTES = 256 << 20
"""A JSON document is read whole. JSON Lines is streamed, and has no limit."""
DATABASE_VALUE_BYTES = 20 << 20
PAGE_BYTES = 20 << 20
