"""Alerts as a user meets them: files arrive in the watched folder, and messages at a webhook."""

import csv
import random
import re
from collections import Counter
from datetime import datetime, time, timedelta

import pytest

from flows.briefing import Request, make_brief
from storage.briefs import beijing_now, note_crawl
from storage.reviews import ReviewStore
from tasks.briefing import watched_folder
from tasks.briefing.delivery import VARIABLE
from tests.corpus import BLAME, DEGREES, PRAISE, TARGETS
from tests.release import Webhook

TODAY = beijing_now().date()
TURN = re.compile(r"^(\w+): (?:\w+: )?Opinion turned for the (\w+) on ([\d-]+)", re.MULTILINE)


def day(age):
    return str(TODAY - timedelta(days=age))


def reviews(age, good, bad, middling=2, seed=""):
    """One day's rows."""
    chance, rows = random.Random(f"{age} {good} {bad} {seed}"), []
    for stars in [5] * good + [1] * bad + [3] * middling:
        said = chance.sample(PRAISE if stars == 5 else BLAME, 3)
        clauses = zip(chance.sample(TARGETS, 3), chance.choices(DEGREES, k=3), said, strict=True)
        when = datetime.combine(TODAY, time()) + timedelta(-age, chance.randrange(86_400))
        rows.append(["，".join(map("".join, clauses)), stars, when])
    return rows


def usual(*ages, seed=""):
    return [row for age in ages for row in reviews(age, 24, 6, seed=seed)]


class Desk:
    def __init__(self, workspace, hook):
        self.workspace, self.hook, self.inbox = workspace, hook, workspace.root / "inbox"
        self.inbox.mkdir(parents=True)
        (workspace.root / "yingping.toml").write_text('brief.folder = "inbox"')

    def drop(self, folder, rows):
        (self.inbox / folder).mkdir(parents=True, exist_ok=True)
        path = self.inbox / folder / f"{len(list(self.inbox.rglob('*.csv')))}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("评论", "星级", "时间"), *rows])

    def brief(self, *overrides, **options):
        return make_brief(Request(self.workspace, overrides, **options))

    def turns(self):
        """Each turn that has been sent, as its film, direction and day."""
        return sorted(turn for each in self.hook.received for turn in TURN.findall(each["message"]))


@pytest.fixture
def desk(workspace, monkeypatch):
    monkeypatch.setattr(watched_folder, "_SETTLING_SECONDS", 0)
    with Webhook() as hook:
        monkeypatch.setenv(VARIABLE, hook.address)
        yield Desk(workspace, hook)


def test_each_film_is_judged_on_its_own_days_and_only_recent_turns_are_sent(desk):
    desk.drop("山海", usual(12, 11, 10) + reviews(9, 5, 25))
    desk.drop("旧片", usual(18, 17, 16) + reviews(15, 5, 25))
    desk.drop("长夜", usual(7, 6, 5, 3) + reviews(0, 1, 0, 0))
    made = desk.brief()
    assert {each["film"] for each in made.alerts if each["kind"] == "turn"} == {"山海", "旧片"}
    assert desk.turns() == [("山海", "worse", day(9))]
    assert "not sent, as they are over two weeks old" in made.notices[-1]

    desk.drop("长夜", reviews(4, 5, 25))
    desk.brief()
    assert desk.turns() == [("山海", "worse", day(9)), ("长夜", "worse", day(4))]


def test_a_reversal_is_sent_but_a_film_with_a_new_name_is_not_told_of_again(desk, cli):
    desk.drop(
        "山海", [row for age in (4, 3, 2) for row in reviews(age, 16, 14)] + reviews(1, 40, 0)
    )
    previewed = desk.brief(send=False).alerts
    assert previewed and not desk.hook.received
    assert desk.brief().alerts == previewed
    desk.drop("山海", reviews(1, 0, 120))
    desk.brief()
    assert desk.turns() == [("山海", "better", day(1)), ("山海", "worse", day(1))]

    messages = len(desk.hook.received)
    (desk.inbox / "山海").rename(desk.inbox / "山海传")
    assert [film["film"] for film in desk.brief().films] == ["山海传"]
    assert cli("import", "--same-film", "1292052=山海传")[0] == 0
    assert [film["film"] for film in desk.brief().films] == ["1292052"]
    assert len(desk.hook.received) == messages


