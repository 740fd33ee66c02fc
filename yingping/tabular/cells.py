"""Reads one cell as a rating, a time, a count or a film, in the spellings that people use."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from dateutil import parser as dateutil

from yingping.core.platforms import BEIJING
from yingping.douban.addresses import film_in_url

_BLANKS = frozenset(
    ("", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "<na>", "\\n", "-", "--")
)
SENTENCE_MARK = re.compile(r"[，。！？、；…～,!?~]|\.\.|\w \w+ \w+ \w")
NO_TITLE = re.compile(
    r"[男女]|保密|未知|匿名.*|[看想在]过?看?|中国.{0,2}|豆瓣.*|猫眼.*|.*[短长影]评|结果"
    r"|.*(评论|数据|列表|记录|页|\d月|\d年)\d*|(工作)?表\d*|[\x00-\x7f]*|."
)
"""Words that may fill a column, or name a sheet or a list, and are not taken for a film's title."""
_UNRATED = re.compile(
    r".{0,5}[未无無没沒不].{0,4}(评|評|分|星|数据|记录|信息|推荐度)[分价價级級论]?"
    r"|(no|not|non|un|without)[ _-]?(yet )?(rat|scor|star|mark|grad|given|data|value)\w*( yet)?"
    r"|暂?[无無]|没有?|未知|缺失|空[值白]?|不详|unknown|undefined|missing|empty|nil|no|n\.a\.|\W{1,3}"
    # These are neutral labels, and what a scraper finds where a rating is absent.
    r"|中评|中性|中立|一般|neutral|comment-time|看过|想看|在看"
)
_STAR_WORDS = {
    **{"很差": 1.0, "较差": 2.0, "还行": 3.0, "推荐": 4.0, "力荐": 5.0},
    **{"較差": 2.0, "還行": 3.0, "推薦": 4.0, "力薦": 5.0},
}
_POLARITY = {
    **dict.fromkeys(("positive", "pos", "好评", "好評", "正面", "正向", "积极"), 1),
    **dict.fromkeys(("negative", "neg", "差评", "差評", "负面", "负向", "消极"), 0),
}
_DIGITS = str.maketrans("零一二两三四五", "0122345")
_NUMBER = r"(\d{1,9}(?:[.,]\d+)?(?:[eE][-+]0?\d)?)"
_VOTE_UNITS = {"": 1, "k": 10**3, "千": 10**3, "w": 10**4, "万": 10**4, "萬": 10**4, "亿": 10**8}
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d) ?[日号]?(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)(.*)")
_MONTH_NAME = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)

DateOrder = Literal["dmy", "mdy", "ymd"]


class Rating(NamedTuple):
    form: Literal["stars", "label", "number", "unrated"]
    """The form "number" has no meaning until the column's scale is known."""
    value: float = 0


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


@lru_cache(maxsize=4096)
def read_rating(cell: str) -> Rating | None:
    """Read a cell as a rating, or return None if it is not one."""
    if len(cell.strip()) > 60:
        return None
    plain = _plain(cell).casefold().replace("\ufe0f", "")
    plain = plain.strip("[]'\" ")
    if is_blank(plain):
        return Rating("unrated")
    if plain in _STAR_WORDS:
        return Rating("stars", _STAR_WORDS[plain])
    if plain in ("true", "false"):
        # Only the column's name can say whether this is a label.
        return Rating("number", float(plain == "true"))
    if plain in _POLARITY:
        return Rating("label", _POLARITY[plain])
    if match := re.fullmatch(rf"([-+]?){_NUMBER} ?分?", plain):
        return Rating("number", float(match[1] + match[2].replace(",", ".")))
    stars = _stars(plain)
    if stars == 0 or (stars is None and _UNRATED.fullmatch(plain)):
        return Rating("unrated")
    return Rating("stars", stars) if stars and stars <= 5 and stars % 0.5 == 0 else None


def _stars(plain: str) -> float | None:
    if match := re.search(r"allstar(\d\d?)(?!\d)|^rating([0-5])-t$", plain):
        return int(match[1]) / 10 if match[1] else int(match[2])
    if re.fullmatch(r"[★⭐🌟 ]*(1⁄2)?[☆ ]*", plain):
        return len(re.findall("[★⭐🌟]", plain)) + 0.5 * ("⁄" in plain)
    digits = plain.translate(_DIGITS)
    if match := re.fullmatch(rf"{_NUMBER} ?(?:[颗顆]?星级?|stars?|★|⭐)(半?)", digits):
        return float(match[1].replace(",", ".")) + 0.5 * bool(match[2])
    if match := re.fullmatch(rf"{_NUMBER} ?(?:/|out of) ?(5|10)(?:\.0)?", digits):
        return float(match[1].replace(",", ".")) * 5 / int(match[2])
    return 0.5 if plain == "半星" else None


def read_time(cell: str, order: DateOrder = "mdy") -> datetime | None:
    """Read a cell as naive Beijing time. `order` settles dates such as 03/04/2019."""
    try:
        try:
            time: datetime | None = datetime.fromisoformat(cell if "-" in cell else "")
        except ValueError:
            time = _spelled_time(_plain(cell), order)
        if time and time.tzinfo:
            time = time.astimezone(BEIJING).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    return time.replace(microsecond=0) if time and 1970 < time.year < 2200 else None


