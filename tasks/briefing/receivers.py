"""The mailboxes, robots and webhooks that get alerts. Nothing here may quote or log an address."""

import copy
import hashlib
import logging
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

Outcome = Literal["accepted", "refused", "silent"]

ANSWER_SECONDS = 30
# DingTalk and WeCom take 20 messages a minute, and DingTalk blocks a faster sender for ten.
PAUSE_SECONDS = 3.2
_THREAD = "yingping-alert"
# These map addresses as users copy or write them to the forms that Apprise takes.
_REWRITES = {
    r"https://oapi\.dingtalk\.com/robot/send\?access_token=(\w+)": r"dingtalk://\1",
    r"https://open\.feishu\.cn/open-apis/bot/v2/hook/([\w-]+)": r"feishu://\1",
    # Naming these servers would turn off the port and the login that Apprise knows for them.
    r"(mailtos://.+@(163|qq)\.com/?\?(?:.*&)?)smtp=smtp\.\2\.com(?:&|$)(.*)": r"\1\3",
}
_SIGNED_FEISHU = r"(?i)(feishu|lark)://.*(@|[?&]secret=)"

# A request that outlives its deadline logs its address after logging has been turned on again.
for _name in ("apprise", "urllib3.connection", "urllib3.connectionpool"):
    logging.getLogger(_name).addFilter(lambda entry: entry.threadName != _THREAD)


@dataclass(frozen=True)
class Receiver:
    service: Any
    mark: str
    """A digest of the address, long enough to tell a few apart and too short to reveal one."""

    def send(self, title: str, body: str) -> Outcome:
        """Send from a daemon thread, since Apprise's own would keep the process from exiting."""
        accepted: list[bool] = []

        def notify() -> None:
            with suppress(Exception):
                accepted.append(self.service.notify(body=body, title=title, body_format="text"))

        thread = threading.Thread(target=notify, name=_THREAD, daemon=True)
        thread.start()
        thread.join(ANSWER_SECONDS + PAUSE_SECONDS)
        return "silent" if thread.is_alive() else "accepted" if any(accepted) else "refused"


def receivers_at(address: str) -> list[Receiver] | Literal["unknown", "signed"]:
    """Return an address's receivers, or the reason why it cannot be used."""
    from apprise import Apprise, AppriseAsset

    known = address
    for written, rewritten in _REWRITES.items():
        if match := re.fullmatch(written, address):
            known = match.expand(rewritten)
    if re.match(_SIGNED_FEISHU, known):
        return "signed"
    # A redirect would turn the post into a GET, which loses the alert and reports success.
    service: Any = Apprise.instantiate(known, AppriseAsset(app_id="yingping", http_redirects=False))
    if service is None:
        return "unknown"
    # Our deadline must come first, or a slow receiver would be taken for one that refuses.
    service.socket_connect_timeout = service.socket_read_timeout = 2 * ANSWER_SECONDS
    if service.secure_protocol in ("dingtalk", "wecombot"):
        service.request_rate_per_sec = PAUSE_SECONDS
    if service.protocol != "mailto" or len(service.targets) < 2:
        return [Receiver(service, _mark(address))]
    # Send to each mailbox separately, or one mistyped mailbox would cause repeats to the rest.
    receivers = [Receiver(copy.copy(service), _mark(address + to)) for _, to in service.targets]
    for receiver, target in zip(receivers, service.targets, strict=True):
        receiver.service.targets = [target]
    return receivers


def _mark(address: str) -> str:
    return hashlib.sha256(address.encode(errors="replace")).hexdigest()[:5]