def test_what_is_no_change_of_opinion_raises_no_turn(desk):
    flood = [["太差了", 1, f"{day(1)} 10:{n // 60:02}:{n % 60:02}"] for n in range(500)]
    arrivals = {
        "豆瓣/配额": reviews(1, 40, 40, 40),
        "猫眼/别站": reviews(1, 5, 40),
        "豆瓣/刷屏": usual(1) + flood,
    }
    for folder, rows in arrivals.items():
        desk.drop(f"豆瓣/{folder[3:]}", usual(4, 3, 2, seed=folder))
        desk.drop(folder, rows)
    (alert,) = desk.brief().alerts
    assert (alert["film"], alert["kind"]) == ("刷屏", "copies")
    assert [(each["text"], each["reviews"]) for each in alert["reasons"]] == [("太差了", 500)]


def test_the_cause_of_a_turn_reaches_the_terminal_the_message_and_the_page(desk, cli):
    wordings = ["主演醉驾还好意思上映", "抵制醉驾的艺人", "醉驾的人演的我不看"]
    rows = reviews(1, 12, 48, 0)
    for at, row in enumerate(rows[-12:]):
        row[0] = f"{wordings[at % 3]}，{row[0]}"
    # A file with no middling review is no sample of the audience, but its days can be compared.
    desk.drop("山海", [row for age in (4, 3, 2) for row in reviews(age, 40, 15, 0)] + rows)
    _, out, _ = cli("brief")
    said = "12 of 60 reviews say 醉驾, against 0 of 165 before."
    page = (desk.workspace.reports / "briefs" / "brief-latest.html").read_text("utf-8")
    assert said in out and said in desk.hook.received[0]["message"] and "say 醉驾" in page


def test_a_chinese_brief_quotes_no_english(desk):
    desk.drop("山海", usual(1))
    note_crawl(desk.workspace, "Douban did not answer.")
    made = desk.brief("report.language=zh", 'brief.films=["山海", "未映"]')
    assert len(made.notices) == 2 and made.films[0]["changes"][1].startswith("首日口碑")
    assert not re.search("[a-z]{3}", "".join(made.notices).replace("brief.films", ""))


@pytest.mark.parametrize("seed", [0])
def test_days_in_any_order_and_pieces_lose_no_turn_and_send_none_twice(desk, seed):
    chance, pieces, turns = random.Random(seed), [], set()
    for film in ("山海", "长夜", "归途"):
        last, (way, before, after) = (
            chance.randint(1, 8),
            chance.choice([("worse", 24, 4), ("better", 6, 26)]),
        )
        turns.add((film, way, day(last + 1)))
        for age, good in enumerate([after, after, before, before, before], last):
            rows = reviews(age, good, 30 - good, seed=film)
            # A piece may hold only a day's good reviews, and may overlap the next one.
            cut = chance.randint(1, len(rows) - 1)
            pieces += [(film, rows[: cut + chance.choice([0, 3])]), (film, rows[cut:])]
    chance.shuffle(pieces)
    for first in range(0, len(pieces), 5):
        for film, rows in pieces[first : first + 5]:
            desk.drop(film, rows)
        desk.hook.status = chance.choice([200, 200, 500])
        desk.brief()
    desk.hook.status = 200
    assert not desk.brief().problems
    assert turns <= set(desk.turns()) and set(Counter(desk.turns()).values()) == {1}
    assert ReviewStore(desk.workspace).count() == 3 * 5 * 32
