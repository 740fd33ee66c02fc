"""Finds what a site or a tool added to a review: HTML, names, links, stickers, tags and spaces."""

import html
import re
from collections.abc import Iterator

from yingping.text.stickers import STICKERS

# A start, an end, and what to put in their place.
Edit = tuple[int, int, str]

MASKED_NAME = "@***"
# Most texts have none of these, and skip every pattern below.
SIGN_OF_MARKUP = re.compile(r"[<&@＠#＃\[/]|www\.|回复|回覆|网页链接")

_BLOCKS = "p|div|br|hr|li|ul|ol|h[1-6]|blockquote|table|tbody|tr|td|th|section|article|figure|pre"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|sub|sup|del|small|big|mark|center|html|body|wbr"
# Reviewers put titles in angle brackets, as in <Ice Age>, so a bare tag needs a name of HTML's.
_HTML = re.compile(
    rf"""<!--.{{0,500}}?--> | <(?:script|style)\b[^<>]*>[^<]*</(?:script|style)>
    | (?:<|&lt;) /? (?:(?P<block>{_BLOCKS})|{_INLINE}) \s*/? (?:>|&gt;)
    | <(?:(?P<block_with_attributes>{_BLOCKS})|[a-z][a-z0-9:-]*) \s+[\w:-]+\s*=[^<>]*>
    | </[a-z][a-z0-9:-]*>
    | &(?:amp;)*(?P<entity>\#?[a-z0-9]{{1,8}};)""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)

_IN_A_NAME = r"""[^\s@＠#＃,，。!！?？:：;；、…~～/()（）\[\]【】<>《》"“”]"""
# A name has a letter in it, which the face @_@ has not.
_NAME = rf"[@＠](?:\*\*\*|(?={_IN_A_NAME}{{0,29}}[^\W_]){_IN_A_NAME}{{1,30}}(?<!\.))"
_ADDRESS = r"[\w\-./?=&%#+:~@]*[\w/=]"
_PRIVATE = re.compile(
    rf"""\A\s*(?:{_IN_A_NAME}{{1,30}}[ ]回[复覆][ ]|回[复覆])[^:：,，。\n]{{1,32}}[:：]\s*
    | (?P<repost>//\s?[@＠][^:：,，。\n]{{1,32}}[:：]\s*)
    | 回[复覆]\s?{_NAME}(?:\s?[:：])?
    | (?a: (?:https?://|www\.){_ADDRESS}
        | (?<![\w.+-])(?:[\w.+-]{{1,64}}@)?(?:[a-z0-9-]{{1,40}}\.){{1,4}}
          (?:(?:com|cn|net|org)\b(?:/(?:{_ADDRESS})?)?|(?:tv|me|cc|bz|be)/{_ADDRESS}) )
    | O?网页链接
    | (?P<name>{_NAME}(?:[:：])?)""",
    re.VERBOSE | re.IGNORECASE,
)

# Reviewers also bracket titles and grades, as in 比[狗镇]好 and [B+]. So a Chinese word that is no
# listed sticker must end the text or name a face, with no word that ties it into the sentence.
_BEFORE_A_TITLE = "比像和与跟同如于的是在及似起到过爱部作片版荐"
_DECORATION = re.compile(
    rf"""(?=\[)(?<=[^{_BEFORE_A_TITLE}\]]) (?:\[[一-鿿]{{1,7}}\])++ (?=\s*\Z)
    | (?<![{_BEFORE_A_TITLE}]) \[(?=[一-鿿]{{0,6}}[笑哭泪脸])[一-鿿]{{1,7}}\] (?![的里中式和与是])
    | (?P<sticker>\[[一-鿿]{{1,7}}\])(?P=sticker)+ | \[(?:{"|".join(STICKERS.split())})\]"""
    r"""
    | \[(?: [一-鿿]{1,6}(?:[RH]|cry|call|doge) | [a-z][A-Z一-鿿]{1,3} | /?[A-Za-z]{2,12}
          | [^\W_]{1,12}_[^\W_]{1,12} | 666 | V5 | 2233 )\]
    | [#＃](?=[^\W_]|《)(?:[^#＃\s。]{1,40}|[^#＃\n,，。!！?？]{1,40}(?<!\s))[#＃]
    | (?<![A-Za-z])[#＃][^\W\d_][\w·]{1,19}(?![^\s#＃@])""",
    re.VERBOSE,
)

_HAN_RUN = re.compile("[一-鿿]+")
_LONGEST_WORD = 4
# People also type spaces for commas, but they do not leave these words standing alone.
_LONE_FUNCTION_WORD = re.compile(
    r"""(?<![一-鿿])
    (?: [不没沒别无很太挺也都是] | [没沒]有 | 毫[无不] | 并[不非] | [从绝]不 | 非常 | 有点 | 难以
      | 不[是太够算会能要大再如用] | 不怎么 | 没[什那]么 | [算谈称]不上 )[ ]+[一-鿿]
    | [ ][的了](?![一-鿿])""",
    re.VERBOSE,
)
_SPACE_BETWEEN_WORDS = re.compile(r"(?<=[^ -~]) ++|(?<! ) ++(?=[^ -~])")


def html_edits(text: str) -> Iterator[Edit]:
    """Tags go, a paragraph's tags become line breaks, and entities become their characters."""
    for found in _HTML.finditer(text):
        if found["entity"]:
            yield *found.span(), html.unescape("&" + found["entity"])
        else:
            yield *found.span(), "\n" if found["block"] or found["block_with_attributes"] else ""


def privacy_edits(text: str) -> Iterator[Edit]:
    """Reply prefixes and addresses go, and @names are masked. An address may name a user too."""
    for found in _PRIVATE.finditer(text):
        yield *found.span(), MASKED_NAME if found["name"] else "\n" if found["repost"] else ""


def decoration_edits(text: str) -> Iterator[Edit]:
    """Stickers and hashtags go."""
    return ((*found.span(), "") for found in _DECORATION.finditer(text))


def mask_edits(text: str) -> Iterator[Edit]:
    """The masks that stand for names go."""
    return ((*found.span(), "") for found in re.finditer(re.escape(MASKED_NAME), text))


def is_split_into_words(text: str) -> bool:
    """Whether a word segmenter put the spaces there, as in 一点 也 不 精彩."""
    if " " not in text or not _LONE_FUNCTION_WORD.search(text):
        return False
    lengths = list(map(len, _HAN_RUN.findall(text)))
    return sum(length > _LONGEST_WORD for length in lengths) <= len(lengths) // 20


def word_space_edits(text: str) -> Iterator[Edit]:
    """Spaces go, except between Latin words."""
    return ((*found.span(), "") for found in _SPACE_BETWEEN_WORDS.finditer(text))
