"""Which Prefect server a flow reports to, and what its page there shows."""

import json
import shutil
import subprocess
import sys

from storage.workspace import Workspace
from tests.processes import YINGPING, eventually, marked_environment

OWN_FLOW = """
import sys
from flows import api
from prefect import flow

@flow
def own():
    return api.run(sys.argv[1], ["train.epochs=1"])

own()
"""


def test_a_profiles_server_sees_a_subflow_with_edges_reasons_and_epochs(
    trained, prefect, prefect_api, tmp_path
):
    profile = f'PREFECT_API_URL = "{prefect_api.url}/api"\n'
    profile += f'PREFECT_API_AUTH_STRING = "{prefect_api.password}"\n'
    (tmp_path / ".prefect").mkdir()
    (tmp_path / ".prefect/profiles.toml").write_text(f'active = "own"\n[profiles.own]\n{profile}')
    environment = marked_environment(tmp_path, HOME=str(tmp_path))

    done = subprocess.run(
        [sys.executable, "-P", "-c", OWN_FLOW, trained.root],
        env=environment,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0 and "Starting Prefect" not in done.stderr, done.stderr
    (run,) = prefect.runs(trained)
    assert run["parent_task_run_id"]
    states, _ = prefect.last_run(trained, tasks=11)
    assert (states["hmm"], states["train"]) == ("Cached", "Completed")
    tasks = prefect.post("/task_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})
    names = {task["id"]: task["name"] for task in tasks}
    edges = {
        task["name"]: {
            names[each["id"]] for inputs in task["task_inputs"].values() for each in inputs
        }
        for task in tasks
    }
    assert edges["hmm"] == {"pairs", "split"}
    assert edges["promote"] == {"train", "clean", "split"}
    assert len({task["task_key"] for task in tasks}) == len(tasks)

    def logged():
        logs = prefect.post("/logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
        lines = "\n".join(each["message"] for each in logs)
        return "put in use" in lines.lower() and lines

    lines = eventually(logged)
    assert "Training, epoch 1 of 1" in lines
    assert "because the setting train.epochs changed from 2 to 1" in lines


def test_a_private_server_keeps_to_its_workspace_whatever_the_environment(trained, tmp_path):
    place = Workspace(shutil.copytree(trained.root, tmp_path / "odd" / "好看吗?%41"))
    users_own = tmp_path / "own.db"
    environment = marked_environment(
        tmp_path,
        HOME=str(tmp_path / "home"),
        PREFECT_SERVER_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{users_own}",
        # Nothing listens there, and nothing should ask.
        ALL_PROXY="socks5://127.0.0.1:9",
        https_proxy="socks://127.0.0.1:9",
    )
    command = [YINGPING, "run", "--only", "clean", "--json", "--workspace", place.root]

    done = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["stages"][0]["state"] == "ran"
    assert done.stderr.startswith("Starting Prefect")
    assert not users_own.exists() and not (tmp_path / "home").exists()
    assert list(place.root.parent.iterdir()) == [place.root]
    assert (place.prefect / "prefect.db").stat().st_size
    assert place.prefect.stat().st_mode & 0o077 == 0
