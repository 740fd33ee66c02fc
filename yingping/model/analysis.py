"""All that is stored about a text, from one reading: its verdict, clauses, words and opinions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from yingping.core.arrays import Integers, consecutive_batches
from yingping.core.keys import find, text_keys

if TYPE_CHECKING:
    from yingping.model.model import Model

_SPAN = dict.fromkeys(("start", "end"), pa.int32())
CLAUSE = pa.struct(_SPAN | {"p_sides": pa.list_(pa.float32())})
WORD = pa.struct({"word": pa.string()} | _SPAN)
# The aspect is that of the built-in grouping. `Aspects.of` regroups it without scoring again.
OPINION = pa.struct(
    dict.fromkeys(("aspect", "sentiment", "degree", "target_term", "opinion_term"), pa.string())
    | dict.fromkeys(("target_start", "target_end", "opinion_start", "opinion_end"), pa.int32())
    | {"confidence": pa.float64()}
)
SCHEMA = pa.schema(
    {
        "text_key": pa.uint64(),
        "p_positive": pa.float64(),
        "sentiment": pa.string(),
        "p_stars": pa.list_(pa.float32()),
        "trained_on": pa.bool_(),
        "clauses": pa.list_(CLAUSE),
        "words": pa.list_(WORD),
        "opinions": pa.list_(OPINION),
    }
)
_CHARACTERS_PER_BATCH = 300_000


def analyse(model: "Model", texts: Sequence[str]) -> pa.Table:
    """A row of `SCHEMA` for each text. Words are normalised, and offsets are into the original."""
    batches = consecutive_batches(map(len, texts), _CHARACTERS_PER_BATCH)
    return pa.concat_tables([SCHEMA.empty_table(), *(_batch(model, texts[at]) for at in batches)])


def _batch(model: "Model", texts: Sequence[str]) -> pa.Table:
    # Imported here because they bring torch, which reading stored rows does not need.
    from yingping.opinions.extractor import bundled_extractor

    normalised, words = model.read(texts)
    judged = model.judge_words(texts, normalised, words)
    clauses, spelled = judged.clauses, pa.array(words.word.distinct, pa.string())
    columns = [
        text_keys(texts),
        judged.p_positive,
        judged.sentiment.tolist(),
        _rows(judged.p_stars),
        find(model.trained_keys, text_keys(normalised)) >= 0,
        _lists(clauses.bounds, CLAUSE, clauses.start, clauses.end, _rows(clauses.p_sides)),
        _lists(words.bounds, WORD, spelled.take(words.word.codes), words.start, words.end),
        bundled_extractor().opinions(texts, words),
    ]
    return pa.table(columns, schema=SCHEMA)


def _rows(matrix: "pa.Array") -> pa.Array:
    rows = pa.FixedSizeListArray.from_arrays(matrix.astype("float32").ravel(), matrix.shape[1])
    return rows.cast(pa.list_(pa.float32()))


def _lists(bounds: Integers, kind: pa.StructType, *columns: object) -> pa.Array:
    items = pa.StructArray.from_arrays(columns, fields=list(kind))
    return pa.ListArray.from_arrays(pa.array(bounds, pa.int32()), items)
