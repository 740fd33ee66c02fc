"""The `pairs`, `parse` and `parser` commands."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flows.cli.console import say, show, show_json, show_json_list, show_table
from flows.cli.options import CommonOptions, FileOptions, OverwriteOption, WorkspaceOptions
from flows.cli.texts import TextOptions, choose_model, file_batches
from storage.atomic import replacing
from storage.files.outputs import check_output
from storage.workspace import Workspace
from tasks.engine.meter import Meter
from yingping.core.errors import YingpingError
from yingping.core.threads import idle_cores, limited_threads

if TYPE_CHECKING:
    from yingping.parser.parses import Parses
    from yingping.parser.reader import Reader
    from yingping.parser.student import Student
    from yingping.parser.treebank import Sentence

_CHARACTERS_PER_BATCH = 200_000
_SHOWN_OF_A_PAIR = ("head", "relation", "relation_zh", "relation_en")

ReaderOption = Annotated[
    str | None,
    typer.Option("--model", metavar="DIR", help="Use this model's parser and word lists."),
]


class Format(StrEnum):
    JSONL = "jsonl"
    CONLL = "conll"


def pairs(common: CommonOptions, given: TextOptions, model: ReaderOption = None) -> None:
    """Show the semantic word pairs of texts."""
    reader = _reader(common, model)
    records: Iterator[dict[str, Any]] = (
        {"text": text, "pairs": reader.pairs(parses).as_records()}
        for text, parses in _parsed(reader, given)
    )
    if common.as_json:
        show_json_list(records)
        return
    for record in records:
        show(" ".join(record["text"].split()))
        rows = [
            ["", pair["dependent"], "→", *(pair[name] for name in _SHOWN_OF_A_PAIR)]
            for pair in record["pairs"]
        ]
        show_table(rows or [["", "no pair of words"]])


def parse(
    common: WorkspaceOptions,
    given: TextOptions,
    output: Annotated[Path | None, typer.Option(help="Write here, not to stdout.")] = None,
    form: Annotated[
        Format | None,
        typer.Option("--format", help="Default: conll for a .conll file, else jsonl."),
    ] = None,
    overwrite: OverwriteOption = False,
    model: ReaderOption = None,
) -> None:
    """Write whole parses, as JSON Lines or CoNLL."""
    from yingping.parser.treebank import format_conll

    if output:
        output = check_output(output, common.workspace, reading=[given.file], overwrite=overwrite)
    reader = _reader(common, model)
    is_conll = form == Format.CONLL if form else bool(output and output.suffix == ".conll")

    def written(text: str, parses: "Parses") -> str:
        if is_conll:
            return format_conll(parses.as_sentences())
        found = {"sentences": parses.as_records(), "pairs": reader.pairs(parses).as_records()}
        return json.dumps({"text": text, **found}, ensure_ascii=False) + "\n"

    chunks = (written(*each) for each in _parsed(reader, given))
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


def _reader(common: WorkspaceOptions, model: str | None = None) -> "Reader":
    from tasks.engine.sources import Sources

    if model:
        return choose_model(common, model).reader
    return Sources(common.workspace, common.workspace.settings(common.overrides)).reader()


def _parsed(reader: "Reader", given: TextOptions) -> Iterator[tuple[str, "Parses"]]:
    from yingping.core.arrays import consecutive_batches

    # This function does not yield, so a bad file is refused before anything is printed.
    parts = (
        texts[rows]
        for texts, _ in given.batches()
        for rows in consecutive_batches(map(len, texts), _CHARACTERS_PER_BATCH)
    )
    parsed = ((texts, reader.parse(texts)) for texts in parts)
    return ((text, parses.text(at)) for texts, parses in parsed for at, text in enumerate(texts))


def train(
    common: CommonOptions,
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
) -> None:
    """Train a parser. With --text it is distilled from a teacher. Run again to resume."""
    from yingping.parser.recipe import ParserTraining, train_parser

    place = common.workspace
    output = _parser_folder(output or place.root / "parser", place)
    sentences = _read_treebank(treebank)
    held_out = [sentence for path in exclude or () for sentence in _read_treebank(path)]
    sources = [_texts_in(path, FileOptions()) for path in text or ()]
    recipe = ParserTraining(encoder if sources else None, teacher_epochs, words, epochs)
    checkpoints = place.root / "parser-checkpoints"
    with place.lock("parser-training"), Meter("parser") as meter, limited_threads(idle_cores()):
        student, record = train_parser(sentences, sources, held_out, recipe, checkpoints, meter)
    _save(student, record, output, common.as_json)
    say(f"The checkpoints in {checkpoints} may be deleted.")


def shrink(
    common: CommonOptions,
    reading: FileOptions,
    files: Annotated[list[Path], typer.Argument(help="Reviews to learn from.", show_default=False)],
    output: Annotated[
        Path | None, typer.Option(help="Its folder. Default: light-parser/ in the workspace.")
    ] = None,
    words: Annotated[int, typer.Option(min=10_000, help="Most words to learn from.")] = 1_500_000,
    epochs: Annotated[int, typer.Option(min=1)] = 4,
) -> None:
    """Distil text.parser into a rougher, quicker one, for a model that must predict fast."""
    from yingping.parser import recipe
    from yingping.parser.student import Student

    output = _parser_folder(output or common.workspace.root / "light-parser", common.workspace)
    reader = _reader(common)
    if output.resolve() == Path(reader.parser_source).resolve():
        raise YingpingError(f"{output} is the parser to learn from. Give --output another folder.")
    full = reader.parser
    if not isinstance(full, Student):
        raise YingpingError("LTP cannot be shrunk. Set text.parser to bundled or to a folder.")
    texts = [text for path in files for text in _texts_in(path, reading)]
    with Meter("parser") as meter, limited_threads(idle_cores()):
        light, record = recipe.shrink(full, texts, words, epochs, meter)
    _save(light, record, output, common.as_json)


def _parser_folder(output: Path, workspace: Workspace) -> Path:
    """Refuse a folder that holds anything but a parser, since saving replaces it whole."""
    from yingping.parser.student import FILES

    output = check_output(output, workspace)
    if output.exists() and any(path.name not in FILES for path in output.iterdir()):
        raise YingpingError(f"{output} holds other files. Give --output a new or empty folder.")
    return output


def _texts_in(file: Path, reading: FileOptions) -> list[str]:
    return [text for texts, _ in file_batches(file, reading) for text in texts]


def _save(parser: "Student", record: dict[str, Any], output: Path, as_json: bool) -> None:
    with replacing(output) as partial:
        parser.save(partial, record)
    is_shrunk = "agreement" in record
    lf, uf = (record["agreement" if is_shrunk else "validation"][key] for key in ("lf", "uf"))
    if as_json:
        show_json({"lf": lf, "uf": uf, "parser": output} | record)
    else:
        lead = "Agreement with the full parser" if is_shrunk else "On validation sentences"
        show(f"{lead}: LF {lf:.3f}, UF {uf:.3f}")
    say(f"To use it: --set text.parser={output}")


def evaluate(
    common: CommonOptions,
    treebank: Annotated[Path, typer.Argument(help="A CoNLL treebank.", show_default=False)],
    parser: Annotated[
        Path | None, typer.Option(help="A parser's folder. Default: the setting text.parser.")
    ] = None,
) -> None:
    """Score a parser on a treebank's own words: F1 of labelled (LF) and unlabelled (UF) arcs."""
    from yingping.parser import parses

    gold = _read_treebank(treebank)
    if parser:
        common.overrides = [*common.overrides, f"text.parser={parser}"]
    loaded = _reader(common).parser
    with limited_threads():
        scores = parses.evaluate(loaded, gold)
    if common.as_json:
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
