"""`opinions`."""

from collections.abc import Iterator
from typing import Any

from flows.cli.console import (
    JsonOption,
    SetOption,
    WorkspaceOption,
    show,
    show_json_list,
    show_table,
)
from flows.cli.reviews import EncodingOption, SheetOption, TextColumnOption
from flows.cli.texts import InputOption, ModelOption, TextsArgument, choose_model, text_batches
from storage.models import ModelRegistry
from storage.workspace import Workspace
from yingping.folders import BUNDLED


def opinions(
    texts: TextsArgument = None,
    file: InputOption = None,
    text_column: TextColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what texts praise or blame."""
    from tasks.engine.sources import Sources
    from yingping.opinions import extract

    batches = text_batches(texts, file, text_column, sheet, encoding)
    place = Workspace.locate(workspace)
    aspects = Sources(place, place.settings(overrides or ())).aspects
    # A model lends only its parser and dictionary, and the bundled ones load faster without it.
    is_bundled = (model or ModelRegistry(place).index().current) == BUNDLED
    lender = None if is_bundled else choose_model(workspace, model, None)

    def records() -> Iterator[dict[str, Any]]:
        for batch in batches:
            for text, found in zip(batch, extract(batch, lender, aspects), strict=True):
                yield {"text": text, "opinions": list(map(vars, found))}

    if as_json:
        show_json_list(records())
        return
    for record in records():
        show(" ".join(record["text"].split()))
        columns = ("sentiment", "aspect", "target", "opinion")
        rows = [["", *(each[name] for name in columns)] for each in record["opinions"]]
        show_table(rows or [["", "no opinion found"]])
