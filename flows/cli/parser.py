"""`pairs`, `parse`, and the `parser` commands."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flows.cli.console import (
    JsonOption,
    SetOption,
    WorkspaceOption,
    checked_workspace,
    say,
    show,
    show_json,
    show_json_list,
    show_table,
)
from flows.cli.reviews import EncodingOption, OverwriteOption, SheetOption, TextColumnOption
from flows.cli.texts import (
    InputOption,
    TextsArgument,
    choose_model,
    file_batches,
    text_batches,
)
from storage.atomic import replacing
from storage.files.outputs import check_output
from storage.workspace import Workspace
from tasks.engine.meter import Meter
from yingping.core.errors import YingpingError
from yingping.core.threads import idle_cores, limited_threads

if TYPE_CHECKING:
    from yingping.parser.parses import Parses
    from yingping.parser.reader import Reader
    from yingping.parser.treebank import Sentence

ReaderOption = Annotated[
    str | None,
    typer.Option("--model", metavar="DIR", help="Use this model's parser and word lists."),
]


class Format(StrEnum):
    JSONL = "jsonl"
    CONLL = "conll"


def pairs(
    texts: TextsArgument = None,
    file: InputOption = None,
    text_column: TextColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: ReaderOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the semantic word pairs of texts."""
    reader = _reader(workspace, overrides, model)
    records: Iterator[dict[str, Any]] = (
        {"text": text, "pairs": reader.pairs(parses).as_records()}
        for text, parses in _parsed(reader, text_batches(texts, file, text_column, sheet, encoding))
    )
    if as_json:
        show_json_list(records)
        return
    for record in records:
        show(" ".join(record["text"].split()))
        rows = [
            [
                "",
                pair["dependent"],
                "→",
                pair["head"],
                pair["relation"],
                pair["relation_zh"],
                pair["relation_en"],
            ]
            for pair in record["pairs"]
        ]
        show_table(rows or [["", "no pair of words"]])


def parse(
    texts: TextsArgument = None,
    file: InputOption = None,
    output: Annotated[Path | None, typer.Option(help="Write here, not to stdout.")] = None,
    form: Annotated[
        Format | None,
        typer.Option("--format", help="Default: conll for a .conll file, else jsonl."),
    ] = None,
    overwrite: OverwriteOption = False,
    text_column: TextColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: ReaderOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
) -> None:
    """Write whole parses, as JSON Lines or CoNLL."""
    from yingping.parser.treebank import format_conll

    if output:
        output = check_output(
            output, Workspace.locate(workspace), reading=[file], overwrite=overwrite
        )
    reader = _reader(workspace, overrides, model)
    is_conll = form == Format.CONLL if form else bool(output and output.suffix == ".conll")

    def written(text: str, parses: "Parses") -> str:
        if is_conll:
            return format_conll(parses.as_sentences())
        found = {"sentences": parses.as_records(), "pairs": reader.pairs(parses).as_records()}
        return json.dumps({"text": text, **found}, ensure_ascii=False) + "\n"

    chunks = (
        written(*each)
        for each in _parsed(reader, text_batches(texts, file, text_column, sheet, encoding))
    )
    if not output:
        for chunk in filter(None, chunks):
            show(chunk.removesuffix("\n"))
        return
    with (
        replacing(output) as partial,
        partial.open("w", encoding="utf-8", errors="replace") as sink,
    ):
        sink.writelines(chunks)
    say(f"Wrote {output}.")


def _reader(workspace: Path | None, overrides: list[str] | None, model: str | None) -> "Reader":
    from tasks.engine.sources import Sources

    if model:
        return choose_model(workspace, model, overrides).reader
    place = Workspace.locate(workspace)
    return Sources(place, place.settings(overrides or ())).reader()


def _parsed(reader: "Reader", batches: Iterable[list[str]]) -> Iterator[tuple[str, "Parses"]]:
    from yingping.core.arrays import consecutive_batches

    for batch in batches:
        for rows in consecutive_batches(map(len, batch), 200_000):
            parses = reader.parse(batch[rows])
            yield from ((text, parses.text(index)) for index, text in enumerate(batch[rows]))


