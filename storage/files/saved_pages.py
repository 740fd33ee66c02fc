"""Reads Douban pages that were saved from a browser."""

import email
import plistlib
from contextlib import suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

from storage.files import limits
from storage.files.text_file import TextFile
from yingping.core.errors import YingpingError
from yingping.douban.pages import Page, read_page
from yingping.douban.refusals import Refusal, read_refusal
from yingping.tabular.questions import UnclearFileError


class NoReviewsError(YingpingError):
    """The page holds no film reviews. `kind` says in a few words what it is instead."""

    def __init__(self, path: Path, kind: str, what: str) -> None:
        super().__init__(f"{path} is {what}.")
        self.kind = kind


def film_page(path: Path, encoding: str | None = None) -> Page:
    page = read_page(html := read_saved_page(path, encoding))
    if page and page.subject == "film":
        return page
    if page:
        kind = f"page of a {page.subject}"
        raise NoReviewsError(path, kind, f"Douban's {kind}, not of a film or a series")
    if not (refusal := read_refusal(html)):
        what = "not recognised as a Douban page of reviews"
        raise NoReviewsError(path, "page not recognised", what)
    if refusal in (Refusal.MISSING, Refusal.UNDER_REVIEW):
        raise NoReviewsError(path, "missing-film page", refusal.value)
    what = f"a block page ({refusal.value}) that Douban sent in place of reviews"
    raise NoReviewsError(path, "block page", what)


def read_saved_page(path: Path, encoding: str | None = None) -> str:
    if path.stat().st_size > limits.PAGE_BYTES:
        raise UnclearFileError("large_page", path, limit=limits.PAGE_BYTES >> 20)
    if path.suffix.lower() == ".webarchive":
        # This is Safari's format. A damaged file gives no text, so it is reported as unrecognised.
        with suppress(
            plistlib.InvalidFileException, ExpatError, LookupError, TypeError, ValueError
        ):
            page = plistlib.loads(path.read_bytes())["WebMainResource"]["WebResourceData"]
            return str(page, "utf-8", "replace")
        return ""
    if path.suffix.lower() not in (".mhtml", ".mht"):
        return "".join(TextFile.open(path, encoding).lines(limits.PAGE_BYTES))
    # A "single file" page is a MIME message. Its first HTML part is the page, as Douban sent it.
    for part in email.message_from_bytes(path.read_bytes()).walk():
        body = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(body, bytes):
            return body.decode("utf-8", "replace")
    return ""
