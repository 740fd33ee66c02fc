import json
import logging
import random
import re
import threading

import pytest
from apprise import NotifyBase

from storage.briefs import BriefRecord, Waiting
from storage.settings import BriefSettings
from tasks.briefing import receivers
from tasks.briefing.delivery import VARIABLE, send_alerts, send_test
from tests.receivers import ROBOTS, TOKEN, mail_server, robot
from yingping.render.wording import Wording

WORDS = Wording("en")


@pytest.fixture
def send(workspace, monkeypatch):
    """Queues alerts by number, where a higher one is worse news, and sends what waits."""
    monkeypatch.setattr(receivers, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(NotifyBase, "request_rate_per_sec", 0)

    def run(addresses, numbers=(), text="口碑转差", words=WORDS):
        monkeypatch.setenv(VARIABLE, addresses)
        record = BriefRecord.load(workspace)
        for number in numbers:
            alert = Waiting(title="yingping 预警", body=f"#{number}# {text}", severity=number)
            record.queue(str(number), alert)
        record.save(workspace)
        problems = send_alerts(workspace, BriefSettings(), words)
        assert TOKEN not in str(problems)
        return problems

    return run


@pytest.fixture
def wecom(monkeypatch):
    with robot("wecom", monkeypatch) as state:
        yield state


def numbers_in(*messages):
    return list(map(int, re.findall(r"#(\d+)#", "".join(messages))))


@pytest.mark.parametrize("kind", ROBOTS)
def test_a_refusal_with_status_200_waits_and_then_goes_in_one_message(send, monkeypatch, kind):
    with robot(kind, monkeypatch) as state:
        state.refuses = lambda text: True
        refused, waiting = send(state.address, range(25))
        assert "address 1" in refused and "25" in waiting and len(state.times) == 5
        state.refuses = lambda text: False
        assert send(state.address, range(26)) == send(state.address, range(26)) == []
    (message,) = state.received
    assert numbers_in(message) == list(range(25, -1, -1)) and "25 more" in message


@pytest.mark.parametrize("kind", ROBOTS)
def test_a_message_is_split_only_past_the_receivers_size(send, monkeypatch, kind):
    size = ROBOTS[kind][2]
    with robot(kind, monkeypatch) as state:
        assert send(state.address, range(8), "差" * (size // 15)) == []
        assert list(map(numbers_in, state.received)) == [[7, 6, 5, 4], [3, 2, 1, 0]]
        assert send(state.address, [8], "差" * size) == []
    assert len(state.times) == 3


def test_a_robot_gets_no_more_than_twenty_messages_a_minute(send, wecom, monkeypatch):
    monkeypatch.setattr(receivers, "PAUSE_SECONDS", 0.2)
    send(wecom.address, range(3), "差" * 500)
    assert wecom.times[2] - wecom.times[0] > 0.2
    monkeypatch.undo()
    assert receivers.receivers_at(wecom.address)[0].service.request_rate_per_sec > 60 / 20


@pytest.mark.parametrize(("always_refused", "briefs"), [(1, 1), (12, 4)])
def test_alerts_that_are_always_refused_hold_up_no_other(send, wecom, always_refused, briefs):
    wecom.refuses = lambda text: max(numbers_in(text)) >= 100
    for _ in range(briefs):
        assert send(wecom.address, [1, 2, *range(100, 100 + always_refused)])
    assert numbers_in(*wecom.received) == [2, 1]
    assert send(wecom.address, [3, 4])
    assert numbers_in(wecom.received[-1]) == [4, 3]


def test_a_receiver_that_takes_five_seconds_gets_each_alert_once(send, wecom):
    wecom.delay = 5
    assert send(wecom.address, [1, 2]) == send(wecom.address) == []
    assert numbers_in(*wecom.received) == [2, 1]


def test_a_dripping_answer_is_given_up_and_logs_no_address(send, wecom, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(receivers, "ANSWER_SECONDS", 1)
    wecom.drips, before = True, set(threading.enumerate())
    assert "did not answer" in send(wecom.address, [1, 2])[0]
    left_running = set(threading.enumerate()) - before
    assert left_running and all(thread.daemon for thread in left_running)
    wecom.drips = False
    for thread in left_running:
        thread.join(10)
    assert len(wecom.times) == 1 and TOKEN not in caplog.text


def test_no_alert_is_lost_or_doubled_by_receivers_that_fail_at_random(send, wecom, monkeypatch):
    chance = random.Random(0)
    with robot("dingtalk", monkeypatch) as dingtalk:
        both = f"{wecom.address}\n{dingtalk.address}"
        wecom.refuses = dingtalk.refuses = lambda text: chance.random() < 0.6
        for _ in range(12):
            send(both, chance.sample(range(40), 5), "差" * 150)
        wecom.refuses = dingtalk.refuses = lambda text: False
        assert send(both, range(40)) == []
    for each in (wecom, dingtalk):
        assert sorted(numbers_in(*each.received)) == list(range(40))


def test_mail_is_plain_text_and_a_wrong_mailbox_doubles_nothing(send):
    with mail_server() as server:
        address = f"{server.address}&to=nobody@example.com,you@example.com"
        for _ in range(2):
            assert "refused" in send(address, [1, 2], "难看\x00\x1b\u202e\r<b>")[0]
    (mail,) = server.received
    assert (mail["To"], mail["Subject"]) == ("you@example.com", "yingping 预警, and 1 more")
    assert mail.get_body(["html"]) is None
    assert mail.get_body().get_content().split("\r\n")[0] == "#2# 难看    ＜b＞"


@pytest.mark.parametrize(
    ("domain", "port", "mode"), [("163.com", 465, "ssl"), ("qq.com", 587, "starttls")]
)
@pytest.mark.parametrize("query", ["to=a@b.cn", "smtp=smtp.{}&to=a@b.cn", "to=a@b.cn&smtp=smtp.{}"])
def test_163_and_qq_get_their_own_port_and_login(domain, port, mode, query):
    (receiver,) = receivers.receivers_at(f"mailtos://me:CODE@{domain}?{query.format(domain)}")
    mail = receiver.service
    assert (mail.smtp_host, mail.port, mail.secure_mode) == (f"smtp.{domain}", port, mode)
    assert (mail.user, mail.targets[0][1]) == (f"me@{domain}", "a@b.cn")


@pytest.mark.parametrize("form", ["feishu://SECRET@{}", "feishu://{}?secret=SECRET"])
def test_a_signed_feishu_address_is_refused_in_the_briefs_language(send, monkeypatch, form):
    with robot("feishu", monkeypatch) as state:
        signed, waiting = send(form.format(TOKEN), [1], words=Wording("zh"))
        assert "无法签名" in signed and "1 条" in waiting and not state.times
        assert send(state.address) == [] and numbers_in(*state.received) == [1]


def test_a_test_message_goes_to_the_addresses_in_a_file(workspace, wecom, monkeypatch, tmp_path):
    monkeypatch.delenv(VARIABLE, raising=False)
    assert "No alert address" in send_test(workspace, BriefSettings(), WORDS)[0]
    settings = BriefSettings(address_file=str(tmp_path / "alerts.txt"))
    assert "cannot be read" in send_test(workspace, settings, WORDS)[0]
    (tmp_path / "alerts.txt").write_text(f"# 宣发群\r\n{wecom.address}\r\n", "utf-8-sig")
    assert send_test(workspace, settings, WORDS) == []
    assert "a test message" in wecom.received[0]
    assert BriefRecord.load(workspace) == BriefRecord()


def test_a_record_as_release_0_4_stored_it_goes_on_where_it_stopped(send, wecom, workspace):
    mark = "c7f8a"
    waiting = {
        "1": {"title": "yingping", "body": "#1#", "reached": [mark]},
        "2": {"title": "yingping", "body": "#2#", "reached": []},
    }
    stored = {"format": 1, "marks": {}, "files": {}, "waiting": waiting, "sent": ["3"]}
    (workspace.root / "briefs").mkdir(parents=True)
    (workspace.root / "briefs/record.json").write_text(json.dumps(stored))
    assert send(wecom.address, [1, 2, 3]) == []
    assert numbers_in(*wecom.received) == [2]
    assert sorted(BriefRecord.load(workspace).sent) == ["1", "2", "3"]
