"""The app, started by its command and used through a real browser."""

import csv
import io
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from storage.reviews import ReviewStore
from storage.workspace import Workspace
from tests import corpus
from tests.douban_site import DoubanSite, make_film
from tests.release import SECRET, Webhook, turning_release

expect.set_options(timeout=60_000)


@contextmanager
def running(workspace, *settings):
    options = [f"--set={each}" for each in settings]
    command = [sys.executable, "-m", "flows.cli", "app", "--no-browser", *options]
    with subprocess.Popen([*command, "--workspace", workspace.root], stdout=subprocess.PIPE) as app:
        try:
            yield app.stdout.readline().decode().strip()
        finally:
            app.terminate()


@contextmanager
def tab(browser, address, locale="zh-CN", width=390):
    faults = []
    with browser.new_context(locale=locale, viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.goto(address)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth") and not faults


def press(page, name, role="button"):
    """By keyboard, as every control must work."""
    page.get_by_role(role, name=name, exact=True).first.press("Enter")


def unclear_file():
    """In GBK, and with ratings that may be out of five or out of ten."""
    rows = [(each["text"], {5: 5, 1: 2}[each["stars"]], "03/04/2024") for each in turning_release()]
    text = io.StringIO()
    csv.writer(text).writerows([("短评", "评分", "时间"), *rows])
    return {"name": "短评.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode("gbk")}


def downloaded(page, suffix, part):
    page.get_by_label("格式").select_option(suffix[-5:])
    press(page, "生成")
    with page.expect_download() as download:
        press(page, f"report-山海{suffix}", "link")
    with zipfile.ZipFile(download.value.path()) as file:
        return file.read(part).decode()


def test_from_a_file_to_a_corrected_report_in_chinese_on_a_phone(browser, workspace):
    with running(workspace) as address, tab(browser, address) as page:
        expect(page.locator("h1")).to_have_text("欢迎使用 yingping")
        page.locator("input[type=file]").set_input_files(unclear_file())
        expect(page.locator(".job .failed")).to_have_text(re.compile("^短评.csv .*03/04/2024"))
        page.locator(".job .actions button").first.press("Enter")
        expect(page.locator(".job tbody tr")).to_have_count(5)
        page.reload()
        page.get_by_label("这是哪部影片的评论？").fill("山海")
        page.get_by_label("来自哪个平台").fill("猫眼")
        assert not ReviewStore(workspace).count()
        press(page, "确认添加")
        expect(page.locator("h1")).to_have_text("山海")
        expect(page.locator(".job")).to_contain_text("新增 120 条评论")

        press(page, "修改 画面")
        page.get_by_label("新名称").fill("影像")
        page.keyboard.press("Enter")
        expect(page.locator("[data-topic='theme:影像']")).to_be_visible()
        assert page.evaluate("scrollY") > 0
        page.locator(".summary a").first.press("Enter")
        text = page.locator("#finder [data-row] p").first.inner_text()
        page.get_by_role("button", name="改判为").first.press("Enter")
        expect(page.locator(".job")).to_contain_text(f"评论“{text[:10]}")
        # A trial fails if anything covers the button.
        page.locator(".job").get_by_role("button", name="撤销").click(trial=True)
        page.keyboard.press("Escape")
        expect(page.locator("nav + .job")).to_be_visible()
        page.locator("[data-topic^='point:'] a").first.press("Enter")
        listed = int(re.search(r"\d+", page.locator("#finder .total").inner_text())[0])
        page.get_by_role("button", name="没有这个意思").first.press("Enter")
        expect(page.locator("#finder .total")).to_have_text(re.compile(f"^{listed - 1} "))
        page.keyboard.press("Escape")
        press(page, "填入真实比例")
        for share in ("70", "0", "30"):
            page.keyboard.press("Tab")
            page.keyboard.type(share)
        page.keyboard.press("Enter")
        expect(page.locator(".summary")).to_contain_text("好评 70%")

    with running(workspace) as address, tab(browser, address) as page:
        expect(page.locator("[data-topic='theme:影像']")).to_be_visible()
        press(page, "下载报告", "link")
        assert "影像" in downloaded(page, ".xlsx", "xl/sharedStrings.xml")
        page.get_by_label("语言").select_option("English")
        assert "The verdict" in downloaded(page, ".docx", "word/document.xml")
        press(page, "修正记录", "link")
        page.locator("tr", has_text="影像").get_by_role("button").press("Enter")
        expect(page.locator("tbody tr")).to_have_count(3)


def test_two_names_of_a_film_are_joined_and_the_film_last_seen_is_downloaded(browser, workspace):
    reviews = turning_release()
    corpus.store(workspace, [each | {"film": "远航", "platform": "douban"} for each in reviews])
    corpus.store(workspace, [r | {"film": "山海", "platform": "douban"} for r in reviews[:40]])
    corpus.store(workspace, [r | {"film": "山·海", "platform": "maoyan"} for r in reviews[-9:]])
    with running(workspace) as address, tab(browser, address + "#app=add") as page:
        page.get_by_label("这部影片").select_option("山海")
        page.get_by_label("就是").select_option("山·海")
        press(page, "合为一部")
        expect(page.locator(".app-imports")).to_contain_text("山海=山·海")
        press(page, "全部影片", "link")
        press(page, "山海", "link")
        expect(page.locator("article > header")).to_contain_text("49")
        press(page, "下载报告", "link")
        page.locator("main").get_by_label("平台").select_option("猫眼")
        text = downloaded(page, "-maoyan.docx", "word/document.xml")
        assert "山海：9 条评论" in text


@pytest.fixture(scope="module")
def shared_app(tmp_path_factory):
    place = Workspace(tmp_path_factory.mktemp("app"))
    with (
        DoubanSite([make_film(1, 30), make_film(2, 400)]) as site,
        running(place, *site.settings, "crawl.delay=0.3") as address,
    ):
        yield place, address, site


def test_from_a_copied_page_to_a_brief_and_its_test_alert(browser, shared_app):
    (place, address, site), film = shared_app, make_film(1, 0)
    with tab(browser, address, "en-GB", 1200) as page, Webhook() as hook:
        douban = page.context.new_page()
        douban.goto(f"{site.url}/subject/{film.id}/comments?start=0&limit=20")
        douban.evaluate("document.body.append('planted')")
        douban.keyboard.press("Control+A")
        douban.keyboard.press("Control+C")
        page.bring_to_front()
        page.get_by_label("Click here, and press Ctrl+V").press("Control+V")
        expect(page.locator(".job")).to_contain_text("20 new reviews")
        following = page.get_by_role("link", name="Open the next page").get_attribute("href")
        assert following.startswith(f"https://movie.douban.com/subject/{film.id}/comments?")
        assert "start=20" in following
        assert "planted" not in page.content()

        press(page, "Watch", "link")
        page.get_by_label("Address").fill("my group")
        page.keyboard.press("Enter")
        expect(page.locator(".job")).to_contain_text("of no known form")
        page.get_by_label("Address").fill(hook.address)
        page.keyboard.press("Enter")
        press(page, "Send a test message")
        expect(page.locator(".job")).to_contain_text("accepted the test message")
        press(page, "Write today's brief")
        expect(page.locator(".app-briefs li")).to_have_count(1)
        assert len(hook.received) == 1 and SECRET not in page.content()
        assert SECRET not in place.settings_file.read_text("utf-8")
        with page.expect_popup() as popup:
            page.locator(".app-briefs li a").first.click()
        expect(popup.value.locator("h1")).to_contain_text("Morning brief")


def test_a_crawl_shows_its_progress_outlasts_a_reload_and_can_be_cancelled(browser, shared_app):
    with tab(browser, shared_app[1] + "#app=add", "en") as page:
        page.get_by_label("The film's address").fill(make_film(2, 0).id)
        page.keyboard.press("Enter")
        expect(page.locator(".job")).to_contain_text("Crawling")
        page.reload()
        press(page, "Cancel")
        expect(page.locator(".job")).to_contain_text("Cancelled")
    with shared_app[0].lock("crawl"):
        assert ReviewStore(shared_app[0]).count() < 400


def test_a_request_without_the_key_or_from_elsewhere_changes_nothing(shared_app):
    place, address, _ = shared_app
    root, key = address.split("/?key=")
    before = ReviewStore(place).count()
    refused = [
        ({}, {}),
        ({"key": "x" * len(key)}, {}),
        ({"key": key}, {"Origin": "http://127.0.0.1:1"}),
        ({"key": key}, {"Sec-Fetch-Site": "cross-site"}),
        ({"key": key}, {"Host": "example.test"}),
    ]
    with httpx.Client(base_url=root, trust_env=False) as client:
        for query, headers in refused:
            for method, path in (("POST", "/app/actions/demo"), ("GET", "/"), ("GET", "/summary")):
                answer = client.request(method, path, params=query, headers=headers, json={})
                assert answer.status_code == 403
        assert ReviewStore(place).count() == before

        outside = place.root / "planted.csv"
        for name in (str(outside), "../../../../../../.." + str(outside)):
            client.put(f"/app/uploads/{'0' * 32}", params={"key": key, "name": name}, content=b"x")
        assert not outside.exists()
        place.settings_file.touch()
        assert client.get("/app/files/..%2Fyingping.toml", params={"key": key}).status_code == 404
