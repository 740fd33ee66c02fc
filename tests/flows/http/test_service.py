"""The real service, over loopback."""

import json
import re
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import pytest

import yingping
from flows import api
from flows.cli.http import http
from flows.cli.options import WorkspaceOptions
from flows.http import limits
from flows.http.access import TOKEN_VARIABLE, check_token
from flows.http.current_model import CurrentModel
from storage.models import ModelRegistry
from tests import corpus
from yingping.core.errors import YingpingError

TEXTS = ["画面很美，但是剧情太拖沓", "", "好看😀"]
OTHER_MODEL = Path(__file__).parents[2] / "released/format-1/model"


@pytest.mark.parametrize(
    ("command", "options"),
    [(["predict"], {}), (["predict", "--explain"], {"explain": True}), (["opinions"], {})],
)
def test_answers_equal_the_commands(ask, cli, command, options):
    reply = ask(f"/{command[0]}", {"texts": TEXTS} | options)
    assert [record["text"] for record in reply.body] == TEXTS
    assert reply.body == json.loads(cli(*command, "--json", *TEXTS)[1])
    assert reply.headers["Yingping-Model"] == "bundled"
    assert ask(f"/{command[0]}", {"texts": []} | options).body == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"text": "好看"}, 422, "texts: Field required"),
        ({"texts": "好看"}, 422, "texts: .* list"),
        ({"texts": ["好看", None]}, 422, r"texts\.1: .* string"),
        ({"texts": ["好\ud83d"]}, 422, r"texts\.0: .* unicode"),
        ({"texts": [], "\ud83d": 1}, 422, "unicode|Extra"),
        (b'{"texts": [NaN]}', 422, "string"),
        (b'{"texts": [', 422, "not valid JSON"),
        (b"", 422, "The body"),
        ('{"texts": ["好看"]}'.encode("gbk"), 400, "not UTF-8"),
        ({"texts": ["好"] * 1001}, 413, "1,001 texts"),
        ({"texts": ["好" * 100_001] * 2}, 413, "200,002 characters"),
        ({"texts": ["好" * 5001], "explain": True}, 413, "limit is 5,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(ask, body, status, cause):
    reply = ask("/predict", body)
    assert reply.status == status
    assert re.search(cause, reply.body["detail"])


def test_a_form_and_a_huge_body_are_refused(ask):
    form = ask("/predict", {"texts": TEXTS}, Content_Type="application/x-www-form-urlencoded")
    assert form.status == 415
    # Only the headers are sent, so the refusal cannot have waited for the body.
    huge = ask("/predict", b"", Content_Length=str(limits.BODY_BYTES + 1))
    chunked = ask("/predict", iter([b" " * limits.BODY_BYTES, b" "]))
    assert huge.status == chunked.status == 413
    assert "over 3 MB" in huge.body["detail"]
    assert chunked.body == huge.body


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1", "Origin": "http://[::1]:1"}, 200),
        ({"Host": "films.invalid"}, 403),
        ({"Host": "localhost.films.invalid"}, 403),
        ({"Origin": "http://films.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "cross-site"}, 403),
    ],
)
def test_other_hosts_and_origins_are_refused(ask, headers, status):
    assert ask("/predict", {"texts": []}, **headers).status == status


def test_summaries_are_of_the_reviews_stored_by_now(serve, workspace):
    ask = serve()
    assert "no reviews" in ask("/summary").body["detail"].lower()
    corpus.store(workspace, corpus.invented_reviews(30, films=3))
    chosen = ask("/summary?" + urlencode({"film": ["影片2", "影片0"]}, doseq=True))
    assert [film["reviews"] for film in chosen.body] == [10, 10]
    assert chosen.body == json.loads(
        json.dumps(api.summary(workspace.root, (), ["影片2", "影片0"]))
    )
    assert len(ask("/summary").body) == 3
    unknown = ask("/summary?film=404")
    assert (unknown.status, "No stored review" in unknown.body["detail"]) == (422, True)


def test_the_openapi_page_needs_nothing_from_elsewhere(ask):
    page = ask("/docs").body.decode()
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert "//" not in "".join(assets)
    assert assets
    assert all(ask(path).status == 200 for path in assets)
    assert set(ask("/openapi.json").body["paths"]) == {
        "/predict",
        "/opinions",
        "/summary",
        "/health",
    }


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", ""), ("", ""), ("127.0.0.1", "short")])
def test_beyond_loopback_a_good_token_is_needed(host, token):
    with pytest.raises(YingpingError, match=TOKEN_VARIABLE):
        check_token(host, token)


def test_a_token_guards_all_but_the_health_check_and_the_page(serve, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, token := "0123456789abcdef")
    ask = serve(str(OTHER_MODEL))
    for wrong in ({}, {"Authorization": "Bearer é"}, {"Authorization": token}):
        assert ask("/predict", {"texts": []}, **wrong).status == 401
    assert ask("/summary").status == 401
    assert ask("/predict", {"texts": []}, Authorization=f"Bearer {token}").status == 200
    assert ask("/health").status == 200
    assert ask("/openapi.json").body["security"]


def test_a_port_in_use_is_named(ask, workspace):
    with pytest.raises(YingpingError, match=f"Cannot listen on port {ask.port}"):
        http(WorkspaceOptions(workspace.root), port=ask.port)


def test_a_full_queue_is_refused_while_the_model_is_still_busy(ask, monkeypatch):
    busy, free = threading.Event(), threading.Event()

    def held(model, texts, explain=False):
        busy.set()
        free.wait(60)
        return texts

    monkeypatch.setattr("flows.http.app.verdict_records", held)
    monkeypatch.setattr(limits, "WAITING_CHARACTERS", 3)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, "/predict", {"texts": ["好看"]})
        assert busy.wait(60)
        refused, health = ask("/predict", {"texts": ["真的好看"]}), ask("/health")
        free.set()
    assert (refused.status, refused.headers["Retry-After"], health.status) == (503, "1", 200)
    assert first.result().body == ["好看"]


