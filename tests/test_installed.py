"""The built wheel, away from the checkout, beside a user's own tasks.py and flows/."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx

from tests.processes import marked_environment, marked_processes


def test_the_demo_and_the_app_run_from_a_wheel(tmp_path):
    checkout, home, project = Path(__file__).parents[1], tmp_path / "venv", tmp_path / "project"
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=checkout, check=True, capture_output=True)
    venv.create(home)
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        home / "bin/python",
        "install",
        "--no-index",
    ]
    subprocess.run(
        [*install, "--no-deps", *tmp_path.glob("*.whl")], check=True, capture_output=True
    )
    # Libraries are borrowed from this environment. The link to the checkout there is not followed.
    (next(home.glob("lib/*/site-packages")) / "libraries.pth").write_text(
        sysconfig.get_path("purelib")
    )
    (project / "flows").mkdir(parents=True)
    for name in ("tasks.py", "storage.py", "flows/__init__.py"):
        (project / name).write_text("raise SystemExit('the wrong module was imported')")

    command = [
        home / "bin/yingping",
        "demo",
        "--reviews",
        "60",
        "--json",
        "--set",
        "train.epochs=1",
    ]
    command += ["--set", "train.width=8", "--set", "train.batch=4"]
    done = subprocess.run(
        command, cwd=project, env=marked_environment(tmp_path), capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert Path(result["model"]).is_relative_to(project / "yingping-demo")
    assert len(result["verdicts"]) == 4
    page = Path(result["page"]).read_text("utf-8")
    assert "Opinion turned for the worse" in page and "are copies of one post" in page
    stages = (f"{stage['name']}: " for stage in result["stages"])
    own_words = ("Training on", "Starting Prefect", "Scoring new reviews", *stages)
    assert all(line.startswith(own_words) for line in done.stderr.splitlines()), done.stderr
    assert not marked_processes(tmp_path)

    opening = [home / "bin/yingping", "app", "--no-browser", "--workspace", "yingping-demo/films"]
    with subprocess.Popen(opening, cwd=project, stdout=subprocess.PIPE, text=True) as app:
        try:
            served = httpx.get(app.stdout.readline().strip(), trust_env=False, timeout=60)
        finally:
            app.terminate()
    assert served.status_code == 200 and "startApp" in served.text
