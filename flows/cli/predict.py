"""`predict` and `evaluate`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flows.cli.console import (
    JsonOption,
    SetOption,
    WorkspaceOption,
    say,
    show,
    show_json,
    show_json_list,
)
from flows.cli.reviews import (
    EncodingOption,
    RatingColumnOption,
    ScaleOption,
    SheetOption,
    TextColumnOption,
)
from flows.cli.texts import (
    InputOption,
    ModelOption,
    TextsArgument,
    choose_model,
    file_batches,
    refuse_to_replace,
    require_one_source,
)
from flows.cli.training import show_scores
from tasks.engine.meter import Meter
from yingping.errors import YingpingError

if TYPE_CHECKING:
    import pyarrow as pa

    from yingping.model import Model

Record = dict[str, Any]


def predict(
    texts: TextsArgument = None,
    file: InputOption = None,
    output: Annotated[
        Path | None, typer.Option(help="Write every input row, with its verdict, to this file.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the words and pairs that moved each verdict.")
    ] = False,
    text_column: TextColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether texts are positive, negative or uncertain."""
    require_one_source(texts, file)
    if output:
        from storage.files.writers import check_writable

        check_writable(output)
        refuse_to_replace(file, output)
    batches: Iterable[tuple[list[str], pa.Table | None]] = [(texts or [], None)]
    if file:
        batches = (
            (batch.text, batch.rows) for batch in file_batches(file, text_column, sheet, encoding)
        )
    judge = choose_model(workspace, model, overrides)
    judged = ((_records(judge, each, explain), rows) for each, rows in batches)
    if output:
        count = _write(output, judged, explain)
        if as_json:
            show_json({"output": output.resolve(), "rows": count})
        say(f"Wrote {count:,} rows to {output}.")
    elif as_json:
        show_json_list(record for records, _ in judged for record in records)
    else:
        if explain:
            say("Each figure is what a word or pair adds to the log odds of praise, in this text.")
        for records, _ in judged:
            show_verdicts(records)


def _records(model: "Model", texts: list[str], explain: bool) -> list[Record]:
    records = [asdict(verdict) for verdict in model.predict(texts)]
    for record in records if explain else ():
        record["explanation"] = asdict(model.explain(record["text"]))
    return records


def show_verdicts(records: Iterable[Record]) -> None:
    for record in records:
        text = " ".join(record["text"].split())
        show(f"{record['sentiment']:<9}  {record['p_positive']:.2f}  {text}")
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


def _write(
    output: Path, judged: Iterable[tuple[list[Record], "pa.Table | None"]], explain: bool
) -> int:
    import pyarrow as pa

    from storage.files.writers import write_tables

    types = {"p_positive": pa.float64(), "sentiment": pa.string()}
    types |= dict.fromkeys(("words", "pairs") if explain else (), pa.string())
    count = 0

    def tables(meter: Meter) -> Iterator[pa.Table]:
        nonlocal count
        for records, rows in judged:
            records = [record | _reasons(record) for record in records]
            table = pa.table({"text": [r["text"] for r in records]}) if rows is None else rows
            for name, kind in types.items():
                free_name = name
                while free_name in table.column_names:
                    free_name = f"yingping_{free_name}"
                table = table.append_column(free_name, pa.array([r[name] for r in records], kind))
            count += len(table)
            meter("rows", count, 0)
            yield table

    with Meter("predict") as meter:
        write_tables(output, tables(meter))
    return count


def evaluate(
    file: Annotated[Path, typer.Argument(help="A file of rated reviews.", show_default=False)],
    text_column: TextColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    rating_column: RatingColumnOption = None,
    scale: ScaleOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on rated reviews."""
    import numpy as np

    from storage.files.rated_file import read_rated
    from yingping.evaluation import metrics

    opened, batches = read_rated(
        file,
        text_column=text_column,
        rating_column=rating_column,
        scale=scale,
        sheet=sheet,
        encoding=encoding,
    )
    say(opened.describe())
    judge = choose_model(workspace, model, overrides)
    parts = []
    with Meter("evaluate") as meter:
        for batch in batches:
            texts = batch["text"].to_pylist()
            parts.append(
                (batch["label"].to_numpy(), judge.p_positive(texts), judge.trained_on(texts))
            )
            meter("reviews", sum(len(part[0]) for part in parts), 0)
    labels, chances, is_seen = map(np.concatenate, zip(*parts, strict=True))
    if not len(labels):
        raise YingpingError(
            f"No review in {file} has a label: three stars and unrated have none. "
            "Give reviews rated 1, 2, 4 or 5."
        )
    scores = metrics.score(labels, chances)
    unseen = metrics.score(labels[~is_seen], chances[~is_seen]) if not is_seen.all() else None
    if is_seen.any():
        say(f"The model trained on {is_seen.sum():,} of these texts, which flatters its scores.")
    if as_json:
        show_json(scores | {"trained_on": int(is_seen.sum()), "unseen": unseen})
        return
    rows = {f"{len(labels):,} reviews": scores}
    if unseen and is_seen.any():
        rows[f"{unseen['n']:,} unseen"] = unseen
    show_scores(rows)
