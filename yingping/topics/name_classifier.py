"""Whether a phrase is a name, by a logistic regression on its spelling and its neighbours."""

import re
from functools import cache
from itertools import chain

import numpy as np
from safetensors.numpy import load_file
from scipy import sparse

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.core.keys import combine, word_key
from yingping.text.tokenizer import parts_of_speech
from yingping.topics.background import FOLDER, word_set
from yingping.topics.candidates import Candidates
from yingping.topics.vectors import word_vectors

WEIGHTS_FILE = FOLDER / "names.safetensors"
_FEATURES = 1 << 16
_WEIGHT_OF_USE, _USED_AS_A_THING = 25, -1.65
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
    """A word that was labelled no name may still be one in some film, as 杜鹃 is."""
    vectors, (direction, middle) = word_vectors(candidates.terms), _towards_names()
    # Its spelling makes 安全带 look like a name, but reviews at large use it as they use things.
    by_use = np.where(vectors.any(axis=1), _WEIGHT_OF_USE * (vectors @ direction - middle), 0)
    chances = sigmoid(name_features(candidates) @ _weights() + by_use.clip(max=0))
    is_labelled = [
        np.array([term in word_set(file) for term in candidates.terms], bool)
        for file in ("names.txt", "not_names.txt")
    ]
    return np.select([*is_labelled, by_use < _USED_AS_A_THING], [1.0, 0.5 * chances, 0], chances)


def name_features(candidates: Candidates) -> sparse.csr_array:
    """[candidate, hashed feature]"""
    size, hits, at = len(candidates.terms), candidates.hits, candidates.text.at
    before, after = at(hits.start - 1), at(hits.end)
    two_after = combine(after, at(hits.end + 1))
    neighbours = [
        before,
        after,
        combine(before, at(hits.start - 2)),
        two_after,
        combine(two_after, at(hits.end + 2)),
    ]
    context = _matrix(
        np.tile(hits.term, len(neighbours)),
        np.concatenate([combine(np.array([kind]), each) for kind, each in enumerate(neighbours)]),
        size,
    )
    context.data = np.sqrt(context.data / np.repeat(candidates.uses, np.diff(context.indptr)))
    lifts = np.log2(candidates.lift).astype(int).tolist()
    spellings = list(map(_spelling, candidates.terms, candidates.words, lifts))
    rows = np.repeat(np.arange(size), list(map(len, spellings)))
    keys = np.fromiter(chain.from_iterable(spellings), np.int64)
    return context + 0.5 * _matrix(rows, keys, size)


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


def _matrix(rows: Integers, keys: Integers, size: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, keys % _FEATURES)), (size, _FEATURES))


@cache
def _weights() -> Floats:
    return load_file(WEIGHTS_FILE)["weights"].astype(float)


@cache
def _towards_names() -> tuple[Floats, float]:
    """The line from the other phrases' mean vector to the names', and its middle."""
    known = (word_vectors(sorted(word_set(file))) for file in ("names.txt", "not_names.txt"))
    names, others = (each[each.any(axis=1)].mean(axis=0) for each in known)
    return names - others, float((names + others) @ (names - others) / 2)
