"""Where a text's clauses begin and end."""

import re

_STOPS = ",，。！!？?；;…~～\n\r"
# Inside a clause, a space or a dot stands only between Latin letters or digits: 3.5, La La Land.
_CLAUSE = re.compile(
    rf"(?:[^{_STOPS}.\s]|(?<=[0-9A-Za-z])[. ](?=[0-9A-Za-z]))+[{_STOPS}.\s”’」』）)】]*"
)


def clause_spans(text: str) -> list[tuple[int, int]]:
    """Each clause's start and end in `text`, with the punctuation that closes it."""
    return [found.span() for found in _CLAUSE.finditer(text)]
