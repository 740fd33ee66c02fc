"""Pages that were saved from a browser."""

import email
from pathlib import Path

from storage.files import limits
from storage.files.text_file import TextFile
from yingping.core.errors import YingpingError


def read_saved_page(path: Path, encoding: str | None = None) -> str:
    if path.stat().st_size > limits.PAGE_BYTES:
        raise YingpingError(
            f"{path} is over {limits.PAGE_BYTES >> 20} MB, which is the limit for a page. "
            'Save it again as "HTML only".'
        )
    if path.suffix.lower() not in (".mhtml", ".mht"):
        return "".join(TextFile.open(path, encoding).lines(limits.PAGE_BYTES))
    # A "single file" page is a MIME message. Its first HTML part is the page, as Douban sent it.
    for part in email.message_from_bytes(path.read_bytes()).walk():
        body = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(body, bytes):
            return body.decode("utf-8", "replace")
    return ""
