"""Sends each waiting alert once to each address, in as few messages as the receiver allows."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from storage.briefs import BriefRecord, Waiting
from storage.files.text_file import TextFile
from storage.settings import BriefSettings
from storage.workspace import Workspace
from tasks.briefing.receivers import Outcome, Receiver, receivers_at
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home

VARIABLE = "YINGPING_ALERT_ADDRESS"
_MOST_REFUSALS_IN_A_ROW = 5
# The title and the message's envelope count towards a receiver's size.
_TITLE_BYTES = 200
# Chat services read these as mentions, tags and links, even in plain text.
_INERT = str.maketrans("<>@[]", "＜＞＠［］")

Words = Callable[..., str]


def has_address(settings: BriefSettings) -> bool:
    return bool(settings.address_file or os.environ.get(VARIABLE, "").strip())


def send_alerts(workspace: Workspace, settings: BriefSettings, words: Words) -> list[str]:
    """Send the queued alerts and return any problems. Alerts that fail stay queued."""
    if not has_address(settings):
        return []
    record = BriefRecord.load(workspace)
    problems = _deliver(record, lambda: record.save(workspace), workspace, settings, words)
    return problems + [words("delivery_waits", count=len(record.waiting))] * bool(record.waiting)


def send_test(workspace: Workspace, settings: BriefSettings, words: Words) -> list[str]:
    """Send a test message to each address, and return any problems."""
    message = Waiting(title=words("delivery_test_title"), body=words("delivery_test"))
    return _deliver(BriefRecord(waiting={"": message}), lambda: None, workspace, settings, words)


@contextmanager
def _without_logs() -> Iterator[None]:
    """Turn logging off, since Apprise logs the secret address and Prefect would store it."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(level)


@_without_logs()
def faults_of(addresses: list[str], words: Words) -> list[str]:
    """Return a message for each address that cannot be used, without sending anything."""
    found = enumerate(map(receivers_at, addresses), start=1)
    return [words(f"delivery_{own}", number=at) for at, own in found if isinstance(own, str)]


@_without_logs()
def _deliver(
    record: BriefRecord,
    save: Callable[[], None],
    workspace: Workspace,
    settings: BriefSettings,
    words: Words,
) -> list[str]:
    try:
        addresses = _addresses(workspace, settings)
    except (OSError, RuntimeError, YingpingError):
        return [words("delivery_unreadable")]
    if not addresses:
        return [words("delivery_no_address", variable=VARIABLE)]
    problems, marks = [], set()
    for number, address in enumerate(addresses, start=1):
        receivers = receivers_at(address)
        if isinstance(receivers, str):
            problems.append(words(f"delivery_{receivers}", number=number))
            # No receiver has the mark "", so every alert stays queued until the address is fixed.
            marks.add("")
            continue
        for receiver in receivers:
            marks.add(receiver.mark)
            if (outcome := _send_to(receiver, record, save, words)) != "accepted":
                name = receiver.service.service_name
                problems.append(words(f"delivery_{outcome}", number=number, service=name))
    record.settle(marks)
    save()
    return list(dict.fromkeys(problems))


def _addresses(workspace: Workspace, settings: BriefSettings) -> list[str]:
    """Read the addresses from their file if one is set, and otherwise from the environment."""
    lines = os.environ.get(VARIABLE, "").splitlines()
    if settings.address_file:
        lines = list(TextFile.open(workspace.root / expand_home(settings.address_file)).lines())
    stripped = (line.strip().strip("'\"") for line in lines)
    return [line for line in stripped if line and not line.startswith("#")]


def _send_to(
    receiver: Receiver, record: BriefRecord, save: Callable[[], None], words: Words
) -> Outcome:
    mark, room = receiver.mark, max(receiver.service.body_maxlen - _TITLE_BYTES, _TITLE_BYTES)
    unsent = [alert for alert in record.waiting.values() if mark not in alert.reached]
    messages, refusals_in_a_row = _packed(unsent, room), 0
    while messages and refusals_in_a_row < _MOST_REFUSALS_IN_A_ROW:
        first, *others = alerts = messages.pop(0)
        title = words("delivery_more", title=first.title, count=len(others))
        body = _body(alerts).encode()[:room].decode(errors="ignore")
        outcome = receiver.send(title if others else first.title, body)
        if outcome == "silent":
            return outcome
        refusals_in_a_row = refusals_in_a_row + 1 if outcome == "refused" else 0
        if outcome == "accepted":
            for alert in alerts:
                alert.reached.append(mark)
        elif others:
            # The receiver may object to one alert's words, so the others go without it.
            messages[:0] = _split(alerts, mark)
            messages.sort(key=lambda message: min(each.refusals.get(mark, 0) for each in message))
        else:
            first.refusals[mark] = first.refusals.get(mark, 0) + 1
        save()
    return "accepted" if all(mark in alert.reached for alert in unsent) else "refused"


def _packed(alerts: list[Waiting], room: int) -> list[list[Waiting]]:
    """Group alerts into messages of at most `room` bytes, with the worst news first."""
    messages: list[list[Waiting]] = []
    for alert in sorted(alerts, key=lambda alert: -alert.severity):
        if messages and len(_body([*messages[-1], alert]).encode()) <= room:
            messages[-1].append(alert)
        else:
            messages.append([alert])
    return messages


def _split(alerts: list[Waiting], mark: str) -> list[list[Waiting]]:
    """Split a refused message into single alerts, but group new ones if others failed before."""
    new = [alert for alert in alerts if mark not in alert.refusals]
    apart = [[alert] for alert in alerts if mark in alert.refusals]
    return [new, *apart] if new and apart else [[alert] for alert in alerts]


def _body(alerts: list[Waiting]) -> str:
    text = "\n\n".join(alert.body for alert in alerts).translate(_INERT).replace("://", "：//")
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)
