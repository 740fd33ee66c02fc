"""All that is stored about a text: its verdict, clauses, words and opinions.

The networks that find topics are fitted to the bundled model's clauses. Only a model that was
fine-tuned from it has such clauses too. With any other, the bundled model reads the texts again.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from yingping.core.arrays import Integers
from yingping.core.folders import bundled_description
from yingping.core.keys import find, text_keys

if TYPE_CHECKING:
    from yingping.model.model import Model, Read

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


def analyse(model: "Model", texts: Sequence[str]) -> pa.Table:
    """Return a row of `SCHEMA` for each text. Offsets are into the text as it was written."""
    has_opinions = bool(model.network.heads)
    return pa.concat_tables(model.read_in_parts(texts, partial(_table, model), has_opinions))


def _table(model: "Model", read: "Read") -> pa.Table:
    texts, normalised, _, judged, opinions = read
    if model.clauses_of != bundled_description()["files"]["network.safetensors"]:
        read = model.bundled_with_own_dictionary.read_part(texts, opinions=not opinions)
    words, clauses = read.words, read.judged.clauses
    spelled = pa.array(words.word.distinct, pa.string())
    columns = [
        text_keys(texts),
        judged.p_positive,
        judged.sentiment.tolist(),
        _rows(judged.p_stars),
        find(model.trained_keys, text_keys(normalised)) >= 0,
        _lists(clauses.bounds, CLAUSE, clauses.start, clauses.end, _rows(clauses.p_sides)),
        _lists(words.bounds, WORD, spelled.take(words.word.codes), words.start, words.end),
        opinions or read.opinions,
    ]
    return pa.table(columns, schema=SCHEMA)


def _rows(matrix: "pa.Array") -> pa.Array:
    rows = pa.FixedSizeListArray.from_arrays(matrix.astype("float32").ravel(), matrix.shape[1])
    return rows.cast(pa.list_(pa.float32()))


def _lists(bounds: Integers, kind: pa.StructType, *columns: object) -> pa.Array:
    items = pa.StructArray.from_arrays(columns, fields=list(kind))
    return pa.ListArray.from_arrays(pa.array(bounds, pa.int32()), items)
