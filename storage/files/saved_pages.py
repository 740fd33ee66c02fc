"""Pages that were saved from a browser."""

import email
import plistlib
from contextlib import suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

from storage.files import limits
from storage.files.text_file import TextFile
from yingping.core.errors import YingpingError


def read_saved_page(path: Path, encoding: str | None = None) -> str:
    if path.stat().st_size > limits.PAGE_BYTES:
        raise YingpingError(
            f"{path} is over {limits.PAGE_BYTES >> 20} MB, which is the limit for a page. "
            'Save it again as "HTML only".'
        )
    if path.suffix.lower() == ".webarchive":
        # Safari's format. A damaged one gives no text, and is then named as no page of reviews.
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
