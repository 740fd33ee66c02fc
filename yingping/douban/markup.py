"""The words in a piece of a page."""

import re

from parsel import Selector

_LINE_TAGS = {"p", "div", "br", "li", "blockquote", "h1", "h2", "h3", "h4", "tr"}
_NOT_TEXT = re.compile(r"\b(expand|source-icon|spoiler-tip|main-title-tip|unfold)\b")


def visible_text(elements: list[Selector]) -> str:
    """The first element's words as a reader sees them, a paragraph a line."""
    if not elements:
        return ""
    pieces: list[str] = []
    waiting = [elements[0].root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif isinstance(node.tag, str) and node.tag not in ("script", "style"):
            if _NOT_TEXT.search(node.get("class", "")):
                continue
            gap = "\n" if node.tag in _LINE_TAGS else ""
            inside = (part for child in node for part in (child, child.tail or ""))
            waiting.extend(reversed([gap, node.text or "", *inside, gap]))
    return "\n".join(filter(None, (line.strip() for line in "".join(pieces).splitlines())))
