"""Alerts out through Apprise, once to each address. No message here may quote an address."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from storage.briefs import BriefRecord
from storage.files.text_file import TextFile
from storage.settings import BriefSettings
from storage.workspace import Workspace
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home

if TYPE_CHECKING:
    from apprise import NotifyBase

VARIABLE = "YINGPING_ALERT_ADDRESS"
_TIMEOUT_SECONDS = 30
# What these services give to copy, which Apprise knows only in its own form.
_ROBOTS = {
    r"https://oapi\.dingtalk\.com/robot/send\?access_token=(\w+)": r"dingtalk://\1",
    r"https://open\.feishu\.cn/open-apis/bot/v2/hook/([\w-]+)": r"feishu://\1",
}
# Chat services read these as mentions, tags and links, even in plain text.
_INERT = str.maketrans("<>@[]", "＜＞＠［］")


def has_address(settings: BriefSettings) -> bool:
    return bool(settings.address_file or os.environ.get(VARIABLE, "").strip())


def send_alerts(workspace: Workspace, settings: BriefSettings) -> list[str]:
    """Send what waits in the record, and return what went wrong. What fails goes on waiting."""
    if not has_address(settings):
        return []
    record = BriefRecord.load(workspace)
    try:
        addresses = _addresses(workspace, settings)
    except YingpingError as error:
        return [str(error)]
    problems = []
    for number, address in enumerate(addresses, start=1):
        if problem := _send_to(address, workspace, record):
            problems.append(f"Alert address {number} {problem}. Alerts wait for the next brief.")
    if record.waiting and not problems:
        record.sent += record.waiting
        record.waiting.clear()
        record.save(workspace)
    return problems


def _addresses(workspace: Workspace, settings: BriefSettings) -> list[str]:
    """From the file, else the environment."""
    lines = os.environ.get(VARIABLE, "").splitlines()
    if settings.address_file:
        try:
            lines = list(TextFile.open(workspace.root / expand_home(settings.address_file)).lines())
        except (OSError, RuntimeError, YingpingError):
            raise YingpingError(
                "The file in brief.address_file cannot be read. Give the path of a text file "
                "with one address a line. A relative path starts at the workspace."
            ) from None
    stripped = (line.strip().strip("'\"") for line in lines)
    if addresses := [line for line in stripped if line and not line.startswith("#")]:
        return addresses
    raise YingpingError("The file in brief.address_file holds no address. Write one a line.")


@contextmanager
def _without_logs() -> Iterator[None]:
    """Apprise and the libraries under it log the address, and Prefect would store that."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(level)


@_without_logs()
def _send_to(address: str, workspace: Workspace, record: BriefRecord) -> str | None:
    from apprise import Apprise

    if (service := _service(address)) is None:
        return (
            "is not one that Apprise knows. Write a plain webhook as json://HOST/PATH, "
            "or as jsons://HOST/PATH for https"
        )
    # So short a digest tells a few addresses apart, and is of no use in guessing one.
    mark = hashlib.sha256(address.encode(errors="replace")).hexdigest()[:5]
    sender = Apprise(service)
    for alert in record.waiting.values():
        if mark not in alert.reached:
            body = alert.body.translate(_INERT).replace("://", "：//")
            if not sender.notify(body, alert.title, body_format="text", timeout=_TIMEOUT_SECONDS):
                return f"({service.service_name}) could not be reached, or refused the alert"
            alert.reached.append(mark)
            record.save(workspace)
    return None


def _service(address: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset

    for pasted, known in _ROBOTS.items():
        if match := re.fullmatch(pasted, address):
            address = match.expand(known)
    # A redirect would turn the post into a GET, which loses the alert and reports success.
    return Apprise.instantiate(address, AppriseAsset(app_id="yingping", http_redirects=False))