def train(
    treebank: Annotated[Path, typer.Argument(help="A CoNLL treebank.", show_default=False)],
    output: Annotated[
        Path | None, typer.Option(help="The parser's folder. Default: parser/ in the workspace.")
    ] = None,
    text: Annotated[
        list[Path] | None,
        typer.Option(help="Reviews for a BERT teacher to parse. May be repeated."),
    ] = None,
    exclude: Annotated[
        list[Path] | None,
        typer.Option(help="A CoNLL file, such as a test set, whose sentences must not be learned."),
    ] = None,
    encoder: Annotated[
        str, typer.Option(help="The teacher's BERT: a name or a folder.")
    ] = "google-bert/bert-base-chinese",
    teacher_epochs: Annotated[int, typer.Option(min=1)] = 4,
    words: Annotated[
        int, typer.Option(min=1, help="Words for the teacher to parse, shared among the files.")
    ] = 600_000,
    epochs: Annotated[int, typer.Option(min=1, help="The small parser's epochs.")] = 14,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a parser. With --text it is distilled from a teacher. Run again to resume."""
    from yingping.parser.recipe import ParserTraining, train_parser

    place = checked_workspace(workspace, overrides)
    output = check_output(output or place.root / "parser", place)
    _refuse_other_files(output)
    sentences = _read_treebank(treebank)
    held_out = [sentence for path in exclude or () for sentence in _read_treebank(path)]
    sources = [
        [review for batch in file_batches(path) for review in batch.text] for path in text or ()
    ]
    recipe = ParserTraining(encoder if sources else None, teacher_epochs, words, epochs)
    checkpoints = place.root / "parser-checkpoints"
    with place.lock("parser-training"), Meter("parser") as meter, limited_threads(idle_cores()):
        student, record = train_parser(sentences, sources, held_out, recipe, checkpoints, meter)
        with replacing(output) as partial:
            student.save(partial, record)
    scores = record["validation"]
    if as_json:
        show_json({"lf": scores["lf"], "uf": scores["uf"], "parser": output.resolve()} | record)
    else:
        show(f"On validation sentences: LF {scores['lf']:.3f}, UF {scores['uf']:.3f}")
    say(f"To use it: --set text.parser={output}\nThe checkpoints in {checkpoints} may be deleted.")


def shrink(
    files: Annotated[list[Path], typer.Argument(help="Reviews to learn from.", show_default=False)],
    output: Annotated[
        Path | None, typer.Option(help="Its folder. Default: light-parser/ in the workspace.")
    ] = None,
    words: Annotated[int, typer.Option(min=10_000, help="Most words to learn from.")] = 1_500_000,
    epochs: Annotated[int, typer.Option(min=1)] = 4,
    text_column: TextColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Distil text.parser into a rougher, quicker one, for a model that must predict fast."""
    from yingping.parser import shrink
    from yingping.parser.student import Student

    place = checked_workspace(workspace, overrides)
    output = check_output(output or place.root / "light-parser", place)
    _refuse_other_files(output)
    reader = _reader(workspace, overrides, None)
    if output.resolve() == Path(reader.parser_source).resolve():
        raise YingpingError(f"{output} is the parser to learn from. Give --output another folder.")
    full = reader.parser
    if not isinstance(full, Student):
        raise YingpingError("LTP cannot be shrunk. Set text.parser to bundled or to a folder.")
    texts = [
        text
        for path in files
        for batch in text_batches(None, path, text_column, sheet, encoding)
        for text in batch
    ]
    with Meter("parser") as meter, limited_threads(idle_cores()):
        light, record = shrink.shrink(full, texts, words, epochs, meter)
    with replacing(output) as partial:
        light.save(partial, record)
    scores = record["agreement"]
    if as_json:
        show_json({"lf": scores["lf"], "uf": scores["uf"], "parser": output.resolve()} | record)
    else:
        show(f"Agreement with the full parser: LF {scores['lf']:.3f}, UF {scores['uf']:.3f}")
    say(f"To use it: --set text.parser={output}")


def _refuse_other_files(output: Path) -> None:
    """A parser is replaced with its whole folder."""
    from yingping.parser.student import FILES

    if output.exists() and any(path.name not in FILES for path in output.iterdir()):
        raise YingpingError(f"{output} holds other files. Give --output a new or empty folder.")


def evaluate(
    treebank: Annotated[Path, typer.Argument(help="A CoNLL treebank.", show_default=False)],
    parser: Annotated[
        Path | None, typer.Option(help="A parser's folder. Default: the setting text.parser.")
    ] = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a parser on a treebank's own words: F1 of labelled (LF) and unlabelled (UF) arcs."""
    from yingping.parser import parses

    gold = _read_treebank(treebank)
    chosen = [*(overrides or ()), *([f"text.parser={parser}"] if parser else ())]
    loaded = _reader(workspace, chosen, None).parser
    with limited_threads():
        scores = parses.evaluate(loaded, gold)
    if as_json:
        show_json(asdict(scores))
    else:
        show(f"On {scores.sentences:,} sentences: LF {scores.lf:.3f}, UF {scores.uf:.3f}")


def _read_treebank(path: Path) -> list["Sentence"]:
    from yingping.parser.treebank import parse_conll

    try:
        return parse_conll(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise YingpingError(f"{path} is not UTF-8 text. Save the treebank as UTF-8.") from None
    except YingpingError as error:
        raise YingpingError(f"{path}: {error}") from None
