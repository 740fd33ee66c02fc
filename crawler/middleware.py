"""Applies the delay, budget, retries and cookies to every request, including robots.txt."""

import asyncio
import json
import re
import time
from datetime import datetime
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any, Self
from urllib.parse import urljoin, urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response

from crawler.advice import blocked, tell
from crawler.job import Ending, Stop
from storage.atomic import write_json
from yingping.core.hosts import is_loopback
from yingping.douban.refusals import Refusal, refusal_at

MAX_RESPONSE_BYTES = 5 << 20
_LONGEST_WAIT_SECONDS = 300
_LONGEST_PAUSE_SECONDS = 7 * 86_400
_MAX_REDIRECTS = 4


class Manners:
    def __init__(self, crawler: Crawler) -> None:
        spider: Any = crawler.spider
        self._checkpoint, self._cookies = spider.checkpoint, spider.cookies
        self._stopped: Stop | None = None
        self._user_agent = crawler.settings["USER_AGENT"]
        self._settings = spider.job.settings
        self._delay = self._settings.delay
        # The pause is kept on disk, so that the next run obeys a Retry-After too.
        self._pause_file = Path(spider.job.workspace) / "crawl-pause.json"
        self._not_before = self._stored_pause()
        crawler.signals.connect(self._take_crawl_delay, signals.robots_parsed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if self._stopped:
            raise self._stopped
        if self._checkpoint.requests >= self._settings.max_requests:
            raise self._stop(
                Ending.BUDGET,
                f"This run's budget of {self._settings.max_requests} requests (crawl.max_requests) "
                "is spent. Run the same command later to go on.",
            )
        if self._not_before - time.time() > max(_LONGEST_WAIT_SECONDS, self._settings.delay):
            until = datetime.fromtimestamp(self._not_before).isoformat(" ", "minutes")
            raise self._stop(
                Ending.BLOCKED,
                f"Douban asked for no requests until {until}. Reviews collected so far are kept. "
                "Run the same command after that to go on.",
            )
        await asyncio.sleep(max(0, self._not_before - time.time()))
        self._checkpoint.requests += 1
        if self._cookies:
            request.headers["Cookie"] = "; ".join(f"{k}={v}" for k, v in self._cookies.items())
        if is_loopback(urlsplit(request.url).hostname):
            # A proxy would see the cookie in clear, and could not reach this machine anyway.
            request.meta["proxy"] = None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        self._not_before = time.time() + self._delay
        # Cookies that the site sets are sent back, so that the run keeps one identity.
        for header in response.headers.getlist("Set-Cookie"):
            if match := re.match(r"([\w-]+)=([!-:<-~]*)", header.decode("latin-1"), re.ASCII):
                self._cookies[match[1]] = match[2]
        status = response.status
        if status >= 400 and (wait := _retry_after(response)) is not None:
            self._not_before = max(self._not_before, time.time() + wait)
            write_json(self._pause_file, {self._settings.base_url: self._not_before})
            if status == 429 and not request.meta.get("waited"):
                tell(f"Douban asks for a pause of {wait:.0f} s")
                return request.replace(meta=request.meta | {"waited": True}, dont_filter=True)
        if status >= 500 or status == 408:
            return self._retry(request, f"status {status}")
        if status == 429 and request.url.endswith("/robots.txt"):
            raise self._stop(
                Ending.BLOCKED, blocked(Refusal.TOO_MANY_REQUESTS, "/robots.txt").reason
            )
        return self._redirected(request, response) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, IgnoreRequest | Stop):
            return None
        self._not_before = time.time() + self._delay
        if isinstance(exception, DownloadCancelledError):
            raise self._stop(Ending.UNRECOGNISED, too_large().reason)
        if re.search("certificate|VerificationError", repr(exception), re.IGNORECASE):
            raise self._stop(
                Ending.UNTRUSTED,
                f"The certificate of {self._settings.base_url} could not be verified, so nothing "
                "was sent. Check crawl.base_url, your clock, and any proxy that inspects traffic.",
            )
        return self._retry(request, type(exception).__name__)

    def _retry(self, request: Request, fault: str) -> Request:
        tries = request.meta.get("tries", 1)
        if tries > self._settings.retries:
            raise self._stop(
                Ending.UNREACHABLE,
                f"{self._settings.base_url} gave no usable answer in {tries} tries ({fault}). "
                "Reviews collected so far are kept. Check your connection, then run the same "
                "command to go on.",
            )
        tell(f"No usable answer ({fault}); trying again")
        backoff = min(max(self._delay, 0.1) * 2**tries, _LONGEST_WAIT_SECONDS / 2)
        self._not_before = max(self._not_before, time.time() + backoff)
        return request.replace(meta=request.meta | {"tries": tries + 1}, dont_filter=True)

    def _redirected(self, request: Request, response: Response) -> Request | None:
        """Follow a redirect only within the site, and never into a login or a captcha."""
        hops = request.meta.get("hops", 0)
        location = (response.headers.get("Location") or b"").decode("latin-1")
        if response.status // 100 != 3 or not location or hops == _MAX_REDIRECTS:
            return None
        try:
            target = urljoin(request.url, location)
        except ValueError:
            return None
        if urlsplit(target)[:2] != urlsplit(request.url)[:2] or refusal_at(target):
            return None
        return request.replace(url=target, meta=request.meta | {"hops": hops + 1}, dont_filter=True)

    def _take_crawl_delay(self, robotparser: Any) -> None:
        asked = float(robotparser.rp.crawl_delay(self._user_agent) or 0)
        if asked > self._delay:
            self._not_before += asked - self._delay
            self._delay = asked

    def _stored_pause(self) -> float:
        try:
            return float(json.loads(self._pause_file.read_bytes())[self._settings.base_url])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return 0

    def _stop(self, ending: Ending, reason: str) -> Stop:
        # The next request raises this again, since Scrapy swallows errors in fetching robots.txt.
        self._stopped = Stop(ending, reason)
        return self._stopped


def too_large() -> Stop:
    return Stop(
        Ending.UNRECOGNISED,
        f"An answer was damaged or over {MAX_RESPONSE_BYTES >> 20} MB, which no Douban page is. "
        "Reviews collected so far are kept. Check crawl.base_url, and try again later.",
    )


def _retry_after(response: Response) -> float | None:
    written = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", written):
        return min(float(written), _LONGEST_PAUSE_SECONDS)
    date = parsedate_tz(written)
    return date and min(max(0, mktime_tz(date) - time.time()), _LONGEST_PAUSE_SECONDS)
