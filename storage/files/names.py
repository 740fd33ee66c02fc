"""What a column's name says about it, in Chinese or English."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# For each role, the English words and the Chinese phrases that suggest it. The first role that
# matches wins: `comment_time` is a time, `user_rating` a rating, and `movie_comment` a text.
_HINTS = {
    "other": (
        "url link href avatar img image email ip city citys location addr address region province "
        "country gender sex age page floor rank index idx unnamed no num number length len max min "
        "avg average mean total reply replies useless dislike dislikes down status year release "
        "released crawl crawled scraped fetched register registered joined genre genres director "
        "actor actors cast tag tags prob probability confidence pred predicted prediction p imdb "
        "spoiler spoilers",
        "链接 网址 主页 头像 地址 地区 属地 城市 地点 位置 常居 省份 国家 性别 年龄 页码 楼层 "
        "排名 序号 长度 字数 平均 总分 回复 回应 没用 无用 状态 是否 年份 上映 爬取 抓取 采集 "
        "注册 加入 类型 导演 演员 主演 简介 概率 预测 "
        "评分人数 评价人数 评论数 评论人数 短评数 剧透",
    ),
    "time": (
        "time times date dates datetime timestamp created published posted ctime pubdate pubtime",
        "时间 日期 時間",
    ),
    "votes": (
        "vote votes like likes liked useful helpful upvote upvotes up agree support zan thumbs",
        "有用 赞 讚 投票 支持 票数",
    ),
    "count": ("count counts cnt", "数量 次数"),
    "stars": ("star stars allstar", "星"),
    "rating": (
        "rating ratings rate score scores grade mark evaluate recommend recommendation pingfen",
        "评分 評分 打分 分数 分數 得分 分值 等级 等級 评级 評級 推荐 推薦",
    ),
    "label": (
        "label labels sentiment polarity target class y emotion",
        "标签 標籤 情感 极性 倾向 褒贬 好差评",
    ),
    "id": ("id ids cid uid sid mid", "编号 編號"),
    "user": (
        "user users username userid author authors nickname nick reviewer commenter commentator "
        "people person account",
        "用户 用戶 昵称 暱稱 作者 姓名 评论人 评论者 評論者 評論人 评价人 网友 账号",
    ),
    "headline": ("headline summary abstract excerpt", "标题 標題 摘要"),
    "text": (
        "text texts comment comments content contents review reviews body sentence sentences short "
        "pinglun duanping",
        "短评 短評 评论 評論 内容 內容 影评 影評 正文 文本 评价 評價 评语 句子 留言 长评",
    ),
    "film": ("film films movie movies subject filmname moviename", "电影 電影 影片 片名 剧名 作品"),
    "name": ("name names title", "名称 名稱 名字"),
}
_WORDS = {role: set(english.split()) for role, (english, _) in _HINTS.items()}
_PHRASES = {role: chinese.split() for role, (_, chinese) in _HINTS.items()}
_ONE_WORD_FILM_IDS = {"movieid", "filmid", "subjectid", "doubanid"}
# Words that leave a name meaning exactly the text: `text_a`, `comment_info`, `用户短评`.
_FILLER = re.compile(r"\b(a|info|detail|full|raw|user|movie|film)\b|用户|电影|豆瓣|详情|[\s\d]")


class Name(NamedTuple):
    role: str | None
    """None when the name says nothing."""
    exact: bool = False
    """The name says that and nothing else: `comment`, but not `comment_cut`."""


@lru_cache(maxsize=4096)
def read_name(name: str) -> Name:
    plain = unicodedata.normalize("NFKC", name).strip()
    if len(plain) > 40 or re.search(r"[。!?,~]", plain):
        return Name(None)
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).casefold()
    words = set(re.findall(r"[a-z]+", plain))
    roles = [
        role
        for role in _HINTS
        if words & _WORDS[role] or any(phrase in plain for phrase in _PHRASES[role])
    ]
    of_film = "film" in roles or "douban" in words or "豆瓣" in plain
    a_link = bool(words & {"url", "link"}) or "链接" in plain
    personal = "user" in roles or "text" in roles
    if words & _ONE_WORD_FILM_IDS or (of_film and ("id" in roles or a_link) and not personal):
        return Name("film_id")
    if not roles:
        return Name(None)
    role = roles[0]
    if role in ("stars", "rating") and of_film and not personal:
        # It may be the film's average, and not this reviewer's rating.
        return Name(role)
    if role == "user" and "text" in roles and _says_only(plain, "text"):
        role = "text"
    if role == "text" and "name" in roles:
        role = "headline"
    if role == "headline" and "film" in roles and "text" not in roles:
        role = "film"
    return Name(role, role in ("stars", "rating") or _says_only(plain, role))


def _says_only(plain: str, role: str) -> bool:
    rest = re.sub(r"\(.*\)|[\W_]+", " ", plain)
    rest = re.sub(r"[a-z]+", lambda word: "" if word[0] in _WORDS[role] else word[0], rest)
    return not _FILLER.sub("", re.sub("|".join(_PHRASES[role]), " ", rest))
