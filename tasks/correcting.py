"""Checks a user's correction against the summary that the user sees, and stores it."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from itertools import product

import numpy as np

from storage.corrections import Corrections, Entry
from storage.workspace import Workspace
from yingping.core.errors import WordedError
from yingping.core.sides import SHARED_GRADES
from yingping.render.wording import Wording, percent, shortened
from yingping.summary.corrections import CORRECTABLE, ON_TOPICS, Action, Correction, Target
from yingping.summary.tables import FilmSummary, Reviews, Topic

_LONGEST_NAME = 100
# Douban rounds each of its five percentages, so they seldom sum to exactly 100.
_SLACK_OF_SHARES = 2


def checked(
    summary: FilmSummary, action: Action, name: str, values: Sequence[str], say: Wording
) -> Correction:
    """Validate a correction as the user typed it, and return it ready to store."""
    name, values = name.strip(), [value.strip() for value in values if value.strip()]
    if action == "shares":
        return Correction(action, "", _shares(",".join(values), say))
    if action == "verdict":
        if "".join(values) not in SHARED_GRADES:
            raise WordedError(say("correct_needs_grade"))
        review = _review(summary.reviews, name, say, "correct_no_review")
        return Correction(action, review, tuple(values))
    if action == "exclude":
        return _exclusion(summary, name, values, say)
    if action in ("theme", "person"):
        values = re.findall(r"[^,，、;；\s]+", " ".join(values))
    needs_one_value = action in ("rename", "merge", "point")
    if (
        not name
        or max(map(len, [name, *values])) > _LONGEST_NAME
        or (needs_one_value and len(values) != 1)
    ):
        raise WordedError(say("correct_needs_name", most=_LONGEST_NAME))
    if action == "point" and values[0] not in ("praise", "blame"):
        raise WordedError(say("correct_needs_side"))
    if action in ON_TOPICS:
        return _on_topics(summary, action, name, values, say)
    there = [each for each in summary.topics if (each.kind, each.name) == (action, name)]
    targets = tuple(map(Target.of, there)) if action != "point" else ()
    return Correction(action, name, tuple(values), targets)


def _on_topics(
    summary: FilmSummary, action: Action, name: str, values: list[str], say: Wording
) -> Correction:
    topics = _topics_named(summary, name, say)
    if action == "merge":
        pairs = product(topics, _topics_named(summary, values[0], say))
        fitting = ([one, other] for one, other in pairs if one != other and one.side == other.side)
        if not (topics := next(fitting, [])):
            raise WordedError(say("correct_cannot_merge"))
        values = [topics[1].name]
    names = {each.name for each in summary.topics if each.kind in CORRECTABLE and each.is_shown}
    if action == "rename" and values[0] in names:
        raise WordedError(say("correct_name_taken", name=values[0]))
    return Correction(action, topics[0].name, tuple(values), tuple(map(Target.of, topics)))


def _exclusion(summary: FilmSummary, name: str, values: list[str], say: Wording) -> Correction:
    points = [each for each in _topics_named(summary, name, say) if each.kind == "point"]
    if not points or len(values) != 1:
        raise WordedError(say("correct_needs_point"))
    # Praise and blame may each have a point with this text.
    mentions = summary.mentions[np.isin(summary.mentions.topic, [each.topic for each in points])]
    making = summary.reviews[np.unique(mentions.review)]
    review = _review(making, values[0], say, "correct_not_in_point")
    at = int((summary.reviews.id[mentions.review] == review).argmax())
    point, start = summary.topics[mentions.topic[at]], str(mentions.passage_start[at])
    return Correction("exclude", point.name, (review, start), (Target.of(point),))


def store(workspace: Workspace, film: str | None, corrections: Sequence[Correction]) -> list[Entry]:
    with Corrections.changing(workspace) as stored:
        first = len(stored.entries) + 1
        added = [Entry(number=n, film=film, correction=c) for n, c in enumerate(corrections, first)]
        stored.entries += added
    return added


def undo(workspace: Workspace, number: int, say: Wording) -> None:
    with Corrections.changing(workspace) as stored:
        if not (found := [entry for entry in stored.in_force if entry.number == number]):
            raise WordedError(say("correct_no_number", number=number))
        found[0].is_undone = True


def described(correction: Correction, say: Wording, summary: FilmSummary | None = None) -> str:
    """Describe a correction. Given the film's `summary`, quote a review instead of its id."""
    name, values = correction.name, list(correction.values)
    if correction.action == "verdict":
        name = _quoted(name, summary)
    elif correction.action == "exclude":
        values = [_quoted(values[0], summary)]
    if correction.action == "shares":
        values = [percent(float(share), 1) for share in values]
    elif correction.action in ("verdict", "point"):
        values = [say(values[0]).lower()]
    elif correction.action in ("theme", "person"):
        values = list(dict.fromkeys([name, *values]))
    return say(f"corrected_{correction.action}", name=name, values=say("comma").join(values))


def _quoted(review: str, summary: FilmSummary | None) -> str:
    texts = summary.reviews.text[summary.reviews.id == review] if summary else []
    return shortened(next(iter(texts), review), 40)


def _shares(written: str, say: Wording) -> tuple[str, ...]:
    parts = re.split(r"[,、\s]+", unicodedata.normalize("NFKC", written).replace("%", "").strip())
    shares = [float(part) for part in parts if re.fullmatch(r"\d+(\.\d*)?", part)]
    if not len(shares) == len(parts) == 3 or abs(sum(shares) - 100) > _SLACK_OF_SHARES:
        raise WordedError(say("correct_needs_shares"))
    return tuple(str(round(share / sum(shares), 4)) for share in shares)


def _review(reviews: Reviews, asked: str, say: Wording, refusal: str) -> str:
    """Return the id of the one review that has this id or contains this text."""
    if asked in reviews.id:
        return asked
    found = reviews.id[reviews.text == asked].tolist() or [
        review for review, text in zip(reviews.id, reviews.text, strict=True) if asked in text
    ]
    if len(found) != 1:
        raise WordedError(say(refusal, count=len(found), text=shortened(asked, 40)))
    return str(found[0])


def _topics_named(summary: FilmSummary, name: str, say: Wording) -> list[Topic]:
    """Find the topics with this name. A key such as theme:NAME picks one kind of topic."""
    topics = [each for each in summary.topics if each.kind in CORRECTABLE]
    if not (found := [each for each in topics if name in (each.name, each.key)]):
        names = dict.fromkeys(each.name for each in topics)
        close = say("comma").join(difflib.get_close_matches(name, names, n=5, cutoff=0))
        raise WordedError(say("correct_no_topic", name=name, close=close or "–"))
    return found
