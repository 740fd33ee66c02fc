import json
import re
import shutil
import signal
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil
import pytest

from storage.models import ModelRegistry
from storage.reviews import ReviewStore
from tests import corpus
from tests.douban_site import Comment, DoubanSite, Film
from tests.processes import (
    BIN,
    YINGPING,
    PrefectHistory,
    eventually,
    marked_environment,
    marked_processes,
)
from tests.release import SECRET, TURNING_DAY, Webhook, turning_release

PREFECT_YAML = Path(__file__).parents[2] / "deployments" / "prefect.yaml"


def test_serve_collects_briefs_and_retrains_on_schedule(workspace, tmp_path):
    reviews = enumerate(turning_release(), start=1)
    comments = [Comment(n, each["text"], each["stars"], str(each["time"])) for n, each in reviews]
    film = Film("100", "山海", comments)
    corpus.store(workspace, corpus.invented_reviews(60, seed=1))
    (tmp_path / "tasks.py").write_text("raise SystemExit('the user’s own tasks.py')", "utf-8")
    log = tmp_path / "serve.log"
    # A sixth field is seconds, so the test need not wait for a minute to turn.
    settings = ['crawl.films=["100"]', "schedule.port=0", "schedule.collect=* * * * * */30"]
    settings += ["schedule.retrain=* * * * * */30", *corpus.SMALL]

    with DoubanSite([film]) as site, Webhook() as hook, log.open("w") as output:
        overrides = [word for each in [*settings, *site.settings] for word in ("--set", each)]
        command = [YINGPING, "serve", "--workspace", workspace.root, *overrides]
        environment = marked_environment(tmp_path, YINGPING_ALERT_ADDRESS=hook.address)
        serve = subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=output)
        try:
            url = eventually(lambda: re.search(r"UI is at (\S+)", log.read_text()))[1]
            password = workspace.prefect / "password"
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as stranger:
                assert "<html" in stranger.get("/", follow_redirects=True).text
                assert stranger.post("/api/deployments/filter").status_code == 401
                from_a_page = {
                    "Origin": "http://page.test",
                    "Access-Control-Request-Method": "POST",
                }
                answer = stranger.options("/api/deployments/filter", headers=from_a_page)
                assert "access-control-allow-origin" not in answer.headers
            assert password.stat().st_mode & 0o077 == 0

            eventually(lambda: ReviewStore(workspace).count() > 120, 300)
            eventually(lambda: ModelRegistry(workspace).index().models, 300)
            history = PrefectHistory(url, password.read_text())
            eventually(lambda: len(completed_briefs(history, workspace)) >= 2, 300)
            (alert,) = hook.received
            assert alert["message"].startswith(
                f"山海: Opinion turned for the worse on {TURNING_DAY}"
            )
            page = workspace.reports / "briefs" / "brief-latest.html"
            assert "Opinion turned for the worse" in page.read_text("utf-8")
            runs = [run for run in history.runs(workspace) if not run["parent_task_run_id"]]
            assert runs and all(run["auto_scheduled"] for run in runs)
            ours = {process.pid for process in marked_processes(tmp_path)}
            listening = [
                c for c in psutil.net_connections() if c.pid in ours and c.status == "LISTEN"
            ]
            assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        finally:
            serve.send_signal(signal.SIGTERM)
            serve.wait()
            commands = [" ".join(each.cmdline()) for each in marked_processes(tmp_path)]
            server_was_left = any("flows.server.process" in command for command in commands)

    assert serve.returncode == 0
    eventually(lambda: not marked_processes(tmp_path), 15)
    assert not server_was_left
    assert password.read_text() not in log.read_text()
    written = [log, *(file for file in workspace.root.rglob("*") if file.is_file())]
    assert not [file for file in written if SECRET.encode() in file.read_bytes()]


def completed_briefs(history, workspace):
    runs = history.runs(workspace)
    return [r for r in runs if "as_of" in r["parameters"] and r["state_type"] == "COMPLETED"]


@pytest.mark.parametrize(
    ("setting", "cause"), [("collect=daily", "not cron"), ("timezone=Mars/Base", "no time zone")]
)
def test_a_bad_schedule_is_named(cli, setting, cause):
    code, _, said = cli("serve", "--set", f"schedule.{setting}")
    assert code == 1 and cause in said


def test_prefect_yaml_is_deployed_and_run_by_a_worker(trained, prefect, tmp_path, monkeypatch):
    def command(*arguments):
        done = subprocess.run(
            [BIN / "prefect", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def start(flow, **fields):
        deployment = prefect.client.get(f"/deployments/name/{flow}/yingping").json()
        return prefect.post(f"/deployments/{deployment['id']}/create_flow_run", **fields)

    monkeypatch.setenv("YINGPING_WORKSPACE", str(trained.root))
    shutil.copy(PREFECT_YAML, tmp_path)
    # `prefect work-pool create` would ask GitHub for its templates.
    from prefect.workers.process import ProcessWorker

    template = ProcessWorker.get_default_base_job_template()
    prefect.post("/work_pools/", name="yingping", type="process", base_job_template=template)
    command("--no-prompt", "deploy", "--all")
    # A whole run would build this again.
    shutil.rmtree(trained.artifacts / "hmm")
    cleaned = {
        path: path.stat().st_mtime_ns for path in trained.artifacts.glob("clean/*/*.parquet")
    }

    with DoubanSite(
        [Film("100", "山海", [Comment(1, "好看", 5)]), Film("200", "禁", cap=0)]
    ) as site:
        overrides = [f"crawl.films={json.dumps(['100', '200'])}", *site.settings]
        blocked = start("collect", parameters={"overrides": overrides})
        rerun = start("retrain", parameters={"only": "clean"})
        command("worker", "start", "--pool", "yingping", "--type", "process", "--run-once")

    assert prefect.ended(blocked)["type"] == "FAILED"
    assert "403" in prefect.ended(blocked)["message"]
    assert ReviewStore(trained).count() == 241
    assert "was blocked" in (trained.reports / "briefs" / "brief-latest.html").read_text("utf-8")
    assert prefect.client.get("/deployments/name/brief/yingping").is_success
    assert prefect.ended(rerun)["type"] == "COMPLETED"
    assert not (trained.artifacts / "hmm").exists()
    assert cleaned != {p: p.stat().st_mtime_ns for p in trained.artifacts.glob("clean/*/*.parquet")}


def test_missed_runs_stand_down_for_the_latest_and_runs_do_not_overlap(trained, prefect):
    from prefect import get_client
    from prefect.flow_engine import run_flow

    from flows.retrain import retrain

    flow = prefect.post("/flows/", name="retrain")
    parameters = {"workspace": str(trained.root)}
    schedules = [{"schedule": {"cron": "0 * * * *"}}]
    deployment = prefect.post(
        "/deployments/",
        name="missed",
        flow_id=flow["id"],
        parameters=parameters,
        schedules=schedules,
    )
    now = datetime.now(UTC)
    window = {"start_time": (now - timedelta(hours=3)).isoformat(), "end_time": now.isoformat()}
    prefect.client.post(f"/deployments/{deployment['id']}/schedule", json=window).raise_for_status()

    def run(record):
        with get_client(sync_client=True) as client:
            stored = client.read_flow_run(record["id"])
        return run_flow(retrain, stored, parameters, return_type="state").name

    assert [run(record) for record in prefect.runs(trained)[:3]] == [
        "Skipped",
        "Skipped",
        "Completed",
    ]
    with trained.lock("run"):
        assert run(prefect.post(f"/deployments/{deployment['id']}/create_flow_run")) == "Skipped"
