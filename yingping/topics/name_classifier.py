"""Whether a phrase is a name, by a logistic regression on its spelling, neighbours and meaning."""

import re
from functools import cache
from itertools import chain

import numpy as np
from safetensors.numpy import load_file

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.core.folders import BUNDLED_MODEL
from yingping.core.keys import combine, word_key
from yingping.text.tokenizer import parts_of_speech
from yingping.topics.background import background, word_set
from yingping.topics.candidates import Candidates
from yingping.topics.text import hashes_of
from yingping.topics.vectors import word_vectors

WEIGHTS_FILE = BUNDLED_MODEL / "names.safetensors"
HASHED_FEATURES = 1 << 16
_USED_AS_A_THING = -1.2
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖萧田董袁潘于蒋蔡余杜叶程"
    "苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚"
    "邵万钱严戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹耿关焦俞左柳甘包宁舒阮"
    "柯梅童毕季裴霍苗曲辛管佟屈鹿滕娄巩甄古洪麦仇成路乌忻饶盛凌游房蓝祝谷纪涂单卓柴靳宫冷蒲席卫景穆官"
    "喻骆丛池楚岑荣应寇郁苑晏卞惠阚祁欧牟尚尤项连褚简戚闵解宗宣燕洛"
)
_DOUBLE_SURNAME = re.compile("欧阳|司马|上官|诸葛|慕容|独孤|令狐|司徒|南宫|夏侯|西门")


def is_chinese(name: str) -> bool:
    """Whether it has the form of a Chinese name."""
    is_double = _DOUBLE_SURNAME.match(name)
    return len(name) in (3, 4) if is_double else len(name) in (2, 3) and name[0] in _SURNAMES


def name_chances(candidates: Candidates) -> Floats:
    """Give each candidate's chance of being a name. Being listed as no name only halves it."""
    (values, (rows, columns)), vectors = hashed_features(candidates), vector_features(candidates)
    by_hash, by_vector = np.split(_weights(), [HASHED_FEATURES])
    # [candidate, vector]: what each of its vectors adds to the log odds.
    meanings = np.einsum("cvd,vd->cv", vectors, by_vector.reshape(vectors.shape[1:]))
    chances = sigmoid(np.bincount(rows, values * by_hash[columns]) + meanings.sum(axis=1))
    # A word whose vector marks it as a thing, such as 安全带, is no name in any context.
    chances[meanings[:, 0] < _USED_AS_A_THING] = 0
    is_labelled = [
        np.array([term in word_set(file) for term in candidates.terms], bool)
        for file in ("names.txt", "not_names.txt")
    ]
    return np.select(is_labelled, [1.0, 0.5 * chances], chances)


def hashed_features(candidates: Candidates) -> tuple[Floats, tuple[Integers, Integers]]:
    """Hash each phrase's neighbours and spelling into a sparse matrix's values and cells."""
    hits, at = candidates.hits, candidates.text.at
    before, after = at(hits.start - 1), at(hits.end)
    two_after = combine(after, at(hits.end + 1))
    neighbours = [
        before,
        after,
        combine(before, at(hits.start - 2)),
        two_after,
        combine(two_after, at(hits.end + 2)),
    ]
    keys = np.stack([combine(np.array([kind]), each) for kind, each in enumerate(neighbours)])
    cells, uses = np.unique(
        hits.term * HASHED_FEATURES + keys % HASHED_FEATURES, return_counts=True
    )
    rows, columns = np.divmod(cells, HASHED_FEATURES)
    lifts = np.log2(candidates.lift).astype(int).tolist()
    spellings = list(map(_spelling, candidates.terms, candidates.words, lifts))
    spelt = np.fromiter(chain.from_iterable(spellings), np.int64) % HASHED_FEATURES
    values = np.append(np.sqrt(uses / candidates.uses[rows]), np.full(len(spelt), 0.5))
    rows = np.append(rows, np.repeat(np.arange(len(spellings)), list(map(len, spellings))))
    return values, (rows, np.append(columns, spelt))


def vector_features(candidates: Candidates) -> Floats:
    """[candidate, vector, dimension]: vectors of the phrase, its end words and its neighbours."""
    text, hits, terms = candidates.text, candidates.hits, candidates.terms
    # Words seen in only one film get no vector, just as a new film's words would have none.
    own = word_vectors(terms) * background().has(hashes_of(terms))[:, None]
    ends = ([words[at] * (len(words) > 1) for words in candidates.words] for at in (0, -1))
    parts = [2 * each for each in (own, *map(word_vectors, ends))]
    for places in (hits.start - 1, hits.end):
        codes = text.words.word.codes[text.word_at.take(places, mode="clip")]
        used, columns = np.unique(codes, return_inverse=True)
        shares = np.zeros((len(terms), len(used)), np.float32)
        np.add.at(shares, (hits.term, columns), 1 / candidates.uses[hits.term])
        parts.append(3 * shares @ word_vectors(text.words.word.distinct[at] for at in used))
    return np.stack(parts, axis=1)


def _spelling(term: str, words: list[str], lift: int) -> list[int]:
    tags = [parts_of_speech().get(word, "?") + "1" * (len(word) == 1) for word in words]
    shape = "latin" if term.isascii() else str(min(len(term), 6))
    letters = [term[-1] + "$", term[-2:] + "$", term] if term.isascii() else list(term)
    features = [
        "bias",
        f"shape {shape}",
        f"lift {lift}",
        f"tags {tags}",
        f"tags {tags} {shape}",
        f"first tag {tags[0]} {len(tags) > 1}",
        f"last tag {tags[-1]} {len(tags) > 1}",
        f"first {term[0]}",
        f"first {term[0]} {shape}",
        f"last {term[-1]}",
        *[f"surname {is_chinese(term)} {shape} {term in parts_of_speech()}"] * 2,
        *letters,
    ]
    return list(map(word_key, features))


@cache
def _weights() -> Floats:
    return load_file(WEIGHTS_FILE)["weights"].astype(float)
