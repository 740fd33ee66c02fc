"""Declares the sections of yingping.toml, except the model settings in `yingping.core`."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED
from yingping.core.settings import (
    DistilSettings,
    FeatureSettings,
    HmmSettings,
    Section,
    SplitSettings,
    TeacherSettings,
    TrainSettings,
    VectorSettings,
)
from yingping.douban.addresses import film_id

Lists = tuple[tuple[str, ...], ...]


class CrawlSettings(Section):
    films: tuple[str, ...] = ()
    """The watched films, as ids or URLs. They are crawled when no film is named."""
    long: bool = False
    """Also collect long reviews. Each costs a request of its own."""
    by_rating: bool = False
    """Also read the good, middling and bad listings: more comments, for four times the requests."""
    sort: Literal["new_score", "time"] = "new_score"
    """Popular comments first, or the newest first, which may need a login."""
    base_url: str = "https://movie.douban.com"
    """The site. Change it to crawl a copy on your own machine."""
    delay: float = Field(5.0, ge=0, le=3600)
    """Seconds between requests."""
    max_requests: int = Field(200, ge=3)
    """Requests in one run. The next run goes on where the budget ran out."""
    retries: int = Field(3, ge=0, le=10)
    """Further tries of a request after a server error or a cut connection."""
    timeout: float = Field(30.0, gt=0)
    """Seconds that one answer may take."""
    cookie_file: str = ""
    """A file that holds your login cookie."""

    @field_validator("films", mode="before")
    @classmethod
    def _as_ids(cls, films: Any) -> tuple[str, ...]:
        listed = films if isinstance(films, list | tuple) else re.split(r"[,，\s]+", str(films))
        try:
            return tuple(dict.fromkeys(film_id(str(film)) for film in listed if film != ""))
        except YingpingError as error:
            raise ValueError(str(error)) from None

    @field_validator("base_url")
    @classmethod
    def _is_a_site(cls, url: str) -> str:
        if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./-]*)?", url):
            raise ValueError("give a site's address, such as https://movie.douban.com")
        return url.rstrip("/")


class TextSettings(Section):
    """These name files. A file's content goes into a stage's key, and its path does not."""

    parser: str = BUNDLED
    """`bundled`, a parser's folder, `ltp`, or `ltp:` and a model's name or folder."""
    dictionary: str | None = None
    """A UTF-8 file of names and slang, one a line, that are never cut apart."""
    stop_words: str | None = None
    """A UTF-8 file, one word a line, in place of the built-in stop words."""


class OpinionSettings(Section):
    aspects: str | None = None
    """A TOML file that regroups targets, with lines such as `action = ["打斗"]`."""


class SummarySettings(Section):
    nicknames: Lists = ()
    """People, each as a name and then nicknames: `[["吴孟达", "达叔"]]`."""
    themes: Lists = ()
    """Themes of your own, each as a name and then more terms: `[["票价", "太贵", "退票"]]`."""

    @field_validator("nicknames", "themes", mode="before")
    @classmethod
    def _are_lists_of_words(cls, lists: object) -> object:
        def is_words(own: object) -> bool:
            return (
                isinstance(own, list | tuple)
                and bool(own)
                and all(isinstance(word, str) and word.strip() for word in own)
            )

        if not isinstance(lists, list | tuple) or not all(map(is_words, lists)):
            raise ValueError('give a list of words for each, as in [["吴孟达", "达叔"], ["星爷"]]')
        return lists


def by_name(lists: Lists) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for name, *others in lists:
        named.setdefault(name, []).extend(others)
    return named


class ReportSettings(Section):
    language: Literal["en", "zh"] = "en"
    """The language of the reports: English or Chinese."""


class BriefSettings(Section):
    films: tuple[str, ...] = ()
    """The films of the brief, in order, as ids, URLs or titles. Empty means all."""
    folder: str | None = None
    """A watched folder. Its new files and saved pages are imported before each brief."""
    schedule: str = "0 7 * * *"
    """When `serve` writes a brief if there is a watched folder, as cron. Empty means never."""
    address_file: str = ""
    """A file of the addresses that alerts go to."""

    @field_validator("films", mode="before")
    @classmethod
    def _as_names(cls, films: Any) -> tuple[str, ...]:
        listed = films if isinstance(films, list | tuple) else [films]
        return tuple(str(film) for film in listed if film != "")

    @field_validator("address_file")
    @classmethod
    def _is_no_address(cls, path: str) -> str:
        # Settings are printed, and Prefect stores them in clear. Pydantic's error would quote it.
        if "://" in path:
            raise YingpingError(
                "brief.address_file takes the path of a text file that holds the address, "
                "not the address itself, which is a secret."
            )
        return path


class RunSettings(Section):
    """These never change a result."""

    workers: int | None = Field(None, ge=1)
    """Processes for sharded stages. Unset means one a core, up to 8. With 1, no stages overlap."""
    dask: str | None = None
    """A Dask scheduler's address. Its workers must see the workspace at the same path."""


class ScheduleSettings(Section):
    collect: str = "0 3 * * *"
    """When `serve` crawls the watched films, as cron. Empty means only on request."""
    retrain: str = "0 5 * * 1"
    """When `serve` retrains, as cron. Empty means only on request."""
    timezone: str = "Asia/Shanghai"
    """The IANA time zone of all three schedules."""
    port: int = Field(4200, ge=0, le=65535)
    """The loopback port of the server that `serve` starts. 0 takes a free one."""


class Settings(Section):
    crawl: CrawlSettings = CrawlSettings()
    text: TextSettings = TextSettings()
    split: SplitSettings = SplitSettings()
    vectors: VectorSettings = VectorSettings()
    hmm: HmmSettings = HmmSettings()
    features: FeatureSettings = FeatureSettings()
    teacher: TeacherSettings = TeacherSettings()
    distil: DistilSettings = DistilSettings()
    train: TrainSettings = TrainSettings()
    opinions: OpinionSettings = OpinionSettings()
    summary: SummarySettings = SummarySettings()
    report: ReportSettings = ReportSettings()
    brief: BriefSettings = BriefSettings()
    run: RunSettings = RunSettings()
    schedule: ScheduleSettings = ScheduleSettings()
