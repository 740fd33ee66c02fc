"""Words a crawl's messages to the user, mainly for pages that Douban refuses."""

import sys

from crawler.job import Ending, Stop
from yingping.douban.refusals import Refusal

# Only these blocks lift with time. Most visitors get Douban's security check at any pace.
_RATE_LIMITS = (
    Refusal.ABNORMAL_TRAFFIC,
    Refusal.CAPTCHA,
    Refusal.FORBIDDEN,
    Refusal.TOO_MANY_REQUESTS,
)


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def blocked(refusal: Refusal, path: str) -> Stop:
    if refusal in (Refusal.MISSING, Refusal.UNDER_REVIEW):
        return unrecognised(path, refusal.value)
    reason = (
        f"Douban blocked the crawl with {refusal.value}, at {path}. Reviews collected so far are "
        "kept. Save the pages from your browser and give their folder to `yingping import`. Or use "
        "your own login: put a fresh cookie in a file, and run the same command with --cookie-file "
        "to go on. Douban may flag an account that crawls."
    )
    if refusal in _RATE_LIMITS:
        reason += " This kind of block may also lift within a day; then use a longer crawl.delay."
    if refusal is Refusal.WITHHELD:
        reason += " If your browser shows none either, leave this film out."
    return Stop(Ending.BLOCKED, reason)


def unrecognised(path: str, detail: str) -> Stop:
    return Stop(
        Ending.UNRECOGNISED,
        f"The page at {path} was not recognised ({detail}): the crawl is blocked, or Douban has "
        "been redesigned. Reviews collected so far are kept. Open that page in your browser to "
        "see which, and run the same command later to go on.",
    )
