"""The `predict` and `evaluate` commands."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flows.cli.console import say, show, show_json, show_json_list
from flows.cli.options import CommonOptions, ModelOption, OverwriteOption, RatedFileOptions
from flows.cli.texts import (
    TextOptions,
    choose_model,
    table_output,
    with_columns,
    write_output,
)
from flows.cli.training import show_scores
from tasks.engine.meter import Meter
from yingping.model.records import verdict_records

if TYPE_CHECKING:
    import pyarrow as pa


Record = dict[str, Any]


def predict(
    common: CommonOptions,
    given: TextOptions,
    output: Annotated[
        Path | None, typer.Option(help="Write every input row, with its verdict, to this file.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the words and pairs that moved each verdict.")
    ] = False,
    clauses: Annotated[
        bool, typer.Option("--clauses", help="Show the side that each clause takes.")
    ] = False,
    overwrite: OverwriteOption = False,
    model: ModelOption = None,
) -> None:
    """Say whether texts are positive, negative or uncertain, and how many stars they suggest."""
    if output:
        output = table_output(output, common.workspace, given.file, overwrite)
    batches = given.batches()
    judge = choose_model(common, model)
    judged = ((verdict_records(judge, texts, explain), rows) for texts, rows in batches)
    if output:
        extras = ["words", "pairs"] * explain + ["clauses"] * clauses
        write_output(output, (_table(*each, extras) for each in judged), "rows", common.as_json)
    elif common.as_json:
        show_json_list(record for records, _ in judged for record in records)
    else:
        if explain:
            say("Each figure is what a word or pair adds to the log odds of praise, in this text.")
        for records, _ in judged:
            show_verdicts(records, clauses)


def show_verdicts(records: Iterable[Record], clauses: bool = False) -> None:
    for record in records:
        text = " ".join(record["text"].split())
        figures = f"{record['p_positive']:.2f}  {record['stars']:.1f} stars"
        show(f"{record['sentiment']:<9}  {figures}  {text}")
        for clause in record["clauses"] if clauses else ():
            show(f"{clause['side']:>15}  {' '.join(clause['text'].split())}")
        for name, line in _reasons(record).items():
            if line:
                show(f"{name:>15}  {line}")


def _reasons(record: Record) -> dict[str, str]:
    if not (reasons := record.get("explanation")):
        return {}
    words = (f"{each['word']} {each['effect']:+.2f}" for each in reasons["words"])
    pairs = (
        f"{each['dependent']}→{each['head']} ({each['relation']}) {each['effect']:+.2f}"
        for each in reasons["pairs"]
    )
    return {"words": ", ".join(words), "pairs": ", ".join(pairs)}


def _cells(record: Record, extras: list[str]) -> Record:
    cells = record | _reasons(record) | {"stars_by_words": record["stars"]}
    if "clauses" in extras:
        clauses = (f"[{each['side']}] {each['text'].strip()}" for each in record["clauses"])
        cells["clauses"] = " ".join(clauses)
    return cells


def _table(records: list[Record], rows: "pa.Table | None", extras: list[str]) -> "pa.Table":
    import pyarrow as pa

    types = {"p_positive": pa.float64(), "sentiment": pa.string(), "stars_by_words": pa.float64()}
    types |= dict.fromkeys(extras, pa.string())
    cells = [_cells(record, extras) for record in records]
    columns = {name: pa.array([c[name] for c in cells], kind) for name, kind in types.items()}
    table = pa.table({"text": [each["text"] for each in records]}) if rows is None else rows
    return with_columns(table, columns)


def evaluate(
    common: CommonOptions,
    reading: RatedFileOptions,
    file: Annotated[Path, typer.Argument(help="A file of rated reviews.", show_default=False)],
    model: ModelOption = None,
) -> None:
    """Score a model on rated reviews."""
    from storage.files.rated_file import read_rated
    from yingping.model import rated

    opened, batches = read_rated(file, **vars(reading))
    say(opened.describe())
    judge = choose_model(common, model)
    with Meter("evaluate") as meter:
        scores = rated.evaluate(judge, batches, meter)
    if seen := scores["trained_on"]:
        say(f"The model trained on {seen:,} of these texts, which flatters its scores.")
    if common.as_json:
        show_json(scores)
        return
    rows = {f"{scores['n']:,} reviews": scores}
    if seen and (unseen := scores["unseen"]):
        rows[f"{unseen['n']:,} unseen"] = unseen
    show_scores(rows)
    if scores["stars_error"] is not None:
        show(f"The expected stars are off by {scores['stars_error']:.2f} on average.")
