"""Sentences of praise that a poster could carry."""

import re
from collections.abc import Iterator

import numpy as np

from yingping.core.platforms import is_site
from yingping.core.sides import BLAME, GOOD, PRAISE, UNKNOWN
from yingping.render.wording import Figure, Wording
from yingping.summary.tables import FilmSummary

_QUOTED, _CANDIDATES = 4, 400
_LEAST_CHANCE, _LEAST_CONFIDENCE = 0.9, 0.75
_SENTENCE = re.compile(r"[^。！!？?；;…~～\r\n]+[。！!？?]?")
_PLAIN_CHINESE = re.compile(r"[一-鿿，,、：《》·\d ]{12,44}[。！!]?")
_UNFIT = re.compile(
    # The sentence depends on an earlier one, has a reservation, or is faint praise.
    r"^[而还更又另其并所因然最都第比他她它那\d]|[也但虽却]|不过|可惜|除了|唯一|至少|有点|还[行好可不是算挺蛮]|[没不]"
    r"|^(?:特别是|尤其|再加|以及|单说|当然|关键|就|是|确实|的确|刚|能(?!力))|因此|反而|所以"
    # It praises something else, such as the novel or the trailer, or breaks off after a word.
    r"|看[完了过](?:原著|小说|第一部)|比《|预告|短视频|[，, ][^。！!]{1,2}$"
    # It supposes, hopes, makes allowances, or is one item of a list.
    r"|如果|要是|只要|就[好行够]|未必|希望|期待|鼓励|加油|进步|比较|基本|总[体的]|个人[觉认感]|忘了|困难|可怜|^[一二三四五][是来]"
    # It is chat, swearing, or about ratings and other reviewers.
    r"|[我你啊吧啦哈呀哦嘛呢逼屌屎尿靠]|[他特][妈么]|[\d一二三四五半颗满高低给评][星分]|豆瓣|水军|[黑喷骂烂]|(.)\1\1"
)


def quotable(summary: FilmSummary, say: Wording) -> Iterator[str]:
    """Quote only from reviews that blame nothing, so that no writer is misrepresented."""
    reviews, praises = summary.reviews, summary.mentions.on(PRAISE)
    # A name is often mentioned in passing, but an opinion on an aspect is itself the praise.
    is_opinion = np.isin(praises.topic, [each.topic for each in summary.shown("aspect")])
    praises = praises[is_opinion & (praises.confidence > _LEAST_CONFIDENCE)]
    is_warm = np.isin(reviews.rating, [GOOD, UNKNOWN]) & (reviews.p_positive > _LEAST_CHANCE)
    is_warm &= (reviews.verdict == GOOD) & (reviews.repeat < 0)
    is_warm[summary.mentions.on(BLAME).review] = False
    rows = np.unique(praises.review[is_warm[praises.review]])
    merits = 0.3 * np.log1p(reviews.votes.clip(min=0)) + 3 * reviews.sureness
    found = []
    for row in rows[np.argsort(-merits[rows], kind="stable")[:_CANDIDATES]].tolist():
        own = praises[praises.review == row]
        for sentence in _SENTENCE.finditer(reviews.text[row]):
            text = sentence[0].strip(" ，,")
            topics = set(own.topic[(sentence.start() <= own.start) & (own.end <= sentence.end())])
            if topics and _PLAIN_CHINESE.fullmatch(text) and not _UNFIT.search(text):
                found.append((merits[row] + 0.3 * min(len(topics), 3), row, text, topics))
    praised: set[int] = set()
    quoted: set[int] = set()
    for _, row, text, topics in sorted(found, key=lambda each: -each[0]):
        # Each quotation must praise an aspect that no earlier one does.
        if topics - praised and row not in quoted and len(quoted) < _QUOTED:
            praised, quoted, stars = praised | topics, quoted | {row}, float(reviews.stars[row])
            site = reviews.platform[row]
            facts = say.platform(site) if is_site(site) else say("a_reviewer")
            facts += f" {stars:g}★" * (stars > 0)
            yield say("quotation", text=Figure(text, rows=[row], q=text), facts=facts)
