"""Reads plain text whose reviews may span lines: labelled, numbered, or in paragraphs."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from yingping.tabular.names import read_name

_FIELD = re.compile(r"\s*【?([^\W\d]{2,12})\s*(?:】?[:：]|】)\s*(.*)", re.DOTALL)
# Scripts print page numbers, rules and vote counts between the reviews.
_BETWEEN_REVIEWS = re.compile(r"(?:[\W\d_]|page|[第页条]|[有没]用|回应)*", re.IGNORECASE)
_BEFORE_A_NUMBER = re.compile(r"^(?:[(（\[【第]|(?:评论|短评|影评)\s*)?")
_AFTER_A_NUMBER = re.compile(r"^\s*(?:条(?:评论|短评|影评)?)?[.、:：)）\]】]?\s*")


def field_labels(lines: Iterable[str]) -> list[str]:
    """Returns the recurring labels of lines like `评分：力荐` in order, or [] if there are none."""
    found = [sys.intern(match[1]) for match in map(_FIELD.match, lines) if match]
    counts = Counter(found)
    reviews = max((count for label, count in counts.items() if read_name(label).is_text), default=0)
    frequent = [label for label in found if 1 < reviews < 2 * counts[label]]
    labels = list(dict.fromkeys(frequent))
    # The first review may lack a field, so the order comes from the first complete review.
    runs = (
        frequent[at : at + len(labels)] for at, each in enumerate(frequent) if each == labels[0]
    )
    labels = next((run for run in runs if set(run) == set(labels)), labels)
    # If the file ends with its first label, the order may be rotated, which would attach a
    # field to the previous review. Such a file is not read as labelled.
    return labels if len(labels) > 1 and frequent[-1] != labels[0] else []


def labelled_rows(labels: list[str], lines: Iterable[str]) -> Iterator[list[str]]:
    """Yields a row for each review. A repeated or earlier label starts the next review."""
    row: list[str] = []
    place = len(labels)
    for line in lines:
        if (match := _FIELD.match(line)) and match[1] in labels:
            if labels.index(match[1]) <= place:
                yield from [row] if row else ()
                row = [""] * len(labels)
            place = labels.index(match[1])
            row[place] = match[2]
        elif row and not _BETWEEN_REVIEWS.fullmatch(line):
            row[place] += "\n" + line
    yield from [row] if row else ()


def is_numbered(lines: Iterable[str]) -> bool:
    """Checks whether the lines are numbered. The numbers must pass 5, to rule out ratings."""
    numbered = strays = filled = highest = 0
    for number, line in _with_numbers(lines):
        filled += 1
        numbered += number is not None
        strays += number is None and line[:1].isdigit()
        highest = max(highest, number or 0)
    return highest > 5 and numbered > filled / 3 and strays <= numbered / 10


def numbered_rows(lines: Iterable[str]) -> Iterator[list[str]]:
    review: list[str] = []
    for number, line in _with_numbers(lines):
        if number is not None and review:
            yield ["\n".join(review)]
            review = []
        review.append(line)
    yield ["\n".join(review)]


def _with_numbers(lines: Iterable[str]) -> Iterator[tuple[int | None, str]]:
    """Splits each non-empty line into its running number, or None, and the rest."""
    expected = [0, 1]
    for line in filter(None, map(str.strip, lines)):
        rest = _BEFORE_A_NUMBER.sub("", line)
        number = next((each for each in expected if rest.startswith(str(each))), None)
        if number is not None:
            line = _AFTER_A_NUMBER.sub("", rest.removeprefix(str(number)))
            # One line may have been deleted, and a script may count each page from the start.
            expected = [number + 1, number + 2, *([0, 1] if number >= 9 else [])]
        yield number, line


def is_in_paragraphs(lines: Iterable[str]) -> bool:
    """Checks whether blank lines are frequent enough to separate reviews rather than pages."""
    sizes = [row[0].count("\n") + 1 for row in paragraph_rows(lines)]
    return sizes.count(1) >= max(3, len(sizes) / 2) and 0.5 * sum(sizes) <= len(sizes) < sum(sizes)


def paragraph_rows(lines: Iterable[str]) -> Iterator[list[str]]:
    groups = groupby(lines, key=lambda line: bool(line.strip()))
    return (["\n".join(group)] for is_filled, group in groups if is_filled)
