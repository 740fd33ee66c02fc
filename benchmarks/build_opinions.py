"""Train the opinion network again, and write it to yingping/bundled/opinions.

    python benchmarks/build_opinions.py FOLDER --taught REVIEWS.parquet LABELS.parquet

FOLDER holds the review files whose rows the labels name. REVIEWS.parquet is a `clean` artifact's,
and LABELS.parquet the `distil` artifact's that was made from it.
"""

import argparse
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.parquet as pq
import torch
from opinions import clause_labels, target_labels

import yingping
from yingping.core.encoder import principal_components
from yingping.corpus.marks import aspects_of, read_marked_sentences, sides_of
from yingping.opinions.extractor import VECTOR_STEP, Extractor, bundled_extractor
from yingping.opinions.fit import LabelledText, TargetLabel, fit
from yingping.opinions.negations import negated_verdicts
from yingping.opinions.network import OpinionNetwork
from yingping.opinions.passages import Passages, Vocabulary
from yingping.opinions.places import BUNDLED_OPINIONS
from yingping.text.clauses import clause_spans
from yingping.text.normalise import normalise
from yingping.text.words import Segmenter

EPOCHS = 12
NEGATED_VERDICTS = 20_000
# How often an epoch reads each kind of text. Reviews with labelled clauses are read every time.
SHARES = {"targets": 0.45, "sentences": 0.7, "negated": 0.1, "taught": 0.3, "taught aspects": 0.8}
WORD_WIDTH, CHARACTER_WIDTH = 127, 64


def labelled_texts(folder: Path) -> Iterator[LabelledText]:
    for row in clause_labels("train", folder).itertuples():
        yield LabelledText(row.text, row.stars, sides_of(row.marks), aspects_of(row.marks))
    content = (BUNDLED_OPINIONS.parent / "sentences.tsv").read_text(encoding="utf-8")
    for text, mark in read_marked_sentences(content).items():
        # A mark is for its whole sentence, so it says too little about one of several clauses.
        if len(clause_spans(text)) == 1:
            marks = sides_of([mark]), aspects_of([mark])
            yield LabelledText(text, np.nan, *marks, share=SHARES["sentences"])
    with_targets = [
        LabelledText(
            row.text,
            row.stars,
            targets=[TargetLabel(*each) for each in row.opinions],
            share=SHARES["targets"],
        )
        for row in target_labels("training", folder).itertuples()
    ]
    yield from with_targets
    yield from negated_verdicts(with_targets, NEGATED_VERDICTS, SHARES["negated"])


def taught_texts(reviews: Path, labels: Path) -> Iterator[LabelledText]:
    """Most clauses judge no aspect, so a review in which one does is read more often."""
    taught = pq.read_table(labels, columns=["sides", "aspects"])
    rows = np.flatnonzero(taught["sides"].is_valid())
    own = pq.read_table(reviews, columns=["text", "stars"]).take(rows).to_pandas()
    for review, label in zip(own.itertuples(), taught.take(rows).to_pylist(), strict=True):
        sides, aspects = (np.array(label[name], np.float32) for name in ("sides", "aspects"))
        if len(sides):
            share = SHARES["taught aspects" if aspects.max() > 0.3 else "taught"]
            yield LabelledText(review.text, review.stars, sides, aspects, share=share)


def new_extractor(lender: Path | None) -> Extractor:
    """Untrained, with the bundled vectors or a sentiment model's."""
    if lender is None:
        old = bundled_extractor()
        tables = old.network.words.weight, old.network.characters.weight
        return Extractor(old.vocabulary, OpinionNetwork(*tables))
    model = yingping.load(lender)
    words = list(model.lexicon.words)
    # The last column is what the model makes of the word on its own.
    leaning = torch.tensor(model.p_positive(words), dtype=torch.float32).logit(0.003) * 0.7
    spelling = principal_components(model.network.characters.weight[1:], CHARACTER_WIDTH)
    meaning = principal_components(model.network.words.weight[1:], WORD_WIDTH)
    stored = [
        (torch.nn.functional.pad(table, (0, 0, 1, 0)) / VECTOR_STEP).round().clamp(-127, 127)
        for table in (torch.cat([meaning, leaning[:, None]], dim=1), spelling)
    ]
    network = OpinionNetwork(*(table * VECTOR_STEP for table in stored))
    return Extractor(Vocabulary(words, "".join(model.lexicon.characters)), network)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--taught", type=Path, nargs=2)
    parser.add_argument("--vectors", type=Path, help="A model to take new vectors from.")
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--output", type=Path, default=BUNDLED_OPINIONS)
    arguments = parser.parse_args()
    held_out = {
        *target_labels("tuning", arguments.folder)["text"],
        *clause_labels("validation", arguments.folder)["text"],
    }
    labelled = [each for each in labelled_texts(arguments.folder) if each.text not in held_out]
    seen = held_out | {each.text for each in labelled if each.targets is None}
    taught = list(taught_texts(*arguments.taught)) if arguments.taught else []
    taught = [each for each in taught if each.text not in seen]
    texts = [each.text for each in labelled + taught]

    torch.manual_seed(0)
    extractor = new_extractor(arguments.vectors)
    passages = Passages.of(
        texts, Segmenter().cut(list(map(normalise, texts))), extractor.vocabulary
    )
    fit(extractor.network, passages, labelled + taught, arguments.epochs, print)

    record = {"labelled": len(labelled), "taught": len(taught), "epochs": arguments.epochs}
    # By way of an empty folder, so that the description does not vouch for the card too.
    with TemporaryDirectory() as scratch:
        extractor.save(Path(scratch), record)
        arguments.output.mkdir(parents=True, exist_ok=True)
        for path in Path(scratch).iterdir():
            shutil.copyfile(path, arguments.output / path.name)
    print(f"Wrote {arguments.output}: {record}")


if __name__ == "__main__":
    main()