def read_clock(cell: str) -> timedelta | None:
    """The time since midnight, for a cell that holds only a time of day."""
    time = read_time(f"2000-01-01 {cell}") if re.search("[:：时点]", cell) else None
    return time - datetime(2000, 1, 1) if time else None


def is_time(cell: str) -> bool:
    return bool(read_time(cell) or possible_orders(cell))


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a rating, a time or blank, rather than words."""
    return read_rating(cell) is not None or is_time(cell)


def possible_orders(cell: str) -> set[DateOrder] | None:
    """The orders in which a date like 03/04/2019 can be read, or None for any other cell."""
    if not _YEAR_LAST.fullmatch(_plain(cell)):
        return None
    orders: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
    times = {order: read_time(cell, order) for order in orders}
    return {order for order, time in times.items() if time and time.year <= datetime.now().year}


def _spelled_time(plain: str, order: DateOrder) -> datetime | None:
    if len(plain) > 50:
        return None
    # A cell may hold a page's whole byline, as in `发表于 2019-02-03 14:05 北京`.
    plain = re.sub(
        r"^(发表于|发布于|编辑于|看过) ?|(?<=\d) (来自)?(?![上下]午|星期|周)[一-龥]{2,6}$",
        "",
        plain,
    )
    if re.fullmatch(r"\d+([.,]\d+)?", plain):
        return _numbered_time(float(plain.replace(",", ".")))
    if match := _YEAR_FIRST.fullmatch(plain):
        return _at(datetime(int(match[1]), int(match[2]), int(match[3])), match[4])
    if match := _YEAR_LAST.fullmatch(plain):
        year, month, day = (int(match[order.index(part) + 1]) for part in "ymd")
        return _at(datetime(year if year > 99 else 2000 + year, month, day), match[4])
    if plain.isascii() and _MONTH_NAME.search(plain) and len(re.findall(r"\d+", plain)) > 1:
        # A date without a year gets 1900, and is then rejected as out of range.
        return _parse(plain, datetime(1900, 1, 1))
    return None


def _at(day: datetime, clock: str) -> datetime:
    clock = re.sub(r"^[T, ]+|(星期|周)[一二三四五六日天]|秒|分$", "", clock)
    clock = re.sub(
        r"(上午|下午) ?(.*)", lambda m: m[2] + (" am" if m[1] == "上午" else " pm"), clock
    )
    clock = re.sub("[时点分]", ":", clock).strip()
    if not clock:
        return day
    if match := re.fullmatch(r"(\d\d?):(\d\d?)(?::(\d\d?))?", clock):
        return day.replace(hour=int(match[1]), minute=int(match[2]), second=int(match[3] or 0))
    if not re.match(r"\d\d?:\d", clock):
        raise ValueError(clock)
    return _parse(clock, day)


def _parse(written: str, default: datetime) -> datetime:
    with warnings.catch_warnings(action="error"):
        try:
            time: datetime = dateutil.parse(written, default=default, tzinfos={"CST": BEIJING})
        except dateutil.UnknownTimezoneWarning:
            raise ValueError(written) from None
    return time


def _numbered_time(number: float) -> datetime | None:
    if 36_526 <= number < 73_051:
        # A spreadsheet's count of days, from 2000 to 2099.
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
    digits = str(int(number))
    if len(digits) in (8, 14):
        return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S")
    if len(digits) in (10, 13):
        return datetime.fromtimestamp(int(digits[:10]), BEIJING)
    return None


def read_votes(cell: str) -> int | None:
    plain = re.sub(r"(?<=\d)[,.' ](?=\d{3}(?![\deE]))", "", _plain(cell)).casefold()
    match = re.fullmatch(rf"[^\d-]{{0,8}}{_NUMBER} ?([千万萬亿wk]?)\D{{0,12}}", plain)
    if not match:
        return None
    return round(float(match[1].replace(",", ".")) * _VOTE_UNITS[match[2]])


def read_film(cell: str) -> str | None:
    film = cell.strip()
    if is_blank(film):
        return None
    # A column of ids with a gap in it comes out of pandas as 1292052.0.
    return film_in_url(film) or re.sub(r"^(\d{5,})[.,]0+$", r"\1", read_title(film))


def read_title(cell: str) -> str:
    """Removes what Douban adds to a film's title at the top of a page, such as 的短评."""
    return re.sub(
        r"(?<=\S)(\s+短评|\s*的(短评|影评|剧评)( ?\(\d+\))?|\s*\(豆瓣\))$", "", cell.strip()
    )


def read_list(cell: str) -> str:
    """Turns a list that Python printed into a cell, such as ['力荐'], into its items' text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            items = ast.literal_eval(cell) if cell.startswith("[") else None
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return cell
    return join_items(items).encode(errors="replace").decode() if isinstance(items, list) else cell


def join_items(items: Iterable[Any]) -> str:
    return "\n".join(filter(None, (str(item).strip() for item in items if item is not None)))


def _plain(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).split())