def test_idle_connections_cannot_lock_the_service_out(ask, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 0.5)
    head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\n"
    answered = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
    starts = [b"", head, head + b"Content-Length: 9\r\n\r\n{", answered + head]
    clients = [socket.create_connection(("127.0.0.1", ask.port), timeout=4) for _ in starts]
    for client, start in zip(clients, starts, strict=True):
        client.sendall(start)
    # Each read ends only when the service has closed that connection.
    for client in clients:
        with client, client.makefile("rb") as answer:
            assert answer.read()[:12] == (b"HTTP/1.1 200" if client is clients[-1] else b"")


def test_the_deadline_spares_a_request_that_is_being_worked_on(ask, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 0.5)
    monkeypatch.setattr("flows.http.app.verdict_records", lambda _, texts: time.sleep(1.2) or texts)
    assert ask("/predict", {"texts": ["好看"]}).body == ["好看"]


def test_no_answer_is_wrong_or_lost_while_the_model_changes(serve, workspace):
    registry, ask = ModelRegistry(workspace), serve()
    new = registry.add(OTHER_MODEL)
    texts = [review["text"] for review in corpus.invented_reviews(64)]
    expected = {
        name: dict(zip(texts, yingping.load(registry.folder(name)).p_positive(texts), strict=True))
        for name in ("bundled", new)
    }
    started, deadline = threading.Barrier(17), time.monotonic() + 60

    def client(own):
        models = []
        while models.count(new) < 3 and time.monotonic() < deadline:
            text = own[len(models) % len(own)]
            reply = ask("/predict", {"texts": [text]})
            models.append(reply.headers["Yingping-Model"])
            if len(models) == 1:
                started.wait(60)
            (verdict,) = reply.body
            assert verdict["text"] == text
            assert verdict["p_positive"] == pytest.approx(expected[models[-1]][text], abs=1e-3)
        return models

    with ThreadPoolExecutor(16) as pool:
        clients = [pool.submit(client, texts[n::16]) for n in range(16)]
        started.wait(60)
        registry.use(new)
    for models in (each.result() for each in clients):
        assert (models[0], models[-3:]) == ("bundled", [new] * 3)
    assert ask("/health").body == {"status": "ok", "model": new}


def test_a_damaged_new_model_leaves_the_old_one_answering(workspace):
    registry, said = ModelRegistry(workspace), []
    name = registry.add(OTHER_MODEL)
    registry.use(name)
    current = CurrentModel(workspace, None, said.append)
    shutil.copytree(OTHER_MODEL, registry.folder("broken"))
    registry.use("broken")
    (registry.folder("broken") / "network.safetensors").write_bytes(b"")

    current.refresh()
    current.refresh()
    assert (current.loaded.name, len(said)) == (name, 1)
    assert "damaged" in current.problem
    registry.roll_back()
    current.refresh()
    assert current.problem is None
